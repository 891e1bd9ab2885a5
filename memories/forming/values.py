"""What the stages of forming hand to each other."""

from bisect import bisect
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal
from uuid import UUID

from memories.language.script import Span, sentences

ASSISTANT = "assistant"
# Pasted text can run on without a full stop. Words further than this from a quote do not qualify it.
_FARTHEST = 1000
Category = Literal["identity", "preference", "prohibition", "relationship", "project", "event", "promise"]
# When something was said. Messages can share a time, and one message can change its mind.
Moment = tuple[datetime, int, int]


@dataclass(frozen=True)
class Message:
    """A live source, with its secrets masked and its time in the speaker's zone."""

    id: UUID
    speaker: str
    text: str
    said_at: datetime
    position: int = 0
    by_member: bool = True
    author_id: UUID | None = None
    borrowed: tuple[Span, ...] = ()

    @cached_property
    def sentences(self) -> list[Span]:
        return list(sentences(self.text))

    @property
    def own_words(self) -> str:
        return self.own_words_in(0, len(self.text))

    def own_words_in(self, start: int, end: int) -> str:
        pieces = []
        for first, last in self.borrowed:
            if first < end and last > start:
                pieces += [self.text[start:first], " […] "]
                start = last
        return "".join([*pieces, self.text[start:end]])


@dataclass(frozen=True)
class Quote:
    message: Message
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.message.text[self.start : self.end]

    @property
    def sentence(self) -> str:
        """The whole sentences that the quote lies in, which may say the opposite of a part of them."""
        return self.message.text[slice(*self._sentence_span)]

    @property
    def _sentence_span(self) -> Span:
        spans = self.message.sentences
        spans = spans[bisect(spans, self.start, key=lambda span: span[1]) : bisect(spans, (self.end, 0))]
        start, end = (spans[0][0], spans[-1][1]) if spans else (self.start, self.end)
        return max(start, self.start - _FARTHEST), min(end, self.end + _FARTHEST)

    @property
    def is_borrowed(self) -> bool:
        return any(start < self.end and end > self.start for start, end in self.message.borrowed)

    @property
    def moment(self) -> Moment:
        return self.message.said_at, self.message.position, self.start


@dataclass(frozen=True)
class Claim:
    """A fact that has passed the guards, and is not yet in the ledger."""

    quote: Quote
    subject: str
    attribute: str
    value: str
    sentence: str
    category: Category
    tags: tuple[str, ...] = ()
    importance: float = 0.5
    lasting: bool = True
    self_view: bool = False
    # The speaker's own grammar says that the attribute holds one value, as "my X is Y" does.
    one_value: bool = False
    holds_from: datetime | None = None
    holds_until: datetime | None = None
    due: datetime | None = None
    # Why a person should look at it before it is used: one of Record.Review.
    review: str = ""

    @property
    def occasion(self) -> datetime | None:
        """What tells two trips to the same city, or two promises of the same thing, apart."""
        return self.due or self.holds_until


@dataclass(frozen=True)
class Fact:
    """A fact in the ledger."""

    id: UUID
    subject: str
    attribute: str
    value: str
    sentence: str
    last_said: Moment
    status: str = "active"
    lasting: bool = True
    by_person: bool = False
    open_promise: bool = False
    occasion: datetime | None = None
    source_ids: frozenset[UUID] = frozenset()
    author_ids: frozenset[UUID] = frozenset()


@dataclass(frozen=True)
class Update:
    """Something said about a fact that is already in the ledger."""

    fact: Fact
    change: Literal["repeated", "denied", "disputed", "kept", "dropped"]
    quote: Quote


@dataclass(frozen=True)
class Opinion:
    """What the model made of a claim beside a fact. It changes nothing that code cannot confirm."""

    relation: Literal["new", "merge", "conflict"]
    fact: Fact | None = None


@dataclass(frozen=True)
class Episode:
    cue: str
    narrative: str
    began: datetime
    ended: datetime
    # Set on an episode that is in the ledger, and on the one that continues it.
    id: UUID | None = None


@dataclass
class Formed:
    """All that came of one episode's messages. It is committed whole, or not at all."""

    messages: list[Message]
    episode: Episode | None = None
    claims: list[tuple[Claim, Opinion | None]] = field(default_factory=list)
    updates: list[Update] = field(default_factory=list)
