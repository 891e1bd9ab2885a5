"""A record as the stages see it, and the lookups that they need of an index."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Protocol
from uuid import UUID

from inference.engines import Vectors
from memories.index.chunks import clauses
from memories.index.keys import speaker_key
from memories.index.terms import terms, terms_of, words
from memories.language.cues import is_first_person, is_question
from memories.language.dates import Period, find_periods
from memories.language.names import names
from memories.language.script import Span, sentences
from memories.recall.cues import SAID

_PAUSE = re.compile("[,，:：—]| - | (?:so|but|and|because) ")
_CODE = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{1,8}-?\d{2,}[A-Za-z0-9]*")


@dataclass(frozen=True, eq=False)
class Entry:
    id: UUID
    kind: str
    text: str
    # In its author's zone.
    time: datetime
    role: str = "user"
    # Set in a transcript of named people. Otherwise the words are their author's.
    speaker: str = ""
    author: str = ""
    label: str = ""
    conversation: UUID | str | None = None
    # Its message's place in the conversation. Only an utterance has one.
    position: int | None = None
    importance: float = 0.5
    # The whole text's vector, then each clause's if there are several. None until it has been embedded.
    vectors: Vectors | None = None

    @cached_property
    def terms(self) -> Counter[str]:
        return Counter(terms(f"{self.label}\n{self.text}"))

    @cached_property
    def clauses(self) -> list[Span]:
        return clauses(self.text)

    @cached_property
    def clause_terms(self) -> list[Counter[str]]:
        return [Counter(terms(self.text[start:end])) for start, end in self.clauses]

    @cached_property
    def names(self) -> frozenset[str]:
        """Names and codes, as terms."""
        found = [*names(self.text), *_CODE.findall(self.text)]
        return frozenset(terms_of(word)[0] for name in found for word in words(name) if len(word) > 1)

    @cached_property
    def cues(self) -> Vectors:
        return SAID.find(self.text)

    @cached_property
    def clause_asks(self) -> list[bool]:
        """Whether each clause is a question, which tells nothing however well it matches one."""
        return [is_question(self.text[start:end]) for start, end in self.clauses]

    @cached_property
    def only_asks(self) -> bool:
        """A bare question. One with a pause in it often tells something on the way."""
        return not _PAUSE.search(self.text) and all(is_question(self.text[a:b]) for a, b in sentences(self.text))

    @cached_property
    def clause_is_own(self) -> list[bool]:
        return [is_first_person(self.text[start:end]) for start, end in self.clauses]

    @cached_property
    def periods(self) -> list[Period]:
        return find_periods(self.text, self.time)

    @cached_property
    def speaker_key(self) -> str:
        return speaker_key(self.speaker or self.author) if self.role == "user" else ""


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
