"""Which version of a memory is current. Nothing here deletes."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from accounts import journal
from memories.language.attributes import topic
from memories.language.words import share_found
from memories.ledger.copies import flag_copies
from memories.models import Edge, Record

Status = Record.Status
# What talk can say of a fact, and a member can be asked about.
CHANGES = (Record.Review.DENIED, Record.Review.ENDED, Record.Review.KEPT, Record.Review.DROPPED)


def supersede(record_ids: Collection[UUID], successor: Record) -> None:
    """They become its earlier values. Each can be forgotten, or made current again, without the other."""
    Record.objects.filter(id__in=record_ids).update(superseded_by=successor.id)
    retire(record_ids, Status.SUPERSEDED)


def absorb(record_ids: Collection[UUID], successor: Record) -> None:
    """They become its earlier wordings, so that forgetting one forgets all."""
    lineages = set(Record.objects.filter(id__in=record_ids).values_list("lineage", flat=True))
    Record.objects.filter(lineage__in=lineages).update(lineage=successor.lineage)
    supersede(record_ids, successor)


def retire(record_ids: Collection[UUID], status: Record.Status) -> None:
    """A record that is no longer current is in conflict with nothing."""
    settled = {"review": "", "conflicts_with": None}
    Record.objects.filter(id__in=record_ids).update(status=status, status_changed_at=timezone.now(), **settled)
    if status == Status.RETRACTED and record_ids:
        journal.note("memory.untrue", records=list(record_ids))
    challengers = Record.objects.filter(review=Record.Review.CONFLICT, conflicts_with__in=record_ids)
    challengers.filter(status=Status.QUARANTINED).update(review=Record.Review.DOUBTFUL, conflicts_with=None)
    challengers.update(**settled)


def revive(records: QuerySet[Record]) -> None:
    """Make current again what talk had retired, and leave its successor as it is."""
    ids = list(records.values_list("id", flat=True))
    revived = Record.objects.filter(id__in=ids)
    if ids:
        journal.note("memory.current", records=ids)
    revived.filter(lasting=True).exclude(category=Record.Category.EVENT).update(holds_until=None)
    revived.update(status=Status.ACTIVE, superseded_by=None, review="", status_changed_at=timezone.now())
    flag_copies(ids, outdated=False)


def apply_change(fact: Record, change: str) -> None:
    """What talk said of a fact: that it was denied or has ended, or that a promise was kept or dropped."""
    flag_copies([fact.id])
    if change == Record.Review.DENIED:
        messages = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id=fact.id).values("parent_id")
        made = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, parent_id__in=messages).values("child_id")
        episodes = Record.objects.filter(id__in=made, kind=Record.Kind.EPISODE, status=Status.ACTIVE)
        told = topic(fact.attribute, fact.value) or fact.text
        retire([fact.id, *(each.id for each in episodes if share_found(told, each.text) == 1)], Status.RETRACTED)
        if not fact.superseded_by:
            earlier = Record.objects.filter(superseded_by=fact.id, status=Status.SUPERSEDED)
            revive(earlier.exclude(lineage=fact.lineage).order_by("-said_at")[:1])
    elif change == Record.Review.ENDED:
        retire([fact.id], Status.SUPERSEDED)
    else:
        Record.objects.filter(id=fact.id).update(promise=change, review="")


def replaced_by(fact_ids: Collection[UUID]) -> QuerySet[Record]:
    retired = Record.objects.filter(kind=Record.Kind.FACT, status__in=[Status.SUPERSEDED, Status.RETRACTED])
    return retired.filter(superseded_by__in=fact_ids)
