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
    """A reply that saw a record is linked to what is left behind that, so a later deletion still finds it."""

    def behind(row_id: UUID) -> set[UUID]:
        return parents[row_id].union(*(parents[each] for each in parents[row_id] & gone)) - gone

    seen = Edge.objects.filter(kind__in=SEEN, parent_id__in=gone).exclude(child_id__in=gone)
    trails = {(edge.child_id, edge.child_space_id, each) for edge in seen for each in behind(edge.parent_id)}
    Edge.objects.filter(Q(child_id__in=gone) | Q(parent_id__in=gone)).delete()
    primed = [
        Edge(kind=Edge.Kind.PRIMED, child_id=reply, child_space_id=space, parent_id=to) for reply, space, to in trails
    ]
    Edge.objects.bulk_create(primed, ignore_conflicts=True)
