"""A memory's story: the words that it came from, its versions, and the replies that used it. It needs a scope."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Case, QuerySet, When

from memories.language.secrets import mask
from memories.ledger.history import history_of
from memories.models import Edge, Record, Source

CONTEXT_CHARACTERS = 120
LONGEST_QUOTE = 400


@dataclass(frozen=True)
class Quote:
    source: Source
    before: str
    words: str
    after: str


def sources_of(record: Record) -> QuerySet[Source]:
    """Oldest first."""
    return Source.objects.filter(id__in=_support(record).values("parent_id")).order_by("said_at", "position")


def quotes_of(record: Record, most: int) -> list[Quote]:
    sources = list(sources_of(record).select_related("author")[:most])
    spans = {
        edge.parent_id: (edge.start, edge.end)
        for edge in _support(record).filter(parent_id__in=[s.id for s in sources])
    }
    if record.source_id:
        spans[record.source_id] = (record.start, record.start + len(record.text))
    return [_quote(source, *spans[source.id]) for source in sources]


def words_of(records: Sequence[Record]) -> dict[UUID, Quote]:
    """The first words behind each, where they can be shown."""
    edges = list(Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id__in=[each.id for each in records]))
    said = Source.objects.filter(kind=Source.Kind.MESSAGE, state=Source.State.LIVE)
    sources = said.in_bulk([edge.parent_id for edge in edges])
    shown = sorted((e for e in edges if e.parent_id in sources), key=lambda edge: sources[edge.parent_id].said_at)
    return {edge.child_id: _quote(sources[edge.parent_id], edge.start, edge.end) for edge in shown[::-1]}


def versions_of(record: Record) -> QuerySet[Record]:
    """The current one, then the others from the newest."""
    current_first = Case(When(status=Record.Status.ACTIVE, then=0), default=1)
    return history_of(record.id).order_by(current_first, "-said_at", "-created_at")


def original_of(copy: Record) -> tuple[bool, Record | None]:
    """Whether it was shared from a private memory, and that memory, for the member who may see it."""
    edges = Edge.objects.filter(kind=Edge.Kind.COPY_OF, child_id__in=versions_of(copy).values("id"))
    return edges.exists(), Record.objects.filter(id__in=edges.values("parent_id")).order_by("created_at").last()


def replies_that_used(record: Record) -> QuerySet[Source]:
    """Newest first. Other members' replies are theirs, and are not even counted."""
    edges = Edge.objects.filter(kind__in=[Edge.Kind.SHOWN, Edge.Kind.PRIMED], parent_id=record.id)
    return Source.objects.filter(id__in=edges.values("child_id")).order_by("-said_at")


def _support(record: Record) -> QuerySet[Edge]:
    return Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id=record.id)


def _quote(source: Source, start: int | None, end: int | None) -> Quote:
    """A withdrawn message gives no words, since something in it was forgotten."""
    if source.state != Source.State.LIVE:
        return Quote(source, "", "", "")
    if start is None or end is None:
        start, end = 0, min(len(source.text), LONGEST_QUOTE)
    first, last = max(start - CONTEXT_CHARACTERS, 0), end + CONTEXT_CHARACTERS
    text = mask(source.text[first:last])
    before, after = "…" * (first > 0) + text[: start - first], text[end - first :] + "…" * (last < len(source.text))
    return Quote(source, before, text[start - first : end - first], after)
