"""Links the replies of natmem's own export to what they drew on, once all of that is in."""

from collections.abc import Iterator
from functools import partial

from imports import fingerprints, items
from imports.storing.target import Plan, Target
from imports.tally import Tally
from memories.models import Edge, Record


def plan(item: items.Evidence, target: Target) -> Plan:
    return Plan(Tally(), partial(_store, item, target))


def _store(item: items.Evidence, target: Target) -> None:
    """There is nothing to undo: an edge goes with either of its ends."""
    Edge.objects.bulk_create(_edges(item.sights, target), ignore_conflicts=True, batch_size=1000)


def _edges(sights: list[items.Sight], target: Target) -> Iterator[Edge]:
    sources = target.exported_sources({each for sight in sights for each in (sight.reply, sight.source) if each})
    marks = [sight.record for sight in sights if sight.record]
    alike = Record.objects.filter(
        space__member=target.member,
        kind__in={mark.kind for mark in marks},
        said_at__in={mark.said_at for mark in marks},
    )
    records = {(fingerprints.of_record(each), each.source_id): each.id for each in alike.order_by("-created_at")}
    for sight in sights:
        reply, source = sources.get(sight.reply), sources.get(sight.source) if sight.source else None
        # In the natmem that exported it, a reply has its edges still.
        if reply is None or reply.id == sight.reply:
            continue
        edge = partial(Edge, child_id=reply.id, child_space_id=reply.space_id)
        if sight.record and (record_id := records.get((sight.record, source.id if source else None))):
            yield edge(kind=sight.kind, parent_id=record_id, start=sight.start, end=sight.end)
        elif source:
            yield edge(kind=Edge.Kind.PRIMED, parent_id=source.id)
