"""One index over every kind of record. Postings and vectors hang on their record, and are deleted with it."""

from memories.index.chunking import chunks, clauses, trimmed
from memories.index.embedding import Progress, progress
from memories.index.engines import models
from memories.index.postings import rarity, strength
from memories.index.writing import add_records, add_utterances

__all__ = [
    "Progress",
    "add_records",
    "add_utterances",
    "chunks",
    "clauses",
    "models",
    "progress",
    "rarity",
    "strength",
    "trimmed",
]
