"""Finds the words behind some facts, and where their member has said or stored the same thing again."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from uuid import UUID

from django.db.models import Q, QuerySet

from memories.forgetting import marks
from memories.forgetting.statements import Statement
from memories.language import commands
from memories.language.blanks import overlaps
from memories.language.script import Span, sentences
from memories.models import Edge, Record, Source

FULL_WIDTH = ord("０") - ord("0")

Stretches = dict[Source, list[Span]]
# A statement, and the record that it is, or is a part of.
Held = tuple[Statement, Record]


def records() -> QuerySet[Record]:
    return Record.objects.select_related("author", "space")


def twins(held: Sequence[Held], among: QuerySet[Record]) -> list[Record]:
    """Other facts that say the same. One from the same message need only give it away."""
    search = _Search(held)
    candidates = list(search.within(among.filter(kind=Record.Kind.FACT, editor_id=None)))
    edges = Edge.objects.filter(
        kind=Edge.Kind.MADE_FROM, child_id__in=[each.id for each in [*candidates, *(record for _, record in held)]]
    )
    messages = defaultdict(set)
    for child_id, parent_id in edges.values_list("child_id", "parent_id"):
        messages[child_id].add(parent_id)

    def is_twin(fact: Record) -> bool:
        other = Statement.of_fact(fact)
        for statement, record in search.bearing_on(fact):
            is_sibling = messages[fact.id] & messages[record.id] and fact.subject == record.subject
            is_same = statement.is_twin_of(other) or (is_sibling and statement.is_said_again_in(fact.text))
            if is_same and (statement.codes & other.codes or _may_be_one(fact, record)):
                return True
        return False

    return list(filter(is_twin, candidates))


def narratives(held: Sequence[Held]) -> list[Record]:
    """Episodes and summaries with one of the codes. Their messages may have expired."""
    search = _Search([pair for pair in held if pair[0].codes])
    told = search.within(records().filter(kind__in=[Record.Kind.EPISODE, Record.Kind.SUMMARY]))
    return [each for each in told if any(s.codes & marks.found_in(each.text) for s, _ in search.bearing_on(each))]


def quoted(facts: Sequence[Record], gone: Collection[UUID]) -> Stretches:
    """The words that the facts were learnt from, less those of facts that stay."""
    by_id = {fact.id: fact for fact in facts}
    edges = list(Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id__in=by_id))
    sources = Source.objects.exclude(text="").in_bulk([edge.parent_id for edge in edges])
    staying = _quotes_in(sources, gone)
    found: Stretches = defaultdict(list)
    for edge in (each for each in edges if each.parent_id in sources):
        source = sources[edge.parent_id]
        quote = span_of(edge, source)
        others = [statement for span, statement in staying[source.id] if overlaps(span, quote)]
        spans = Statement.of_fact(by_id[edge.child_id]).stretches_in(source.text, quote, others)
        found[source] += [(0, quote[1])] if spans == [commands.to_remember(source.text)] else spans
    return found


def said_again(held: Sequence[Held], gone: Collection[UUID], among: QuerySet[Source]) -> Stretches:
    """Where a message or a title has a code, or says the same. Words that gave a fact which stays are that fact's."""
    search = _Search(held)
    sources = search.within(among.filter(kind__in=[Source.Kind.MESSAGE, Source.Kind.TITLE])).select_related("space")
    by_id = {source.id: source for source in sources}
    staying = _quotes_in(by_id, gone)
    found: Stretches = defaultdict(list)
    for source in by_id.values():
        for spans, sought in _repeats_in(source, search):
            needed = [span for span, statement in staying[source.id] if statement.words & sought]
            if spans := [span for span in spans if not any(overlaps(span, each) for each in needed)]:
                found[source] += spans
    return found


def repeats_of(fact: Record, among: QuerySet[Record], said: QuerySet[Source]) -> tuple[list[Record], Stretches]:
    held = [(Statement.of_fact(fact), fact)]
    found = twins(held, among.select_related("author", "space"))
    return found, said_again(held, [fact.id, *(each.id for each in found)], said)


def facts_within(source: Source, span: Span) -> list[Record]:
    """Those that were learnt from this stretch."""
    edges = {each.child_id: each for each in Edge.objects.filter(kind=Edge.Kind.MADE_FROM, parent_id=source.id)}

    def lies_within(fact: Record) -> bool:
        quote = span_of(edges[fact.id], source)
        places = marks.where(source.text, marks.of_record(fact), quote) or [quote]
        return 2 * sum(overlaps(place, span) for place in places) > len(places)

    return list(filter(lies_within, records().filter(id__in=edges, kind=Record.Kind.FACT)))


def span_of(edge: Edge, source: Source) -> Span:
    return (0, len(source.text)) if edge.start is None or edge.end is None else (edge.start, edge.end)


class _Search:
    """The database finds the rows that have a telling word of a statement, and these are then read."""

    def __init__(self, held: Sequence[Held]) -> None:
        self.by_word: dict[str, list[Held]] = defaultdict(list)
        spellings = set()
        for statement, record in held:
            for word in statement.codes or sorted(statement.core, key=lambda word: (len(word), word))[-2:]:
                self.by_word[word].append((statement, record))
                spellings |= set(_spellings(word, statement.text))
        self.pattern = "|".join(spellings)
        self.records = [record for _, record in held]

    def within(self, rows: QuerySet) -> QuerySet:
        """From a private memory, all that is its member's own. From a shared one, its author's words there."""
        if not self.pattern:
            return rows.none()
        own = Q(pk__in=[])
        for member_id, space_id, author_id in {(r.space.member_id, r.space_id, r.author_id) for r in self.records}:
            private = Q(space__member=member_id) | Q(space__member=None, author=member_id)
            own |= private if member_id else Q(space=space_id, author=author_id)
        return rows.filter(own, text__iregex=self.pattern).exclude(id__in=[record.id for record in self.records])

    def bearing_on(self, row: Source | Record, span: Span | None = None) -> Iterator[Held]:
        text = row.text[slice(*span)] if span else row.text
        for word in marks.found_in(text) & self.by_word.keys() if re.search(self.pattern, text, re.I) else ():
            yield from (pair for pair in self.by_word[word] if _is_own(row, pair[1]))


def _spellings(word: str, text: str) -> Iterator[str]:
    """Patterns that PostgreSQL and Python read alike."""
    if not word.isascii():
        # A mark is in simplified characters, and its text may not be.
        yield from map(re.escape, [word, *(text[slice(*span)] for span in marks.where(text, [word], (0, len(text))))])
    elif word.isalpha():
        # A stem may end otherwise than its words.
        yield f"(?<![a-z]){word[:-1] if len(word) > 3 else word + '(?![a-df-hj-rt-z])'}"
    else:
        yield "(?<![0-9])" + "[ ,.-]?".join(f"[{each}{chr(ord(each) + FULL_WIDTH)}]" for each in word[:20])


def _is_own(row: Source | Record, record: Record) -> bool:
    if owner_id := record.space.member_id:
        return (row.space.member_id or row.author_id) == owner_id
    return (row.space_id, row.author_id) == (record.space_id, record.author_id)


def _may_be_one(row: Source | Record, record: Record) -> bool:
    """The same words are another matter in another project, from another speaker, or of another day."""
    is_same_day = not isinstance(row, Record) or (row.due_at, row.starts_at) == (record.due_at, record.starts_at)
    is_same_time = (record.lasting and record.category != Record.Category.LIST) or row.said_at == record.said_at
    return (
        (row.space.project_id, row.speaker) == (record.space.project_id, record.speaker)
        and is_same_day
        and is_same_time
    )


def _repeats_in(source: Source, search: _Search) -> Iterator[tuple[list[Span], set[str]]]:
    for sentence in sentences(source.text):
        for statement, record in search.bearing_on(source, sentence):
            if statement.codes:
                yield marks.where(source.text, statement.codes, sentence), statement.codes
            elif _may_be_one(source, record) and statement.is_said_again_in(source.text[slice(*sentence)]):
                yield statement.stretches_in(source.text, sentence, ()), statement.marks


def _quotes_in(sources: dict[UUID, Source], gone: Collection[UUID]) -> dict[UUID, list[tuple[Span, Statement]]]:
    """Of the facts that stay."""
    edges = list(Edge.objects.filter(kind=Edge.Kind.MADE_FROM, parent_id__in=sources).exclude(child_id__in=gone))
    facts = records().filter(kind=Record.Kind.FACT).exclude(origin__in=[Record.Origin.STARTER, Record.Origin.VERBATIM])
    by_id, quotes = facts.in_bulk([edge.child_id for edge in edges]), defaultdict(list)
    for edge in (each for each in edges if each.child_id in by_id):
        quotes[edge.parent_id].append((span_of(edge, sources[edge.parent_id]), Statement.of_fact(by_id[edge.child_id])))
    return quotes
