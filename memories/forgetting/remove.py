"""Removes what a trace found, in a fixed number of queries. Postings, vectors and chat's rows go by cascade."""

from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from memories import learning, tombstones
from memories.forgetting.trace import Fallout
from memories.models import Edge, Record, Source


def remove(fallout: Fallout) -> None:
    _leave_tombstones(fallout)
    _mend_versions(fallout.records)
    survivors = _sources_left_without_episode(fallout)
    gone = [*fallout.deleted, *fallout.records]
    Edge.objects.filter(Q(child_id__in=gone) | Q(parent_id__in=gone)).delete()
    Record.objects.filter(id__in=fallout.records).delete()
    Source.objects.filter(id__in=fallout.deleted).delete()
    Source.objects.filter(id__in=fallout.withdrawn, state=Source.State.LIVE).update(state=Source.State.WITHDRAWN)
    _note_echoes(fallout)
    learning.form_again(survivors)


def _leave_tombstones(fallout: Fallout) -> None:
    # An utterance is known by its source, and an episode may be formed again from what is left.
    facts = [record for record in fallout.records.values() if record.kind == Record.Kind.FACT]
    made = [record for record in fallout.records.values() if record.kind != Record.Kind.UTTERANCE]
    tombstones.leave(
        [
            *map(tombstones.of_deleted, [*fallout.deleted, *(record.id for record in made)]),
            *map(tombstones.of_withdrawn, fallout.withdrawn),
            *(source.fingerprint for source in fallout.sources.values()),
            *(tombstones.of_fact(fact.space_id, fact.text) for fact in facts),
        ]
    )


def _mend_versions(gone: dict[UUID, Record]) -> None:
    """A fact that a removed one had superseded passes to the next surviving version, or comes back for review."""
    left = Record.objects.filter(space_id__in={each.space_id for each in gone.values()}, kind=Record.Kind.FACT)
    left = left.exclude(id__in=gone)
    earlier = list(left.filter(superseded_by__in=gone))
    for fact in earlier:
        passed = set()
        while fact.superseded_by in gone and fact.superseded_by not in passed:
            passed.add(fact.superseded_by)
            fact.superseded_by = gone[fact.superseded_by].superseded_by
        if fact.superseded_by is None and fact.status == Record.Status.SUPERSEDED:
            fact.status, fact.review = Record.Status.QUARANTINED, Record.Review.REVIVED
            fact.holds_until, fact.status_changed_at = None, timezone.now()
    Record.objects.bulk_update(earlier, ["superseded_by", "status", "review", "holds_until", "status_changed_at"])
    left.filter(conflicts_with__in=gone, status=Record.Status.ACTIVE).update(conflicts_with=None, review="")
    left.filter(conflicts_with__in=gone).update(conflicts_with=None)


def _sources_left_without_episode(fallout: Fallout) -> set[UUID]:
    """An episode that lost a source is formed again from the rest. One that was itself forgotten is not."""
    episodes = [each.id for each in fallout.records.values() if each.kind == Record.Kind.EPISODE]
    pairs = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id__in=episodes).values_list("child_id", "parent_id")
    tombstones.leave(tombstones.of_episode(parent) for child, parent in pairs if child in fallout.forgotten)
    lost = fallout.sources
    return {parent for child, parent in pairs if child not in fallout.forgotten and parent not in lost}


def _note_echoes(fallout: Fallout) -> None:
    withdrawn_echoes = [source for source in fallout.withdrawn.values() if source.id in fallout.echoes]
    edges = [
        Edge(kind=Edge.Kind.ECHO_OF, child_id=source.id, child_space_id=source.space_id, parent_id=author)
        for source in withdrawn_echoes
        for author in fallout.authors
    ]
    Edge.objects.bulk_create(edges, ignore_conflicts=True)
