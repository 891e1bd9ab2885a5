"""A message, a quote from it, and the statement that the quote makes."""

from bisect import bisect
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal
from uuid import UUID, uuid4

from memories.language.script import Span, sentences

ASSISTANT = "assistant"
# Pasted text can run on without a full stop. Words further than this from a quote do not qualify it.
FARTHEST = 1000
Category = Literal["identity", "preference", "prohibition", "relationship", "project", "event", "promise"]
# When something was said. Messages can share a time, and one message can change its mind.
Moment = tuple[datetime, int, int]


@dataclass(frozen=True)
class Message:
    """A live source, with its secrets masked and its time in the speaker's zone. `language.voice` gives its spans."""

    id: UUID
    speaker: str
    text: str
    said_at: datetime
    position: int = 0
    by_member: bool = True
    author_id: UUID | None = None
    borrowed: tuple[Span, ...] = ()
    set_apart: tuple[Span, ...] = ()
    # When it reached natmem, which for an import is long after it was said.
    stored_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    # What has read its facts, ahead of its episode: one of Source.Reader.
    read_by: str = ""

    @cached_property
    def sentences(self) -> list[Span]:
        return list(sentences(self.text))

    @property
    def own_words(self) -> str:
        edges = [0, *(edge for span in self.borrowed for edge in span), len(self.text)]
        return " […] ".join(self.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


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
        spans = self.message.sentences
        spans = spans[bisect(spans, self.start, key=lambda span: span[1]) : bisect(spans, (self.end, 0))]
        start, end = (spans[0][0], spans[-1][1]) if spans else (self.start, self.end)
        return self.message.text[max(start, self.start - FARTHEST) : min(end, self.end + FARTHEST)]

    @property
    def is_borrowed(self) -> bool:
        return self.overlaps(*self.message.borrowed)

    @property
    def moment(self) -> Moment:
        return self.message.said_at, self.message.position, self.start

    def meets(self, other: "Quote") -> bool:
        return self.message.id == other.message.id and self.overlaps((other.start, other.end))

    def overlaps(self, *spans: Span) -> bool:
        return any(start < self.end and end > self.start for start, end in spans)


@dataclass(frozen=True, kw_only=True)
class Statement:
    # A claim has the id that its record will have, so that a later claim can replace it.
    id: UUID = field(default_factory=uuid4)
    subject: str
    attribute: str = ""
    value: str = ""
    sentence: str
    category: str = ""
    lasting: bool = True
    by_rule: bool = False


@dataclass(frozen=True, kw_only=True)
class Claim(Statement):
    """A fact that has passed the guards, and is not yet in the ledger."""

    quote: Quote
    called: str = ""
    time_words: str = ""
    self_view: bool = False
    # The speaker's own grammar says that the attribute holds one value, as "my X is Y" does.
    one_value: bool = False
    holds_from: datetime | None = None
    holds_until: datetime | None = None
    due: datetime | None = None
    # Why a person should look at it before it is used: one of Record.Review.
    review: str = ""
    # The known facts and other messages that lent it a detail.
    lenders: frozenset[UUID] = frozenset()

    @property
    def occasion(self) -> datetime | None:
        """What tells two trips to the same city, or two promises of the same thing, apart."""
        return self.due or self.holds_until
