"""The facts that some claims bear on. They are read once, changed here, and saved in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from accounts.models import Space
from memories import index, ledger
from memories.forming.store import loading
from memories.forming.values import Fact, Opinion
from memories.language.attributes import attribute_key
from memories.language.schedules.facts import CHANGED
from memories.language.statements import Claim, Quote
from memories.ledger import versions
from memories.models import Edge, Record

Status = Record.Status
Claims = Sequence[tuple[Claim, Opinion | None]]
# Until a person has agreed to one of these, it stands in the way of nothing but its like.
GUESSING = (Record.Origin.STARTER, Record.Origin.VERBATIM)
_CHANGING = [
    "status",
    "status_changed_at",
    "superseded_by",
    "review",
    "conflicts_with",
    "holds_until",
    "promise",
    *CHANGED,
]


def edge_to(quote: Quote, kind: Edge.Kind, fact: Record) -> Edge:
    return Edge(
        kind=kind,
        child_id=fact.id,
        child_space_id=fact.space_id,
        parent_id=quote.message.id,
        start=quote.start,
        end=quote.end,
    )


class Sheet:
    def __init__(self, space: Space, claims: Claims) -> None:
        self.space = space
        self.records = {record.id: record for record in _bearing_on(claims)}
        self.facts: dict[UUID, Fact] = {}
        self._filed: dict[object, list[UUID]] = defaultdict(list)
        self._status = {record.id: record.status for record in self.records.values()}
        self._changed: set[UUID] = set()
        self._edges: list[Edge] = []
        for fact in loading.facts(self.records.values()):
            self._file(fact, *fact.quotes)

    def made_from(self, claim: Claim) -> list[Fact]:
        """What the claim's words had given before."""
        message_id = claim.quote.message.id
        here = [each for each in self._filed[message_id] if claim.quote.overlaps(self.facts[each].quotes[message_id])]
        return self._seen_by(claim, here)

    def bearing_on(self, claim: Claim, opinion: Opinion | None) -> list[Fact]:
        named = [opinion.fact_id] if opinion and opinion.fact_id and opinion.fact_id in self.facts else []
        return self._seen_by(
            claim, [*named, *self._filed[attribute_key(claim.attribute)], *self._filed[claim.sentence]]
        )

    def replaced_by(self, fact: Fact) -> list[Fact]:
        return [each for each in self.facts.values() if each.superseded_by == fact.id and not each.touched_at]

    def add(self, record: Record, claim: Claim) -> Fact:
        self.records[record.id] = record
        shared = ("id", "subject", "attribute", "value", "sentence", "category", "lasting", "by_rule", "occasion")
        authors = frozenset(filter(None, [record.author_id]))
        fact = Fact(
            last_said=claim.quote.moment,
            status=record.status,
            author_ids=authors,
            **{name: getattr(claim, name) for name in shared},
        )
        self._file(fact)
        self.cite(fact, claim.quote)
        self._edges += [
            Edge(kind=Edge.Kind.BORROWS, child_id=record.id, child_space_id=self.space.id, parent_id=each)
            for each in claim.lenders
        ]
        return fact

    def cite(self, fact: Fact, quote: Quote) -> None:
        self._edges.append(edge_to(quote, Edge.Kind.MADE_FROM, self.records[fact.id]))
        self.facts[fact.id] = replace(self.facts[fact.id], last_said=max(fact.last_said, quote.moment))

    def change(self, fact: Fact, **fields: Any) -> None:
        record = self.records[fact.id]
        for name, value in (fields | ({"status_changed_at": timezone.now()} if "status" in fields else {})).items():
            setattr(record, name, value)
        self.facts[fact.id] = replace(self.facts[fact.id], status=record.status, superseded_by=record.superseded_by)
        self._changed.add(fact.id)

    def save(self) -> None:
        added = Record.objects.bulk_create([each for each in self.records.values() if each.id not in self._status])
        changed = [self.records[each] for each in self._changed]
        Record.objects.bulk_update([each for each in changed if each.id in self._status], _CHANGING, batch_size=500)
        Edge.objects.bulk_create(self._edges, ignore_conflicts=True)
        for status in (Status.ACTIVE, Status.SUPERSEDED, Status.EXPIRED):
            if ids := [
                each.id for each in changed if each.status == status != self._status.get(each.id, Status.ACTIVE)
            ]:
                ledger.flag_copies(ids, outdated=status != Status.ACTIVE)
                versions.retire(ids if status != Status.ACTIVE else [], status)
        index.add_records(self.space, added, added[0].author_id if added else None)

    def _file(self, fact: Fact, *more_keys: object) -> None:
        self.facts[fact.id] = fact
        for key in (attribute_key(fact.attribute), fact.sentence, *more_keys):
            self._filed[key].append(fact.id)

    def _seen_by(self, claim: Claim, ids: Sequence[UUID]) -> list[Fact]:
        records = [self.records[each] for each in dict.fromkeys(ids)]
        return [
            self.facts[each.id]
            for each in records
            if each.origin not in GUESSING
            or each.status not in (Status.QUARANTINED, Status.EXPIRED)
            or "" != each.review == claim.review
        ]


def _bearing_on(claims: Claims) -> list[Record]:
    if not claims:
        return []
    facts = Record.objects.filter(kind=Record.Kind.FACT)
    keys = {attribute_key(claim.attribute) for claim, _ in claims}
    attributes = [name for name in facts.values_list("attribute", flat=True).distinct() if attribute_key(name) in keys]
    messages = {claim.quote.message.id for claim, _ in claims}
    made = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, parent_id__in=messages).values("child_id")
    named = [opinion.fact_id for _, opinion in claims if opinion and opinion.fact_id]
    alike = Q(attribute__in=attributes) | Q(text__in=[claim.sentence for claim, _ in claims])
    return list(facts.filter(alike | Q(id__in=named) | Q(id__in=made) | Q(superseded_by__in=made)))
