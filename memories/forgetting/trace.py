"""Finds all that must go with some sources or records.

The walk goes outward a level at a time, with a fixed number of queries a level. Each thing that is lost carries those
marks of the lost words that it holds. A reply that could see a lost thing, and repeats one of its marks, is an echo,
and is lost in turn.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from uuid import UUID

from django.db.models import F, Q, QuerySet

from accounts.models import Member, Space
from accounts.scope import in_force
from memories.forgetting import echoes, marks
from memories.forgetting.values import Fallout, Target
from memories.models import Edge, Record, Source

SUPPORT = (Edge.Kind.MADE_FROM, Edge.Kind.COPY_OF)
SEEN = (Edge.Kind.SHOWN, Edge.Kind.PRIMED)


class Trace:
    def __init__(self, target: Target, by: Member | None, enter: Callable[[set[UUID]], None]) -> None:
        """`enter` brings more spaces into force, when an edge leads there."""
        self.target, self.by, self.enter = target, by, enter
        self.seeks_echoes = bool(target.sources or target.records or target.erasure)
        # The spaces that were in force at the start, and whether each is a private one.
        own = Space.objects.filter(id__in=in_force().space_ids).values_list("id", "member_id")
        self.is_private = {space_id: bool(member_id) for space_id, member_id in own}
        self.fallout = Fallout()
        self.marks: dict[UUID, set[str]] = {}
        self.frontier: set[UUID] = set()

    def run(self) -> Fallout:
        self._start()
        while self.frontier:
            self._lose_attachments()
            level, self.frontier = self.frontier, set()
            kinds = (*SUPPORT, *SEEN, Edge.Kind.BORROWS) if self.seeks_echoes else SUPPORT
            edges = list(Edge.objects.filter(parent_id__in=level, kind__in=kinds))
            self.enter({edge.child_space_id for edge in edges})
            self._lose_made(level, [edge for edge in edges if edge.kind == Edge.Kind.MADE_FROM])
            self._lose_copies([edge for edge in edges if edge.kind == Edge.Kind.COPY_OF])
            if self.seeks_echoes:
                self._lose_borrowers([edge for edge in edges if edge.kind == Edge.Kind.BORROWS])
                self._lose_echoes(level, [edge for edge in edges if edge.kind in SEEN])
        return self.fallout

    def _start(self) -> None:
        fallout = self.fallout
        for source in Source.objects.filter(id__in=self.target.sources):
            fallout.deleted[source.id] = source
            self._reach(source.id, marks.of_text(source.text))
        lineages = Record.objects.filter(id__in=self.target.records).values("lineage")
        versions = list(_records().filter(lineage__in=lineages))
        for record in [*versions, *_records().filter(id__in=self.target.unlearned)]:
            fallout.forgotten.add(record.id)
            self._lose_record(record, marks.of_record(record) if self.seeks_echoes else set())
        named: list[Source | Record] = [*fallout.deleted.values(), *fallout.records.values()]
        editors = {each.editor_id for each in fallout.records.values() if each.editor_id}
        fallout.authors = {each.author_id for each in named if each.author_id} | editors

        quoting = [record.id for record in versions if record.kind in (Record.Kind.FACT, Record.Kind.UTTERANCE)]
        behind: dict[UUID, set[str]] = defaultdict(set)
        for edge in Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id__in=quoting):
            behind[edge.parent_id] |= self.marks[edge.child_id]
        for source in Source.objects.filter(id__in=behind, kind=Source.Kind.MESSAGE):
            self._lose_source(source, behind[source.id])

    def _reach(self, row_id: UUID, carried: set[str]) -> None:
        if row_id not in self.marks or not carried <= self.marks[row_id]:
            self.marks.setdefault(row_id, set()).update(carried)
            self.frontier.add(row_id)

    def _lose_record(self, record: Record, carried: set[str]) -> None:
        self.fallout.records[record.id] = record
        self._reach(record.id, carried)

    def _lose_source(self, source: Source, carried: set[str]) -> None:
        if source.id not in self.fallout.deleted:
            goes = self.target.erasure or source.kind == Source.Kind.TITLE or self._was_asked_for(source)
            (self.fallout.deleted if goes else self.fallout.withdrawn)[source.id] = source
        self._reach(source.id, carried)

    def _lose_attachments(self) -> None:
        """They share the fate of their message."""
        files = Source.objects.filter(attachment__message_id__in=self.frontier & self.fallout.sources.keys())
        for file in files.annotate(message_id=F("attachment__message_id")):
            if file.message_id in self.fallout.deleted:
                self.fallout.deleted[file.id] = file
                self._reach(file.id, marks.of_text(file.text))
            else:
                self._lose_source(file, self.marks[file.message_id])

    def _was_asked_for(self, source: Source) -> bool:
        """In a group, only the member who wrote a message can delete it."""
        if not self.target.with_messages or source.space_id not in self.is_private:
            return False
        is_anothers = self.by and source.role == Source.Role.USER and source.author_id != self.by.id
        return self.is_private[source.space_id] or not is_anothers

    def _lose_made(self, level: set[UUID], edges: Sequence[Edge]) -> None:
        """A fact stays while anything supports it. Every other kind goes with any one of its sources."""
        children = {edge.child_id for edge in edges}
        parents = defaultdict(set)
        for edge in Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id__in=children):
            parents[edge.child_id].add(edge.parent_id)
        records = list(_records().filter(Q(id__in=children) | Q(source_id__in=level)))
        behind_facts = {each for record in records if record.kind == Record.Kind.FACT for each in parents[record.id]}
        supporters = Source.objects.in_bulk(behind_facts - self.fallout.deleted.keys())
        for record in records:
            own = parents[record.id] | ({record.source_id} if record.source_id else set())
            found = marks.found_in(record.text)
            repeated = {mark for parent_id in own for mark in found & self.marks.get(parent_id, set())}
            if record.kind != Record.Kind.FACT:
                self._lose_record(record, repeated)
                # A restore names each record that a deletion took. Such an episode is still to be formed again.
                if record.kind == Record.Kind.EPISODE and record.id in self.target.unlearned:
                    self.fallout.forgotten.discard(record.id)
            elif not record.is_handwritten:
                self._weigh_fact(record, [supporters[each] for each in own if each in supporters], repeated)

    def _weigh_fact(self, fact: Record, left: Sequence[Source], repeated: set[str]) -> None:
        """It goes too if it gives away what was withdrawn, or holds a name or number that only the lost words gave."""
        standing = [s for s in left if s.state != Source.State.WITHDRAWN and s.id not in self.fallout.withdrawn]
        if not left:
            self._lose_record(fact, marks.of_record(fact))
        elif repeated and not standing:
            self._lose_record(fact, repeated)
        elif standing and all(source.state == Source.State.LIVE for source in standing):
            unborne = repeated & marks.specifics_of(fact) - marks.found_in("\n".join(each.text for each in standing))
            if unborne:
                self._lose_record(fact, unborne)

    def _lose_copies(self, edges: Sequence[Edge]) -> None:
        """A copy goes with its original, and so do its sharer's corrections that give it away.

        What a teammate made of it is theirs, unless it is only the same secret in other words.
        """
        copies = {edge.child_id for edge in edges}
        lineages = Record.objects.filter(id__in=copies).values("lineage")
        versions = list(_records().filter(lineage__in=lineages, origin=Record.Origin.PERSON))
        lost: dict[UUID, list[Record]] = defaultdict(list)
        for copy in (each for each in versions if each.id in copies):
            self._lose_record(copy, marks.of_record(copy) if self.seeks_echoes else set())
            lost[copy.lineage].append(copy)
        linked = Edge.objects.filter(kind__in=SUPPORT, child_id__in=[each.id for each in versions])
        supported = set(linked.values_list("child_id", flat=True))
        for version in (each for each in versions if each.id not in supported):
            for copy in lost[version.lineage]:
                is_sharers = (version.author_id, version.editor_id) == (copy.author_id, None)
                repeated = marks.found_in(version.text) & self.marks[copy.id]
                if repeated and (is_sharers or marks.only_rewords(version, copy)):
                    self._lose_record(version, repeated)

    def _lose_borrowers(self, edges: Sequence[Edge]) -> None:
        facts = _records().exclude(id__in=self.fallout.records).in_bulk([edge.child_id for edge in edges])
        for edge in edges:
            if fact := facts.get(edge.child_id):
                repeated = marks.found_in(fact.text) & self.marks[edge.parent_id]
                # A message may have been withdrawn for something else that it says.
                if repeated or edge.parent_id not in self.fallout.withdrawn:
                    self.fallout.borrowers.add(fact.id)
                    self._lose_record(fact, repeated)

    def _lose_echoes(self, level: set[UUID], edges: Sequence[Edge]) -> None:
        touched = {each.conversation_id for each in self.fallout.sources.values() if each.id in level}
        for echo, repeated in echoes.find(self.fallout, self.marks, touched, edges):
            is_made_title = echo.kind == Source.Kind.TITLE and echo.role == Source.Role.ASSISTANT
            if is_made_title or not self.target.is_redo:
                self.fallout.echoes.add(echo.id)
                self._lose_source(echo, repeated)


def _records() -> QuerySet[Record]:
    return Record.objects.select_related("author")
