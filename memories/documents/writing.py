"""How a document's sections are stored: as one text with an outline, and as passages."""

from collections.abc import Iterator, Sequence
from typing import Any

from accounts import events
from memories import index
from memories.documents.sections import Section
from memories.documents.splitting import passages
from memories.language.secrets import mask
from memories.models import Document, Edge, Record, Source

BETWEEN_SECTIONS = "\n\n"


def text_of(sections: Sequence[Section]) -> str:
    return BETWEEN_SECTIONS.join(section.text for section in sections)


def outline_of(sections: Sequence[Section]) -> list[list[object]]:
    return [[len(section.text), section.heading, section.page] for section in sections]


def sections_of(text: str, outline: list[Any]) -> Iterator[Section]:
    offset = 0
    for length, heading, page in outline:
        yield Section(text[offset : offset + length], heading, page)
        offset += length + len(BETWEEN_SECTIONS)


def extend(document: Document, sections: Sequence[Section]) -> int:
    """At its end, so that the offsets into its text hold. Returns the number of new passages."""
    source = document.source
    before = source.text + BETWEEN_SECTIONS * bool(document.outline)
    source.text, document.outline = before + text_of(sections), document.outline + outline_of(sections)
    source.save(update_fields=["text"])
    document.save(update_fields=["outline"])
    records = Record.objects.bulk_create(_passages(source, document.name, sections, len(before)), batch_size=1000)
    made_from = {"kind": Edge.Kind.MADE_FROM, "child_space_id": source.space_id, "parent_id": source.id}
    Edge.objects.bulk_create(
        (Edge(child_id=each.id, start=each.start, end=each.start + len(each.text), **made_from) for each in records),
        batch_size=1000,
    )
    index.add_records(document.space, records, source.author_id)
    events.memory_changed(source.space_id)
    return len(records)


def _passages(source: Source, name: str, sections: Sequence[Section], offset: int) -> Iterator[Record]:
    for section in sections:
        masked = mask(section.text)
        for start, end in (span for span in passages(masked) if index.trimmed(masked[slice(*span)])[1]):
            yield Record(
                space_id=source.space_id,
                kind=Record.Kind.PASSAGE,
                origin=Record.Origin.VERBATIM,
                text=masked[start:end],
                source=source,
                start=offset + start,
                cue=mask(section.citation(name)),
                said_at=source.said_at,
                author_id=source.author_id,
            )
        offset += len(section.text) + len(BETWEEN_SECTIONS)
