"""The deletions of an erasure. Each step commits with its counts, and is safe to repeat."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery

from accounts import audit, epochs
from accounts.scope import scope
from memories import actions
from memories.actions import Target
from memories.models import Edge, Record, Source
from privacy import holds, workspace
from privacy.models import Hold, PrivacyRequest
from privacy.requests import handover, mentions, remains, restriction
from privacy.requests.own_rows import COUNTED_AS, Belongings, tally

BATCH = 2000
MOST_PASSAGES = 20
PASSAGE_LENGTH = 40
# Anything shorter could stand in a file by chance.
SHORTEST_PASSAGE_BYTES = 16


def belongings_of(request: PrivacyRequest) -> Belongings:
    return Belongings(request.member, request.started_at if request.keeps_account else None)


class Eraser:
    def __init__(self, request: PrivacyRequest) -> None:
        self.request, self.own = request, belongings_of(request)
        self.passages: list[str] = []

    def run(self) -> list[str]:
        """Returns some passages of what was erased, to look for after the scrub. They are stored nowhere."""
        request, own = self.request, self.own
        with self._step():
            remains.stop_imports(own)
            self._forget(Target(records=request.chosen, erasure=True))
            sources = own.sources() | own.echoes() | Source.objects.filter(id__in=[*request.chosen, *request.kept])
            batches = _batches(sources.order_by("conversation_id", "position"))
        for batch in batches:
            with self._step():
                self._forget(Target(sources=batch, erasure=True))
        with self._step():
            self._leave_to_others()
            batches = _batches(own.records() | Record.objects.filter(id__in=request.kept))
        for batch in batches:
            with self._step():
                # Version by version, since the others in a shared fact's history may be a teammate's.
                self._forget(Target(unlearned=batch, erasure=True))
        with self._step():
            handover.leave_to_editors(own)
            self._count(remains.erase(request, own))
            self._note_what_is_left()
            remains.erase_notes(request, own)
        return self.passages

    @contextmanager
    def _step(self) -> Iterator[None]:
        with scope(self.request.workspace_id):
            everywhere = workspace.space_ids()
            with audit.crossing(everywhere, "erasure", self.request.handled_by):
                epochs.advance(everywhere)
                yield
                self.request.save(update_fields=["receipt", "kept"])

    def _forget(self, target: Target) -> None:
        by = self.request.handled_by
        if Hold.objects.exists():
            whole, covers = actions.preview(target, by), holds.held().covers
            rows: list[Source | Record] = [*(whole.deleted | whole.blanked).values(), *whole.records.values()]
            self.request.kept = list({*self.request.kept, *(row.id for row in rows if covers(row))})
        fallout = actions.forget(target, by)
        rows = [*fallout.deleted.values(), *fallout.records.values()]
        self._count(Counter(COUNTED_AS[row.kind] for row in rows if row.kind in COUNTED_AS))
        passages = (row.text[:PASSAGE_LENGTH] for row in rows if row.role == Source.Role.USER)
        fit = (passage for passage in passages if len(passage.encode()) >= SHORTEST_PASSAGE_BYTES)
        self.passages = list(dict.fromkeys([*self.passages, *fit]))[:MOST_PASSAGES]

    def _count(self, removed: Counter[str]) -> None:
        self.request.receipt["removed"] = Counter(self.request.receipt.get("removed")) + removed

    def _leave_to_others(self) -> None:
        """A shared fact that someone else has said too is now theirs."""
        theirs = Source.objects.filter(id=OuterRef("parent_id")).exclude(id__in=self.own.sources().values("id"))
        support = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id=OuterRef("id"))
        sayers = support.annotate(sayer=Subquery(theirs.values("author_id"))).exclude(sayer=None)
        facts = self.own.records().filter(kind=Record.Kind.FACT, space__member=None, editor_id=None)
        facts = facts.exclude(id__in=self.request.kept).exclude(holds.held().rows)
        facts = facts.annotate(sayer=Subquery(sayers.values("sayer")[:1])).exclude(sayer=None)
        passed_on = [Record(id=fact_id, author_id=sayer) for fact_id, sayer in facts.values_list("id", "sayer")]
        Record.objects.bulk_update(passed_on, ["author"], batch_size=500)
        handover.index_afresh(Record.objects.filter(id__in=[fact.id for fact in passed_on]))

    def _note_what_is_left(self) -> None:
        """What a hold kept is set aside, so that it is stored but never used."""
        request = self.request
        sources, records = Source.objects.filter(id__in=request.kept), Record.objects.filter(id__in=request.kept)
        request.kept = [*sources.values_list("id", flat=True), *records.values_list("id", flat=True)]
        restriction.put_back(request)
        restriction.set_aside(request, request.kept)
        request.receipt["kept"] = tally(sources) + tally(records) + remains.held(self.own)
        if request.names:
            with scope(request.workspace_id, request.searched):
                request.receipt["mentions"] = mentions.count(request)


def _batches(rows: QuerySet) -> list[list[UUID]]:
    ids = list(rows.values_list("id", flat=True))
    return [ids[start : start + BATCH] for start in range(0, len(ids), BATCH)]
