"""The shared copies of a private memory."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import chain
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts import audit, events
from accounts.models import Project, Space
from accounts.scope import in_force
from memories.ledger.history import history_of
from memories.models import Edge, Record

# It waits for its owner to share the new value.
IS_OUTDATED = Q(review=Record.Review.OUTDATED, superseded_by=None)


def shared_versions(record: Record, *, in_any_value: bool = False) -> QuerySet[Record]:
    """All that sharing any version of the record has led to, as far as it lies in the spaces in force."""
    direct = Record.objects.filter(id__in=_edges(record, in_any_value).values("child_id"))
    return Record.objects.filter(lineage__in=direct.values("lineage")).select_related("space__project")


def copies_of(record: Record) -> QuerySet[Record]:
    """Without teammates' corrections. Those are theirs, and what befalls the original does not reach them."""
    own_words = Q(author_id=record.space.member_id, editor_id=None)
    return shared_versions(record).filter(own_words | Q(id__in=_edges(record).values("child_id")))


def current_copies(record: Record) -> QuerySet[Record]:
    return copies_of(record).filter(status=Record.Status.ACTIVE)


def flag_corrections(record: Record) -> None:
    """The original has changed. Whether a teammate's version still holds is for the project to say."""
    theirs = shared_versions(record).exclude(id__in=copies_of(record).values("id"))
    theirs.filter(status=Record.Status.ACTIVE, review="").update(review=Record.Review.OUTDATED)


def not_yet_told(earlier: Mapping[UUID, Collection[UUID]]) -> dict[UUID, list[Project]]:
    """By new value, with the `earlier` ones that it replaced: the projects that were given only those."""
    edges = Edge.objects.filter(kind=Edge.Kind.COPY_OF, parent_id__in=[*earlier, *chain(*earlier.values())])
    told = defaultdict(set)
    for record_id, space_id in edges.values_list("parent_id", "child_space_id"):
        told[record_id].add(space_id)
    # A project that the member has left is not in force.
    spaces = Space.objects.filter(id__in=set(chain(*told.values())) & in_force().space_ids).select_related("project")
    return {
        new: [each.project for each in spaces if each.id not in told[new] and any(each.id in told[o] for o in old)]
        for new, old in earlier.items()
    }


def spaces_with_copies(record: Record) -> set[UUID]:
    return set(_edges(record).values_list("child_space_id", flat=True))


def link(copy: Record, original: Record) -> None:
    edge = Edge(kind=Edge.Kind.COPY_OF, child_id=copy.id, child_space_id=copy.space_id, parent_id=original.id)
    Edge.objects.bulk_create([edge], ignore_conflicts=True)


def flag_copies(record_ids: Collection[UUID], *, outdated: bool = True) -> None:
    """These records no longer hold, and so nor do their copies. Or else they hold again."""
    edges = Edge.objects.filter(kind=Edge.Kind.COPY_OF, parent_id__in=record_ids)
    if space_of := dict(edges.values_list("child_id", "child_space_id")):
        with audit.crossing(space_of.values(), "share", None):
            copies, now = Record.objects.filter(id__in=space_of), timezone.now()
            if outdated:
                changed = {"status": Record.Status.SUPERSEDED, "review": Record.Review.OUTDATED}
                copies.filter(status=Record.Status.ACTIVE).update(**changed, status_changed_at=now)
            else:
                copies.filter(IS_OUTDATED).update(status=Record.Status.ACTIVE, review="", status_changed_at=now)
        for space_id in set(space_of.values()):
            events.memory_changed(space_id)


def _edges(record: Record, in_any_value: bool = False) -> QuerySet[Edge]:
    versions = history_of(record.id) if in_any_value else Record.objects.filter(lineage=record.lineage)
    return Edge.objects.filter(kind=Edge.Kind.COPY_OF, parent_id__in=versions.values("id"))
