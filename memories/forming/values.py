"""What the stages of forming hand to each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal
from uuid import UUID

from memories.language.script import Span
from memories.language.statements import Claim, Message, Moment, Quote, Statement

Change = Literal["repeated", "ended", "denied", "kept", "dropped"]


@dataclass(frozen=True, kw_only=True)
class Fact(Statement):
    """A fact in the ledger."""

    last_said: Moment
    status: str = "active"
    superseded_by: UUID | None = None
    by_person: bool = False
    pinned: bool = False
    # When a person last did something to it.
    touched_at: datetime | None = None
    open_promise: bool = False
    occasion: datetime | None = None
    # Where it was said, by message.
    quotes: Mapping[UUID, Span] = field(default_factory=dict, compare=False)
    author_ids: frozenset[UUID] = frozenset()


@dataclass(frozen=True)
class Update:
    """Something said about a fact that is already in the ledger. Unless it `is_sure`, the member is asked."""

    fact: Fact
    change: Change
    quote: Quote
    is_sure: bool = True


@dataclass(frozen=True)
class Opinion:
    """How a claim stands to the nearest fact. `alike` is code's guess, and is only ever a reason to ask."""

    relation: Literal["new", "merge", "conflict", "alike"]
    fact_id: UUID | None = None
    same_subject: bool = True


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

    messages: Sequence[Message]
    episode: Episode | None = None
    claims: list[tuple[Claim, Opinion | None]] = field(default_factory=list)
    updates: list[Update] = field(default_factory=list)
