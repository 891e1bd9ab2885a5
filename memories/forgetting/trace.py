"""Finds all that must go with some sources or records.

The walk goes outward a level at a time, with a fixed number of queries a level. Each thing that is lost carries the
marks of the words that it came from: their names, numbers and distinctive words. A reply that could see a lost thing,
and repeats one of its marks, is an echo, and is lost in turn.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from itertools import groupby
from uuid import UUID

from django.db.models import Q

from accounts.scope import in_force
from memories.forgetting import echoes
from memories.models import Edge, Record, Source

SUPPORT = (Edge.Kind.MADE_FROM, Edge.Kind.COPY_OF)
SEEN = (Edge.Kind.SHOWN, Edge.Kind.PRIMED)
Marks = dict[UUID, set[str]]


@dataclass(frozen=True)
class Target:
    """What a person asked to be rid of, in the spaces in force."""

    # Deleted, with what came only from them.
    sources: Collection[UUID] = ()
    # Forgotten in every version. The messages behind a fact or an utterance are withdrawn.
    records: Collection[UUID] = ()
    # Only this version and its shared copies go. The messages behind it stay as they are.
    unlearned: Collection[UUID] = ()
    # Delete the withdrawn messages and their echoes too, where they lie in the spaces in force.
    with_messages: bool = False
    # Delete them wherever they lie.
    erasure: bool = False


@dataclass
class Fallout:
    deleted: dict[UUID, Source] = field(default_factory=dict)
    withdrawn: dict[UUID, Source] = field(default_factory=dict)
    records: dict[UUID, Record] = field(default_factory=dict)
    # Those of the records that were asked to go, and not just made from something that went.
    forgotten: set[UUID] = field(default_factory=set)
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


class Trace:
    def __init__(self, target: Target, enter: Callable[[set[UUID]], None]) -> None:
        """`enter` brings more spaces into force, when an edge leads there."""
        self.target, self.enter = target, enter
        self.own_spaces = in_force().space_ids
        self.fallout = Fallout()
        self.marks: Marks = defaultdict(set)
        self.frontier: set[UUID] = set()

    def run(self) -> Fallout:
        self._start_from_sources()
        self._start_from_records()
        for record in Record.objects.filter(id__in=self.target.unlearned):
            self.fallout.records[record.id] = record
            self._reach(record.id, set())
        while self.frontier:
            level, self.frontier = self.frontier, set()
            edges = list(Edge.objects.filter(parent_id__in=level, kind__in=SUPPORT + SEEN))
            self.enter({edge.child_space_id for edge in edges})
            self._lose_derived(self._inherited(edge for edge in edges if edge.kind in SUPPORT))
            self._lose_echoes(level, self._inherited(edge for edge in edges if edge.kind in SEEN))
        return self.fallout

    def _start_from_sources(self) -> None:
        for source in Source.objects.filter(id__in=self.target.sources):
            self.fallout.deleted[source.id] = source
            self._start(source, echoes.marks(source.text))

    def _start_from_records(self) -> None:
        lineages = Record.objects.filter(id__in=self.target.records).values("lineage")
        versions = list(Record.objects.filter(lineage__in=lineages))
        for record in versions:
            self.fallout.forgotten.add(record.id)
            self.fallout.records[record.id] = record
            self._start(record, echoes.marks(record.value) or echoes.words(record.value) or echoes.marks(record.text))
        quoting = [record.id for record in versions if record.kind in (Record.Kind.FACT, Record.Kind.UTTERANCE)]
        behind: Marks = defaultdict(set)
        for edge in Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id__in=quoting):
            behind[edge.parent_id] |= self.marks[edge.child_id]
        for source in Source.objects.filter(id__in=behind, kind=Source.Kind.MESSAGE):
            self._lose_source(source, behind[source.id])

    def _start(self, row: Source | Record, marks: set[str]) -> None:
        self._reach(row.id, marks)
        if row.author_id:
            self.fallout.authors.add(row.author_id)

    def _reach(self, row_id: UUID, marks: set[str]) -> None:
        if row_id not in self.marks or not marks <= self.marks[row_id]:
            self.marks[row_id] |= marks
            self.frontier.add(row_id)

    def _inherited(self, edges: Iterable[Edge]) -> Marks:
        inherited: Marks = defaultdict(set)
        for edge in edges:
            inherited[edge.child_id] |= self.marks[edge.parent_id]
        return inherited

    def _lose_source(self, source: Source, marks: set[str]) -> None:
        if source.id not in self.fallout.deleted:
            is_asked_for = self.target.with_messages and source.space_id in self.own_spaces
            goes = self.target.erasure or is_asked_for or source.kind == Source.Kind.TITLE
            (self.fallout.deleted if goes else self.fallout.withdrawn)[source.id] = source
        self._reach(source.id, marks)

    def _lose_derived(self, children: Marks) -> None:
        """A fact stays while anything supports it. Every other kind goes with any one of its sources."""
        parents = defaultdict(set)
        for edge in Edge.objects.filter(child_id__in=children, kind__in=SUPPORT):
            parents[edge.child_id].add(edge.parent_id)
        withdrawn_before = set(
            Source.objects.filter(id__in=set().union(*parents.values()), state=Source.State.WITHDRAWN).values_list(
                "id", flat=True
            )
        )
        for record in Record.objects.filter(id__in=children):
            left = {p for p in parents[record.id] if p not in self.fallout.deleted and p not in self.fallout.records}
            only_withdrawn = all(each in self.fallout.withdrawn or each in withdrawn_before for each in left)
            tells_it = only_withdrawn and echoes.repeated(children[record.id], record.text)
            if record.kind != Record.Kind.FACT or not left or tells_it:
                self.fallout.records[record.id] = record
                self._reach(record.id, children[record.id])

    def _lose_echoes(self, level: set[UUID], shown: Marks) -> None:
        """A reply sees the records that it was shown, and the earlier messages of its conversation."""
        sources = self.fallout.sources
        around = Q(conversation_id__in={sources[each].conversation_id for each in level & sources.keys()} - {None})
        around |= Q(conversation_id__in=Source.objects.filter(id__in=shown).values("conversation_id"))
        logs = Source.objects.filter(around).order_by("conversation_id", "kind", "position")
        for _, log in groupby(logs, key=lambda source: source.conversation_id):
            self._read_log(log, shown)

    def _read_log(self, log: Iterable[Source], shown: Marks) -> None:
        """Messages in order, then the title. Words that a member still has on record there are no secret."""
        visible: set[str] = set()
        still_said: set[str] = set()
        for source in log:
            if source.role == Source.Role.ASSISTANT or source.kind == Source.Kind.TITLE:
                seen = visible | shown.get(source.id, set())
                if source.id not in self.target.sources and echoes.repeated(seen - still_said, source.text):
                    self.fallout.echoes.add(source.id)
                    self._lose_source(source, seen)
            elif source.id not in self.marks and source.state == Source.State.LIVE:
                still_said |= echoes.words(source.text)
            visible |= self.marks.get(source.id, set())
