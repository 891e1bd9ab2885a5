"""Takes some words out of a source, and leaves the rest of it in memory."""

from collections import defaultdict
from collections.abc import Collection
from copy import copy
from uuid import UUID, uuid5

from django.db.models import Case, When

from accounts import journal
from accounts.models import Space
from memories import index
from memories.forgetting.values import Cut, Fallout
from memories.language.blanks import blanked, merged
from memories.models import Edge, Record, Source

JOURNAL_ACTION = "memory.cut"


def rest_of(record: Record, cut: Cut) -> Record | None:
    """A new record, since a record's words never change. A restore makes it again under the same id."""
    rest = copy(record)
    rest.id = uuid5(record.id, str(cut.spans))
    start, rest.text = index.trimmed(blanked(record.text, cut.spans, record.start))
    rest.start += start
    return rest if rest.text and record.status == Record.Status.ACTIVE else None


def apply(fallout: Fallout) -> None:
    """Before the records go, so that what rests on an utterance can pass to what is left of it."""
    if not fallout.cuts:
        return
    changed = [copy(cut.source) for cut in fallout.cuts.values()]
    for source, cut in zip(changed, fallout.cuts.values(), strict=True):
        if cut.only_withholds:
            source.withheld = merged([*map(tuple, source.withheld), *cut.spans])
        else:
            source.text = cut.rest
    Source.objects.bulk_update(changed, ["text", "withheld"], batch_size=200)
    said = (each for each in fallout.records.values() if each.source_id in fallout.cuts)
    rests = {each.id: rest for each in said if each.source_id and (rest := rest_of(each, fallout.cuts[each.source_id]))}
    _store(rests.values())
    _pass_edges({old_id: rest.id for old_id, rest in rests.items()}, gone=fallout.records.keys())
    cuts = [[key, cut.spans, cut.only_withholds, len(cut.source.text)] for key, cut in fallout.cuts.items()]
    journal.note(JOURNAL_ACTION, cuts=cuts)


def from_journal(noted: list[list]) -> list[Cut]:
    """Of the sources in force. A title may have been another one then."""
    sources = Source.objects.exclude(text="").in_bulk([source_id for source_id, *_ in noted])
    return [
        Cut(source, list(map(tuple, spans)), only_withholds)
        for source_id, spans, only_withholds, length in noted
        if (source := sources.get(UUID(source_id))) and (source.kind != Source.Kind.TITLE or len(source.text) == length)
    ]


def _store(rests: Collection[Record]) -> None:
    Record.objects.bulk_create(rests)
    Edge.objects.bulk_create(
        Edge(
            kind=Edge.Kind.MADE_FROM,
            child_id=rest.id,
            child_space_id=rest.space_id,
            parent_id=rest.source_id,
            start=rest.start,
            end=rest.start + len(rest.text),
        )
        for rest in rests
        if rest.source_id
    )
    by_space = defaultdict(list)
    for rest in rests:
        by_space[rest.space_id].append(rest)
    for space in Space.objects.filter(id__in=by_space):
        index.add_records(space, by_space[space.id], space.member_id)


def _pass_edges(successors: dict[UUID, UUID], gone: Collection[UUID]) -> None:
    if successors:
        to = Case(*(When(parent_id=old, then=new) for old, new in successors.items()))
        edges = Edge.objects.filter(parent_id__in=successors).exclude(child_id__in=gone)
        edges.update(parent_id=to, start=None, end=None)
