"""Facts, their versions and copies, and tombstones. It calls no model, and knows nothing of HTTP."""

from memories.ledger import agenda, listing, lists, notes, subjects, tombstones
from memories.ledger.agenda import Entry
from memories.ledger.backlog import form_again
from memories.ledger.changes import announce_change, owners
from memories.ledger.copies import copies_of, flag_copies, shared_versions
from memories.ledger.history import history_of
from memories.ledger.writing import LONGEST_FACT

__all__ = [
    "LONGEST_FACT",
    "Entry",
    "agenda",
    "announce_change",
    "copies_of",
    "flag_copies",
    "form_again",
    "history_of",
    "listing",
    "lists",
    "notes",
    "owners",
    "shared_versions",
    "subjects",
    "tombstones",
]
