"""Turns hits into lines of evidence, along edges: to a message's facts, a fact's versions, an episode's words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from django.db.models import Q, QuerySet

from memories.language.script import Span
from memories.language.specifics import unsupported
from memories.language.words import share_found
from memories.models import Edge, Record
from memories.recall import exchanges
from memories.recall.aim import defined_by
from memories.recall.ranking import Hit
from memories.recall.retellings import outdated_in

EPISODES_WITH_WORDS = 2
LINES_WITH_HISTORY = 2
# The best lines come with their short answers or their questions.
LINES_WITH_PARTNERS = 2
# A clause of which facts quote this much says no more than they do.
QUOTED_SHARE = 0.6
WORDS_AN_EPISODE = 2
SAID_EARLIER = "said earlier, and may have changed since"
Kind, Status = Record.Kind, Record.Status


@dataclass(frozen=True)
class Line:
    record: Record
    focus: Span | None = None
    # The fact that a message's matching clause gave.
    fact: Record | None = None
    is_earlier: bool = False
    shown: bool = True
    # The current facts that the message gave, each with its stretch.
    facts: Sequence[tuple[Span, Record]] = ()
    # The message that this fact is shown in place of.
    stands_for: UUID | None = None
    # How it bears on the line before it.
    link: str = ""
    # The rest of the message holds something that was retracted, or is shown as its facts.
    focus_only: bool = False
    # Other stretches of its text, whose values no longer hold or whose facts are shown. They are left out.
    outdated: Sequence[Span] = ()
    # What the model must know of a value that another contradicts, until the member says which holds.
    dispute: str = ""
    # Its place on the agenda, on the asker's clocks.
    when: str = ""

    def words_in(self, start: int, end: int) -> str:
        """That stretch of its text, with a gap for each part that is left out."""
        text, pieces = self.record.text, list[str]()
        for first, last in sorted(self.outdated):
            if first < end and last > start:
                pieces += [text[start : max(start, first)]] * (first > start or not pieces)
                start = min(last, end)
        return "…".join([*pieces, text[start:end]]).strip()


def lines_of(
    hits: Sequence[Hit], ranked: Sequence[Hit], asked: Mapping[str, float], *, with_earlier: bool
) -> list[Line]:
    """`ranked` is every candidate, among which an episode's best words are looked for."""
    asks_earlier = bool(asked["earlier"])
    records = _records().in_bulk([hit.entry.id for hit in hits])
    found = [Line(records[hit.entry.id], hit.focus, shown=hit.shown) for hit in hits if hit.entry.id in records]
    lines = list(_fact_or_words(with_facts(list(_with_partners(_with_words(found, ranked))))))
    retold = outdated_in([line.record for line in lines])
    lines = [replace(line, outdated=retold.get(line.record.id, line.outdated)) for line in lines]
    versions = _versions([line.fact or line.record for line in lines if line.fact or _has_versions(line.record)])
    endings = _endings([each for each in versions.values() if each.status == Status.SUPERSEDED])
    lines = [
        # A value that no longer holds misleads a small model, so it is given only where it is near the point.
        replace(each, shown=line.shown and (not each.is_earlier or asks_earlier or place < LINES_WITH_HISTORY))
        for place, line in enumerate(lines)
        for each in _with_history(line, versions, endings, asks_earlier)
    ]
    lines = _with_every_version(lines) if asked["history"] else lines
    return [line for line in with_disputes(lines) if with_earlier or not line.is_earlier]


def with_facts(lines: Sequence[Line]) -> list[Line]:
    """Each message with the fact that it gave, or left out if that was retracted."""
    said = {line.record.id: line.record.source_id for line in lines if line.record.kind == Kind.UTTERANCE}
    edges = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, parent_id__in=said.values()).exclude(child_id__in=said)
    if not edges:
        return list(lines)
    ended = Q(status=Status.EXPIRED, expires_at__isnull=False)
    # The starter model's guesses are too many, and too poor, to hold back the words that they quote.
    undecided = Q(status=Status.QUARANTINED) & ~Q(origin__in=[Record.Origin.STARTER, Record.Origin.VERBATIM])
    telling = _records().filter(Q(status__in=[Status.ACTIVE, Status.SUPERSEDED, Status.RETRACTED]) | ended | undecided)
    facts = telling.filter(kind=Kind.FACT).in_bulk([edge.child_id for edge in edges])
    given: dict[UUID | None, list[tuple[Edge, Record]]] = defaultdict(list)
    for edge in edges:
        if edge.child_id in facts:
            given[edge.parent_id].append((edge, facts[edge.child_id]))
    return [each for line in lines for each in _with_fact(line, given[line.record.source_id])]


def _with_fact(line: Line, given: Sequence[tuple[Edge, Record]]) -> Iterator[Line]:
    """An outdated value is shown as its fact, so that the words around it are not marked as past with it."""
    record = line.record
    spans = [(_span(edge, record), fact) for edge, fact in given]
    here = [fact for span, fact in spans if _overlaps(span, line.focus or (0, len(record.text)))]
    if any(fact.status == Status.RETRACTED for fact in here):
        return
    fact = min(here, key=lambda fact: fact.status != Status.ACTIVE, default=None)
    if fact and fact.status != Status.ACTIVE:
        yield from [Line(fact, shown=line.shown, stands_for=record.id)] if fact.status != Status.QUARANTINED else []
        fact = None
    tainted = any(each.status == Status.RETRACTED for _, each in given)
    past = [span for span, other in spans if other is not fact and (other.status != Status.ACTIVE or other.is_settled)]
    current = [(span, other) for span, other in spans if other.status == Status.ACTIVE and span not in past]
    # A short statement shares its clause with the next, which may be what was asked for.
    start, end = line.focus or (0, 0)
    is_spent = not fact and 2 * sum(max(0, min(end, last) - max(start, first)) for first, last in past) > end - start
    only, shown = line.focus_only or tainted, line.shown and not is_spent
    yield replace(line, fact=fact, focus_only=only, outdated=past, facts=current, shown=shown)


def _fact_or_words(lines: Sequence[Line]) -> Iterator[Line]:
    """Never both. A fact is shorter, and has its names and dates worked out, so it takes the place of its words."""
    places = {line.record.id: place for place, line in reversed(list(enumerate(lines)))}
    shown = {line.record.id for line in lines if line.shown}
    for line in lines:
        start, end = line.focus or (0, len(line.record.text))
        # An event that is told again is another occasion, though it may have joined the same fact.
        own = [(span, fact) for span, fact in line.facts if is_a_state(fact) or fact.said_at == line.record.said_at]
        here = [(span, fact) for span, fact in own if _overlaps(span, (start, end))]
        quoted = {at for (first, last), _ in here for at in range(max(start, first), min(end, last))}
        ranked = sorted((fact for _, fact in here if fact.id in places), key=lambda fact: places[fact.id])
        if ranked and len(quoted) >= QUOTED_SHARE * (end - start):
            shown |= {ranked[0].id} if line.shown else set()
            yield Line(ranked[0], shown=line.shown, stands_for=line.record.id, link=line.link)
        elif line.shown and any(fact.id in shown for _, fact in here) and _says_little_else(line, own):
            yield replace(line, shown=False)
        elif line.shown and (told := [span for span, fact in own if fact.id in shown]):
            yield replace(line, outdated=[*line.outdated, *told], focus_only=True)
        else:
            yield line


def _says_little_else(line: Line, facts: Sequence[tuple[Span, Record]]) -> bool:
    """Whether its clause has no name or number, and few words, that its facts lack."""
    clause, known = line.record.text[slice(*line.focus or (None,))], " ".join(fact.text for _, fact in facts)
    return not unsupported(clause, known) and share_found(clause, known) >= 0.5


def is_a_state(record: Record) -> bool:
    """As against something that happened, which can happen twice."""
    if record.kind == Kind.FACT:
        return record.lasting and record.category != Record.Category.EVENT
    return record.kind != Kind.UTTERANCE or record.role != "user" or bool(defined_by(record.text))


def _with_partners(lines: Iterable[Line]) -> Iterator[Line]:
    for place, line in enumerate(lines):
        others = exchanges.partners(line.record) if place < LINES_WITH_PARTNERS or line.shown else []
        # A bare question is of use only with its answer.
        shown = line.shown or (not place and bool(others))
        yield replace(line, shown=shown)
        for record, is_answer in others if shown else ():
            yield Line(record, link="in answer to the line above" if is_answer else "what the line above answers")


def _endings(past: Sequence[Record]) -> dict[UUID, Line]:
    """By fact, the words that ended it with nothing in its place: "we sold the car"."""
    if not (ended := [fact.id for fact in past if not fact.superseded_by]):
        return {}
    edges = list(Edge.objects.filter(kind=Edge.Kind.CHANGED_BY, child_id__in=ended))
    said = _records().filter(kind=Kind.UTTERANCE, status=Status.ACTIVE, source_id__in=[e.parent_id for e in edges])
    return {
        edge.child_id: line
        for record in said
        for edge in edges
        if edge.parent_id == record.source_id and _overlaps(span := _span(edge, record), (0, len(record.text)))
        for line in with_facts([Line(record, (max(span[0], 0), min(span[1], len(record.text))))])
        if line.record == record
    }


def _records() -> QuerySet[Record]:
    return Record.objects.select_related("author")


def _has_versions(record: Record) -> bool:
    return record.kind == Kind.FACT or record.status == Status.SUPERSEDED


def _span(edge: Edge, record: Record) -> Span:
    if edge.start is None or edge.end is None:
        return 0, len(record.text)
    return edge.start - record.start, edge.end - record.start


def _overlaps(one: Span, other: Span) -> bool:
    return min(one[1], other[1]) - max(one[0], other[0]) > min(one[1] - one[0], other[1] - other[0]) / 3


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
            for number, each in enumerate(best[:WORDS_AN_EPISODE]):
                yield Line(each, places.get(each.id, (0, None))[1], shown=line is lines[0] and not number)


def _versions(records: Sequence[Record]) -> dict[UUID, Record]:
    """They, all that came after them, and what came just before. The newest first."""
    found = {record.id: record for record in records}
    while later := {each.superseded_by for each in found.values() if each.superseded_by} - found.keys():
        if not (more := _records().in_bulk(later)):
            break
        found |= more
    found |= _records().filter(superseded_by__in=found, status=Status.SUPERSEDED).in_bulk() if found else {}
    return dict(sorted(found.items(), key=lambda item: (item[1].said_at, item[1].created_at), reverse=True))


def _with_history(
    line: Line, versions: dict[UUID, Record], endings: dict[UUID, Line], asks_earlier: bool
) -> list[Line]:
    """The current value, then the earlier one. What a person corrected was a mistake, and is not shown as history."""
    version = line.record if line.record.status == Status.SUPERSEDED else line.fact or line.record
    last, passed = version, set[UUID]()
    while last.status != Status.ACTIVE and last.superseded_by and last.superseded_by in versions.keys() - passed:
        passed.add(last.id)
        last = versions[last.superseded_by]
    current = last if last.status == Status.ACTIVE else None
    if version.status != Status.ACTIVE:
        is_mistake = _was_corrected(version, versions)
        earlier = [] if is_mistake else [replace(line, is_earlier=True)]
        now = [Line(current)] if current else [endings[last.id]] if last.id in endings else []
        return earlier + now if asks_earlier else now + earlier
    before = (
        each
        for each in versions.values()
        if (each.superseded_by, each.status) == (version.id, Status.SUPERSEDED) and not _was_corrected(each, versions)
    )
    return [line, *([] if version.is_handwritten else [Line(each, is_earlier=True) for each in before][:1])]


def _with_every_version(lines: Sequence[Line]) -> list[Line]:
    """For "How many times has it moved?": after the best fact, all that it has replaced."""
    place = next((at for at, line in enumerate(lines) if line.shown and line.record.kind == Kind.FACT), None)
    if place is None:
        return list(lines)
    history = {lines[place].record.id: lines[place].record}
    while earlier := _records().filter(superseded_by__in=history, status=Status.SUPERSEDED).exclude(id__in=history):
        history |= {each.id: each for each in earlier}
    past = [Line(each, is_earlier=True) for each in [*history.values()][1:] if not _was_corrected(each, history)]
    return [*lines[: place + 1], *past, *lines[place + 1 :]]


def _was_corrected(version: Record, versions: dict[UUID, Record]) -> bool:
    successor = versions.get(version.superseded_by) if version.superseded_by else None
    return bool(successor and successor.lineage == version.lineage and successor.origin == Record.Origin.PERSON)


def with_disputes(lines: Sequence[Line]) -> Iterator[Line]:
    """Until the member says which of two values holds, both are given, the newer first."""
    facts = {fact.id: fact for line in lines if (fact := line.fact or line.record).kind == Kind.FACT}
    undecided = Q(review=Record.Review.CONFLICT) & (Q(id__in=facts) | Q(conflicts_with__in=facts))
    challengers = list(_records().filter(undecided)) if facts else []
    rivals = _records().filter(status=Status.ACTIVE).in_bulk([each.conflicts_with for each in challengers])
    pairs = [(each, rivals[each.conflicts_with]) for each in challengers if each.conflicts_with in rivals]
    for line in lines:
        values = {each for pair in pairs if (line.fact or line.record) in pair for each in pair}
        for place, value in enumerate(sorted(values, key=lambda each: (each.said_at, each.created_at), reverse=True)):
            dispute = SAID_EARLIER if place else "the latest word on this"
            yield Line(value, dispute=dispute, shown=line.shown, stands_for=line.stands_for or line.record.id)
        if not values:
            yield line
