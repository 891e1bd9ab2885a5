"""A record as the stages see it, and the lookups that they need of an index."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Protocol
from uuid import UUID

from inference.engines import Vectors
from memories.index.keys import speaker_key
from memories.index.readings import Reading
from memories.language.dates import Period, find_periods
from memories.recall.router.priors import sounds_like


@dataclass(eq=False)
class Entry:
    id: UUID
    kind: str
    text: str
    # In its author's zone.
    time: datetime
    reading: Reading
    # The whole text's vector, then each clause's if there are several. None until it has been embedded.
    vectors: Vectors | None
    role: str = "user"
    # Set in a transcript of named people. Otherwise the words are their author's.
    speaker: str = ""
    author: str = ""
    conversation: UUID | str | None = None
    # Its message's place in the conversation. Only an utterance has one.
    position: int | None = None
    importance: float = 0.5
    source_id: UUID | None = None

    def __post_init__(self) -> None:
        self.terms, self.clauses, self.names = self.reading.terms, self.reading.clauses, self.reading.names
        self.speaker_key = speaker_key(self.speaker or self.author) if self.role == "user" else ""

    @cached_property
    def periods(self) -> list[Period]:
        return find_periods(self.text, self.time)

    @cached_property
    def sounds_like(self) -> dict[str, float]:
        """By its whole text and by the clause that does so most, since people mention such things in passing."""
        parts = [self.text[slice(*each.span)] for each in self.clauses]
        return {
            sort: (sounds_like(self.text, sort) + max(sounds_like(part, sort) for part in parts)) / 2
            for sort in ("change", "limit")
        }


@dataclass(frozen=True)
class Counts:
    """How many records there are, and how many hold each term."""

    records: int
    holding: Mapping[str, int]


class Index(Protocol):
    """PostgreSQL when serving, plain lists when training. Every lookup is bounded."""

    def count(self, terms: Collection[str]) -> Counts: ...

    def search(self, weights: Mapping[str, float], vector: Vectors | None, limit: int) -> list[Entry]:
        """The best by the terms' weights, the nearest to the vector, and the turns around them."""
