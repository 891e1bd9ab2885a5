"""What code alone can read from English and Chinese text. No database and no model."""

from memories.language import blanks, commands, lists
from memories.language.phrases import may_ask
from memories.language.schedules import Schedule, schedule_of
from memories.language.schedules.facts import REMINDER, date_all
from memories.language.script import has_chinese, sentences
from memories.language.search_terms import terms
from memories.language.secrets import mask, secret_clauses
from memories.language.specifics import unsupported
from memories.language.words import content_words, is_small_talk, share_found, wording

__all__ = [
    "REMINDER",
    "Schedule",
    "blanks",
    "commands",
    "content_words",
    "date_all",
    "has_chinese",
    "is_small_talk",
    "lists",
    "mask",
    "may_ask",
    "schedule_of",
    "secret_clauses",
    "sentences",
    "share_found",
    "terms",
    "unsupported",
    "wording",
]
