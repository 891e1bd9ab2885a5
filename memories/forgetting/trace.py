"""Finds all that must go with some sources or records.

The walk goes outward a level at a time, with a fixed number of queries a level. Each thing that is lost carries those
marks of the lost words that it holds. A reply that could see a lost thing, and retells it, is an echo, and is lost in
turn.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from uuid import UUID

from django.db.models import F, Q

from accounts.models import Member
from memories.forgetting import asked, cutting, echoes, marks, retelling
from memories.forgetting.holders import records as _records
from memories.forgetting.losses import Losses
from memories.forgetting.statements import Other, Statement
from memories.forgetting.values import Cut, Fallout, Target
from memories.models import Edge, Record, Source

SUPPORT = (Edge.Kind.MADE_FROM, Edge.Kind.COPY_OF)
SEEN = (Edge.Kind.SHOWN, Edge.Kind.PRIMED)


class Trace(Losses):
    def __init__(self, target: Target, by: Member | None, enter: Callable[[set[UUID]], None]) -> None:
        """`enter` brings more spaces into force, when an edge leads there."""
        super().__init__(target, by)
        self.enter = enter
        reasons = (target.sources, target.records, target.rejected, target.cuts, target.withdrawn)
        self.seeks_echoes = any(reasons) or target.erasure or target.with_echoes
        self.lost = retelling.Lost()
        # Whoever stops sharing a fact still has it, so their private replies may go on repeating it.
        self.still_known_in: set[UUID] = set()
        # By author, the marks of what was asked to go. To anyone else, a reply that has one is a bystander's.
        self.said_by: dict[UUID | None, set[str]] = defaultdict(set)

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
        target, fallout = self.target, self.fallout
        withdrawn = set(target.withdrawn)
        for source in Source.objects.filter(id__in=[*target.sources, *withdrawn]):
            (fallout.withdrawn if source.id in withdrawn else fallout.deleted)[source.id] = source
            self._name_words(source, source.text)
        for cut in target.cuts:
            fallout.cuts[cut.source.id] = cut
            self._name_words(cut.source, cut.words)
        for record in _records().filter(id__in=target.unlearned):
            self._name_record(record, is_named=target.with_echoes)
        if target.records:
            self._take(asked.to_forget(target))
        if target.rejected:
            self._take(asked.to_reject(target))

    def _take(self, meant: asked.Meant) -> None:
        self.enter({each.space_id for each in meant.stretches} | {r.space_id for r in meant.records + meant.narratives})
        for record in meant.records:
            self._name_record(record)
        self.still_known_in |= asked.spaces_keeping_the_original(meant)
        for statement, _record in meant.held:
            self.lost.add(statement, is_named=True)
        told = set().union(*(statement.marks | statement.codes for statement, _record in meant.held))
        for record in meant.narratives:
            self._lose_record(record, told & marks.found_in(record.text))
        for source, spans in meant.stretches.items():
            words = Cut(source, spans).words
            # A fact may be in other words than those behind it, which a reply had before it too.
            if not (carried := told & marks.found_in(words)):
                carried = marks.of_text(words)
                self.lost.add_text(words)
            self.said_by[source.author_id] |= carried
            self._lose_words(source, spans, carried, goes=self.target.erasure or self._was_asked_for(source))

    def _name_words(self, source: Source, words: str) -> None:
        self._reach(source.id, marks.of_text(words))
        self.lost.add_text(words)
        self.said_by[source.author_id] |= self.marks[source.id]

    def _name_record(self, record: Record, *, is_named: bool = False) -> None:
        """Of an utterance that is meant in part, only the cut is lost."""
        if record.id not in self.target.parts:
            self.fallout.forgotten.add(record.id)
            self._lose_whole(record, is_named=is_named)

    def _lose_whole(self, record: Record, *, is_named: bool = False) -> None:
        carried = marks.of_record(record) if self.seeks_echoes else set()
        if carried and record.id not in self.spared and not carried <= self.marks.get(record.id, set()):
            self.said_by[record.author_id] |= carried
            if record.kind == Record.Kind.FACT:
                self.lost.add(Statement.of_fact(record), is_named=is_named)
            else:
                self.lost.add_text(record.text)
        self._lose_record(record, carried)

    def _lose_attachments(self) -> None:
        """They share the fate of their message."""
        files = Source.objects.filter(attachment__message_id__in=self.frontier & self.fallout.sources.keys())
        for file in files.annotate(message_id=F("attachment__message_id")):
            if file.message_id in self.fallout.deleted:
                self.fallout.deleted[file.id] = file
                self._name_words(file, file.text)
            else:
                self._lose_source(file, self.marks[file.message_id], goes=False)

    def _lose_made(self, level: set[UUID], edges: Sequence[Edge]) -> None:
        """A fact stays while anything supports it. Every other kind goes with any one of its sources."""
        children = {edge.child_id for edge in edges}
        parents = defaultdict(set)
        for edge in Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id__in=children):
            parents[edge.child_id].add(edge.parent_id)
        records = list(_records().filter(Q(id__in=children) | Q(source_id__in=level)))
        behind_facts = {each for record in records if record.kind == Record.Kind.FACT for each in parents[record.id]}
        supporters = Source.objects.in_bulk(behind_facts - self.fallout.deleted.keys())
        gone = self.fallout.sources.keys() | self.fallout.records.keys()
        for record in records:
            own = parents[record.id] | ({record.source_id} if record.source_id else set())
            if record.source_id in self.fallout.cuts and not self.fallout.cuts[record.source_id].touches(record):
                continue
            found = marks.found_in(record.text)
            repeated = {mark for parent_id in own for mark in found & self.marks.get(parent_id, set())}
            if record.kind != Record.Kind.FACT:
                self._lose_record(record, repeated)
                # A restore names each record that a deletion took. Such an episode is still to be formed again.
                if record.kind == Record.Kind.EPISODE and record.id in self.target.unlearned:
                    self.fallout.forgotten.discard(record.id)
            elif not record.is_handwritten and not own.isdisjoint(gone):
                self._weigh_fact(record, [supporters[each] for each in own if each in supporters], repeated)
        # A corrected passage is still the document's.
        lineages = [r.lineage for r in records if r.kind == Record.Kind.PASSAGE and r.source_id in self.fallout.deleted]
        for version in _records().filter(lineage__in=lineages, kind=Record.Kind.FACT):
            self._lose_whole(version)

    def _weigh_fact(self, fact: Record, left: Sequence[Source], repeated: set[str]) -> None:
        """It goes too if it gives away what was withdrawn, or holds a name or number that only the lost words gave."""
        standing = [s for s in left if s.state != Source.State.WITHDRAWN and s.id not in self.fallout.withdrawn]
        if not left:
            self._lose_whole(fact)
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
        copies = {edge.child_id for edge in edges} - self._shared_from_what_is_left(edges)
        lineages = Record.objects.filter(id__in=copies).values("lineage")
        versions = list(_records().filter(lineage__in=lineages, origin=Record.Origin.PERSON))
        lost: dict[UUID, list[Record]] = defaultdict(list)
        for copy in (each for each in versions if each.id in copies):
            self._lose_whole(copy)
            lost[copy.lineage].append(copy)
        linked = Edge.objects.filter(kind__in=SUPPORT, child_id__in=[each.id for each in versions])
        supported = set(linked.values_list("child_id", flat=True))
        for version in (each for each in versions if each.id not in supported):
            for copy in lost[version.lineage]:
                is_sharers = (version.author_id, version.editor_id) == (copy.author_id, None)
                repeated = marks.found_in(version.text) & self.marks.get(copy.id, set())
                if repeated and (is_sharers or marks.only_rewords(version, copy)):
                    self._lose_record(version, repeated)

    def _shared_from_what_is_left(self, edges: Sequence[Edge]) -> set[UUID]:
        """Facts that were written from an utterance, of which only other words are lost."""
        cuts, said = self.fallout.cuts, {edge.child_id: self.fallout.records.get(edge.parent_id) for edge in edges}
        left = {
            key: each.id
            for key, each in said.items()
            if each and each.source_id in cuts and cutting.rest_of(each, cuts[each.source_id])
        }
        copies = Record.objects.filter(id__in=left)
        return {each.id for each in copies if not marks.found_in(each.text) & self.marks[left[each.id]]}

    def _lose_borrowers(self, edges: Sequence[Edge]) -> None:
        facts = _records().exclude(id__in=self.fallout.records).in_bulk([edge.child_id for edge in edges])
        for edge in edges:
            if fact := facts.get(edge.child_id):
                repeated = marks.found_in(fact.text) & self.marks[edge.parent_id]
                # A message that stays may have lost something else that it says.
                if repeated or edge.parent_id in self.fallout.records or edge.parent_id in self.fallout.deleted:
                    self.fallout.borrowers.add(fact.id)
                    self._lose_record(fact, repeated)

    def _lose_echoes(self, level: set[UUID], edges: Sequence[Edge]) -> None:
        touched = {each.conversation_id for each in self.fallout.touched.values() if each.id in level}
        found = [echo for echo in echoes.find(self.fallout, self.marks, touched, edges) if self._bears_on(echo.source)]
        in_view = retelling.staying_in_view([echo.source.id for echo in found], self.fallout) if found else {}
        for echo in found:
            self._lose_echo(echo, in_view.get(echo.source.id, ()))
        self.fallout.echoes |= {echo.source.id for echo in found} & self.fallout.touched.keys()

    def _bears_on(self, echo: Source) -> bool:
        if echo.space_id in self.still_known_in:
            return False
        if self.target.is_redo:
            return echo.is_made_title
        return echo.kind == Source.Kind.TITLE or not self.target.cuts

    def _lose_echo(self, echo: echoes.Echo, in_view: Sequence[Other]) -> None:
        """Of a deleted message, a member's own echo stays readable, so it can be withdrawn in doubt."""
        source, target = echo.source, self.target
        said = self.said_by[source.author_id]
        anothers = any(each & echo.marks - said for each in self.said_by.values())
        is_own = bool(said and echo.translated) or bool(said & echo.marks and not anothers)
        takes_values = target.records or target.rejected or target.with_echoes
        if source.is_made_title:
            if echo.is_likely:
                self._lose_words(source, (), echo.marks)
        elif is_own and source.kind != Source.Kind.TITLE and not takes_values:
            if echo.is_likely:
                said |= echo.marks
                self._lose_source(source, echo.marks, goes=target.erasure)
        elif spans := self.lost.stretches_in(echo, in_view, is_own=is_own):
            self._lose_words(source, spans, echo.marks, goes=is_own and (target.erasure or self._was_asked_for(source)))
