"""The two ways in which talk retires a fact. Either keeps it, as history."""

from collections.abc import Sequence
from datetime import datetime

from django.utils import timezone

from memories import ledger
from memories.forming.attributes import topic
from memories.forming.values import Fact
from memories.language.words import share_found
from memories.ledger import versions
from memories.models import Edge, Record

Status = Record.Status


def supersede(earlier: Sequence[Fact], record: Record, since: datetime) -> None:
    """The caller saves `record`."""
    ids = [fact.id for fact in earlier]
    replaced = Record.objects.filter(id__in=ids)
    lineages, pins = zip(*replaced.values_list("lineage", "pinned"), strict=True)
    Record.objects.filter(lineage=record.lineage).update(lineage=lineages[0])
    record.lineage, record.pinned = lineages[0], any(pins)
    replaced.filter(holds_until=None).update(holds_until=since)
    versions.supersede(ids, record)
    ledger.flag_copies(ids)


def retract(fact: Fact, denied_at: datetime) -> None:
    """The denial gets no edge: as support, it would keep the fact's words after their own message was deleted."""
    made = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, parent_id__in=fact.source_ids).values("child_id")
    episodes = Record.objects.filter(id__in=made, kind=Record.Kind.EPISODE, status=Status.ACTIVE)
    retelling = [each.id for each in episodes if share_found(topic(fact.attribute, fact.value), each.text) == 1]
    versions.retire([fact.id, *retelling], Status.RETRACTED)
    Record.objects.filter(id=fact.id).update(status_changed_at=denied_at)
    ledger.flag_copies([fact.id])
    earlier = Record.objects.filter(superseded_by=fact.id, status=Status.SUPERSEDED).order_by("-said_at")
    Record.objects.filter(id__in=earlier.values("id")[:1]).update(
        status=Status.ACTIVE, superseded_by=None, holds_until=None, status_changed_at=timezone.now()
    )
