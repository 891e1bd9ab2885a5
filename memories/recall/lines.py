"""Turns hits into lines of evidence, along edges: to a message's facts, a fact's versions, an episode's words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q, QuerySet

from memories.language.script import Span
from memories.models import Edge, Record
from memories.recall.ranking import Hit
from memories.recall.retractions import echoes_among

EPISODES_WITH_WORDS = 2
WORDS_AN_EPISODE = 2
Kind, Status = Record.Kind, Record.Status


@dataclass(frozen=True)
class Line:
    record: Record
    focus: Span | None = None
    # The fact that a message's matching clause gave.
    fact: Record | None = None
    is_earlier: bool = False
    # The rest of the message holds something that was retracted.
    focus_only: bool = False


def lines_of(hits: Sequence[Hit], ranked: Sequence[Hit], *, asks_earlier: bool, with_earlier: bool) -> list[Line]:
    """`ranked` is every candidate, among which an episode's best words are looked for."""
    records = _records().in_bulk([hit.entry.id for hit in hits])
    wanted = records.keys() - echoes_among(records.values())
    found = [Line(records[hit.entry.id], hit.focus) for hit in hits if hit.entry.id in wanted]
    lines = with_facts(list(_with_words(found, ranked)))
    versions = _versions(
        {(line.fact or line.record).lineage for line in lines if line.fact or _has_versions(line.record)}
    )
    return [
        each
        for line in lines
        for each in _with_history(line, versions[(line.fact or line.record).lineage], asks_earlier)
        if with_earlier or not each.is_earlier
    ]


def with_facts(lines: Sequence[Line]) -> list[Line]:
    """Each message with the fact that it gave, or left out if that was retracted."""
    said = {line.record.id: line.record.source_id for line in lines if line.record.kind == Kind.UTTERANCE}
    edges = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, parent_id__in=said.values()).exclude(child_id__in=said)
    if not edges:
        return list(lines)
    ended = Q(status=Status.EXPIRED, expires_at__isnull=False)
    telling = _records().filter(Q(status__in=[Status.ACTIVE, Status.SUPERSEDED, Status.RETRACTED]) | ended)
    facts = telling.filter(kind=Kind.FACT).in_bulk([edge.child_id for edge in edges])
    kept = []
    for line in lines:
        record = line.record
        given = [
            (edge, facts[edge.child_id])
            for edge in edges
            if edge.parent_id == record.source_id and edge.child_id in facts
        ]
        here = [fact for edge, fact in given if _overlaps(edge, record, line.focus or (0, len(record.text)))]
        if not any(fact.status == Status.RETRACTED for fact in here):
            fact = min(here, key=lambda fact: fact.status != Status.ACTIVE, default=None)
            tainted = any(fact.status == Status.RETRACTED for _, fact in given)
            kept.append(Line(record, line.focus, fact, focus_only=tainted))
    return kept


def _records() -> QuerySet[Record]:
    return Record.objects.select_related("author")


def _has_versions(record: Record) -> bool:
    return record.kind == Kind.FACT or record.status == Status.SUPERSEDED


def _overlaps(edge: Edge, record: Record, span: Span) -> bool:
    if edge.start is None or edge.end is None:
        return True
    start, end = record.start + span[0], record.start + span[1]
    return min(end, edge.end) - max(start, edge.start) > min(end - start, edge.end - edge.start) / 3


def _with_words(lines: Sequence[Line], ranked: Sequence[Hit]) -> Iterator[Line]:
    """A narrative drops details, so the best episodes are followed by the best of their own messages."""
    episodes = [line.record.id for line in lines if line.record.kind == Kind.EPISODE][:EPISODES_WITH_WORDS]
    places = {hit.entry.id: (place, hit.focus) for place, hit in enumerate(ranked)}
    for line in lines:
        yield line
        if line.record.id in episodes:
            sources = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id=line.record.id).values("parent_id")
            said = _records().filter(kind=Kind.UTTERANCE, status=Status.ACTIVE, role="user", source__in=sources)
            best = sorted(said.order_by("said_at")[:100], key=lambda each: places.get(each.id, (len(ranked),))[0])
            yield from (Line(each, places.get(each.id, (0, None))[1]) for each in best[:WORDS_AN_EPISODE])


def _versions(lineages: set[UUID]) -> dict[UUID, list[Record]]:
    """The newest first."""
    versions: dict[UUID, list[Record]] = defaultdict(list)
    if not lineages:
        return versions
    shown = _records().filter(lineage__in=lineages, status__in=[Status.ACTIVE, Status.SUPERSEDED])
    for record in shown.order_by("-said_at", "-created_at"):
        versions[record.lineage].append(record)
    return versions


def _with_history(line: Line, versions: Sequence[Record], asks_earlier: bool) -> list[Line]:
    """The current value, then the earlier one. What a person corrected was a mistake, and is not shown as history."""
    version = line.record if line.record.status == Status.SUPERSEDED else line.fact or line.record
    current = next((each for each in versions if each.status == Status.ACTIVE), None)
    corrected = current is not None and current.origin == Record.Origin.PERSON and current.conversation_id is None
    if version.status != Status.ACTIVE:
        is_mistake = corrected and current and version is line.record and version.superseded_by == current.id
        earlier = [] if is_mistake else [Line(line.record, line.focus, line.fact, True, line.focus_only)]
        now = [Line(current)] if current else []
        return earlier + now if asks_earlier else now + earlier
    before = next((each for each in versions if each.superseded_by == version.id), None)
    return [line, Line(before, is_earlier=True)] if before and not corrected else [line]
