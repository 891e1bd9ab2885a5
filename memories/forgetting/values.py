from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal
from uuid import UUID

from memories.models import Record, Source

# What becomes of rows under a legal hold. No hold covers a temporary conversation, or a scan once it is read.
WhenHeld = Literal["refuse", "spare", "delete"]


@dataclass(frozen=True)
class Target:
    """What a person asked to be rid of, in the spaces in force."""

    # Deleted, with what came only from them.
    sources: Collection[UUID] = ()
    # Forgotten in every version. The messages behind a fact or an utterance are withdrawn.
    records: Collection[UUID] = ()
    # Only this version and its shared copies go. Messages stay as they are, and so do echoes, but for an erasure.
    unlearned: Collection[UUID] = ()
    # Delete the withdrawn messages and their echoes too, where the one who asks could delete them one by one.
    with_messages: bool = False
    # Delete them wherever they lie.
    erasure: bool = False
    # The same words may be brought again: an import is being undone, or a client has replaced a turn.
    may_return: bool = False
    # The talk is being taken another way, which says nothing against what other replies have repeated.
    is_redo: bool = False
    when_held: WhenHeld = "refuse"


@dataclass
class Fallout:
    deleted: dict[UUID, Source] = field(default_factory=dict)
    withdrawn: dict[UUID, Source] = field(default_factory=dict)
    records: dict[UUID, Record] = field(default_factory=dict)
    # Those of the records that were asked to go, and not just made from something that went.
    forgotten: set[UUID] = field(default_factory=set)
    # Facts that go only because they hold a detail which they borrowed from something that went.
    borrowers: set[UUID] = field(default_factory=set)
    # Replies and titles that repeat the words, among the deleted and the withdrawn.
    echoes: set[UUID] = field(default_factory=set)
    # The members whose words were asked to go.
    authors: set[UUID] = field(default_factory=set)

    @property
    def sources(self) -> dict[UUID, Source]:
        return self.deleted | self.withdrawn

    @property
    def space_ids(self) -> set[UUID]:
        return {each.space_id for each in self.sources.values()} | {each.space_id for each in self.records.values()}
