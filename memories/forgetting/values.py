from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal
from uuid import UUID

from memories.language.blanks import blanked, overlaps
from memories.language.script import Span
from memories.models import Record, Source

# What becomes of rows under a legal hold. No hold covers a temporary conversation, or a scan once it is read.
WhenHeld = Literal["refuse", "spare", "delete"]


@dataclass(frozen=True)
class Cut:
    """Some words of a source that otherwise stays."""

    source: Source
    spans: Sequence[Span]
    # They can still be read in their conversation, and only leave memory. Otherwise they are blanked.
    only_withholds: bool = False

    @property
    def words(self) -> str:
        return "\n".join(self.source.text[start:end] for start, end in self.spans)

    @property
    def rest(self) -> str:
        return blanked(self.source.text, self.spans)

    def touches(self, record: Record) -> bool:
        """Of the source's utterances or passages."""
        return any(overlaps(span, (record.start, record.start + len(record.text))) for span in self.spans)


@dataclass(frozen=True)
class Target:
    """What a person asked to be rid of, in the spaces in force."""

    # Deleted, with what came only from them.
    sources: Collection[UUID] = ()
    # Forgotten in every version and every copy. The words behind them are blanked.
    records: Collection[UUID] = ()
    # Of those that are utterances, only this stretch is meant.
    parts: Mapping[UUID, Span] = field(default_factory=dict)
    # Only this version and its shared copies go. The words behind it can still be read, but leave memory.
    rejected: Collection[UUID] = ()
    # Only this version and its shared copies go. Messages stay as they are.
    unlearned: Collection[UUID] = ()
    # Those go from the replies that repeat them too.
    with_echoes: bool = False
    # What the person has unticked in the preview.
    spared: Collection[UUID] = ()
    # Delete whole the messages that lose words, where the one who asks could delete them one by one.
    with_messages: bool = False
    # Delete them wherever they lie, but for a bystander's.
    erasure: bool = False
    # The same words may be brought again: an import is being undone, or a client has replaced a turn.
    may_return: bool = False
    # The talk is being taken another way, which says nothing against what other replies have repeated.
    is_redo: bool = False
    when_held: WhenHeld = "refuse"
    # A restore does these again as they were done.
    cuts: Collection[Cut] = ()
    withdrawn: Collection[UUID] = ()


@dataclass
class Fallout:
    deleted: dict[UUID, Source] = field(default_factory=dict)
    withdrawn: dict[UUID, Source] = field(default_factory=dict)
    # By source. What is left of their utterances is stored anew.
    cuts: dict[UUID, Cut] = field(default_factory=dict)
    records: dict[UUID, Record] = field(default_factory=dict)
    # Those of the records that were asked to go, and not just made from something that went.
    forgotten: set[UUID] = field(default_factory=set)
    # Facts that go only because they hold a detail which they borrowed from something that went.
    borrowers: set[UUID] = field(default_factory=set)
    # Replies and titles that repeat the words.
    echoes: set[UUID] = field(default_factory=set)
    # What would have gone, had it not been unticked.
    spared: dict[UUID, Source | Record] = field(default_factory=dict)

    @property
    def sources(self) -> dict[UUID, Source]:
        """Those that leave memory whole."""
        return self.deleted | self.withdrawn

    @property
    def blanked(self) -> dict[UUID, Source]:
        return {key: cut.source for key, cut in self.cuts.items() if not cut.only_withholds}

    @property
    def touched(self) -> dict[UUID, Source]:
        return {key: cut.source for key, cut in self.cuts.items()} | self.sources

    @property
    def messages_left(self) -> list[Source]:
        """Those that stay in their conversations, but lose words to memory."""
        left = (each for key, each in self.touched.items() if key not in self.deleted)
        return [each for each in left if (each.kind, each.state) == (Source.Kind.MESSAGE, Source.State.LIVE)]

    @property
    def space_ids(self) -> set[UUID]:
        return {each.space_id for each in self.touched.values()} | {each.space_id for each in self.records.values()}
