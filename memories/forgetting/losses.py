"""Keeps the account of a trace: what is lost, how wholly, and what is still to be followed."""

from collections.abc import Sequence
from uuid import UUID

from accounts.models import Member, Space
from accounts.scope import in_force
from memories.forgetting.values import Cut, Fallout, Target
from memories.language.blanks import merged
from memories.language.script import Span
from memories.models import Record, Source


class Losses:
    def __init__(self, target: Target, by: Member | None) -> None:
        self.target, self.by, self.spared = target, by, set(target.spared)
        # The spaces that were in force at the start, and whether each is a private one.
        own = Space.objects.filter(id__in=in_force().space_ids).values_list("id", "member_id")
        self.is_private = {space_id: bool(member_id) for space_id, member_id in own}
        self.fallout = Fallout()
        self.marks: dict[UUID, set[str]] = {}
        self.frontier: set[UUID] = set()

    def _reach(self, row_id: UUID, carried: set[str]) -> None:
        if row_id not in self.marks or not carried <= self.marks[row_id]:
            self.marks.setdefault(row_id, set()).update(carried)
            self.frontier.add(row_id)

    def _lose_record(self, record: Record, carried: set[str]) -> None:
        if not self._is_spared(record):
            self.fallout.records[record.id] = record
            self._reach(record.id, carried)

    def _lose_source(self, source: Source, carried: set[str], *, goes: bool) -> None:
        if self._is_spared(source):
            return
        if source.id not in self.fallout.deleted:
            self.fallout.cuts.pop(source.id, None)
            (self.fallout.deleted if goes else self.fallout.withdrawn)[source.id] = source
        self._reach(source.id, carried)

    def _lose_words(self, source: Source, spans: Sequence[Span], carried: set[str], *, goes: bool = False) -> None:
        """What another member typed in a group is theirs to delete, so it only leaves memory."""
        if source.kind == Source.Kind.TITLE and self.target.rejected:
            return
        if source.is_made_title or (goes and source.kind == Source.Kind.MESSAGE):
            self._lose_source(source, carried, goes=True)
        elif source.id not in self.fallout.sources and not self._is_spared(source):
            known = self.fallout.cuts[source.id].spans if source.id in self.fallout.cuts else []
            only_withholds = bool(self.target.rejected) or self._is_anothers(source)
            if (spans := merged([*known, *spans])) != known:
                self.fallout.cuts[source.id] = Cut(source, spans, only_withholds)
                self.frontier.add(source.id)
            self._reach(source.id, carried)

    def _is_spared(self, row: Source | Record) -> bool:
        if row.id in self.spared:
            self.fallout.spared[row.id] = row
        return row.id in self.spared

    def _was_asked_for(self, source: Source) -> bool:
        return self.target.with_messages and source.space_id in self.is_private and not self._is_anothers(source)

    def _is_anothers(self, source: Source) -> bool:
        is_typed = (source.kind, source.role) == (Source.Kind.MESSAGE, Source.Role.USER)
        in_group = not self.is_private.get(source.space_id, True)
        return bool(is_typed and in_group and self.by and source.author_id != self.by.id and not self.target.erasure)
