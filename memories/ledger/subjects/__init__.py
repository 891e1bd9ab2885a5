"""People, pets, places and projects. A subject is a view of the facts that name it, and has no row of its own."""

from memories.ledger.subjects.directory import Directory, Subject
from memories.ledger.subjects.facts import ANY_STATUS, all_about, audiences_of, current_facts, once_each
from memories.ledger.subjects.finding import around, everyone, get, home_of, naming_any, related, with_any
from memories.ledger.subjects.reading import ALSO_KNOWN_AS

__all__ = [
    "ALSO_KNOWN_AS",
    "ANY_STATUS",
    "Directory",
    "Subject",
    "all_about",
    "around",
    "audiences_of",
    "current_facts",
    "everyone",
    "get",
    "home_of",
    "naming_any",
    "once_each",
    "related",
    "with_any",
]
