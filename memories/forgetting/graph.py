"""Takes rows out of the derivation graph, and leaves it whole enough for the next deletion to follow."""

from collections import defaultdict
from collections.abc import Collection
from uuid import UUID

from django.db.models import Q

from memories.forgetting.trace import SEEN, SUPPORT
from memories.models import Edge

Parents = dict[UUID, set[UUID]]


def parents_of(record_ids: Collection[UUID]) -> Parents:
    parents: Parents = defaultdict(set)
    support = Edge.objects.filter(kind__in=SUPPORT, child_id__in=record_ids)
    for child_id, parent_id in support.values_list("child_id", "parent_id"):
        parents[child_id].add(parent_id)
    return parents


def unlink(gone: set[UUID], parents: Parents) -> None:
    """A reply that saw a record, or a fact that borrowed from it, is linked to what is left behind that record."""

    def behind(row_id: UUID) -> set[UUID]:
        return parents[row_id].union(*(parents[each] for each in parents[row_id] & gone)) - gone

    kinds = dict.fromkeys(SEEN, Edge.Kind.PRIMED) | {Edge.Kind.BORROWS: Edge.Kind.BORROWS}
    trails = [
        Edge(kind=kinds[Edge.Kind(edge.kind)], child_id=edge.child_id, child_space_id=edge.child_space_id, parent_id=to)
        for edge in Edge.objects.filter(kind__in=kinds, parent_id__in=gone).exclude(child_id__in=gone)
        for to in behind(edge.parent_id)
    ]
    Edge.objects.filter(Q(child_id__in=gone) | Q(parent_id__in=gone)).delete()
    Edge.objects.bulk_create(trails, ignore_conflicts=True)
