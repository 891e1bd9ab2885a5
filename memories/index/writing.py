"""Adds records to the index: their terms at once, their vectors in a job."""

from collections.abc import Iterator, Sequence
from datetime import UTC
from uuid import UUID

from django.db import connection

from accounts.models import Member, Space
from jobs import pace, queue
from memories.index.chunking import chunks, trimmed
from memories.index.embedding import embed_backlog
from memories.index.labels import label_of
from memories.index.postings import postings
from memories.index.readings import Reading, read
from memories.language.blanks import blanked
from memories.language.secrets import mask
from memories.models import Backlog, Edge, Record, Source, StoredReading

_ADD_POSTINGS = """
INSERT INTO memories_posting (space_id, record_id, term, strength)
SELECT %s, * FROM unnest(%s::uuid[], %s::text[], %s::float[])
"""


def add_utterances(space: Space, sources: Sequence[Source], member_id: UUID | None) -> None:
    records = Record.objects.bulk_create([record for source in sources for record in _utterances(source)])
    Edge.objects.bulk_create(
        Edge(kind=Edge.Kind.MADE_FROM, child_id=record.id, child_space_id=space.id, parent_id=record.source.id)
        for record in records
        if record.source
    )
    add_records(space, records, member_id)


def add_records(space: Space, records: Sequence[Record], member_id: UUID | None) -> None:
    """Index records that were just saved, in the same transaction."""
    # A summary is one conversation's working memory, and is never recalled in another.
    records = [record for record in records if record.kind != Record.Kind.SUMMARY]
    if not records:
        return
    add_terms(space, records)
    Backlog.objects.bulk_create(Backlog(space=space, record=record, said_at=record.said_at) for record in records)
    queue.enqueue(embed_backlog, space, space.id, member_id)


def add_terms(space: Space, records: Sequence[Record]) -> None:
    """Their readings and postings."""
    authors = Member.objects.in_bulk({record.author_id for record in records if record.author_id})
    readings = {record: read(label_of(record), record.text) for record in pace.giving_way(records)}
    StoredReading.objects.bulk_create(
        StoredReading(space=space, record=record, packed=reading.packed()) for record, reading in readings.items()
    )
    rows = [
        (record.id, *posting)
        for record, reading in pace.giving_way(readings.items())
        for posting in _postings(record, reading, authors.get(record.author_id)).items()
    ]
    with connection.cursor() as cursor:
        cursor.execute(_ADD_POSTINGS, [space.id, *map(list, zip(*rows, strict=True))])


def _utterances(source: Source) -> Iterator[Record]:
    text = blanked(mask(source.text), source.withheld)
    for start, end in pace.giving_way(list(chunks(text))):
        skipped, words = trimmed(text[start:end])
        if not words:
            continue
        yield Record(
            space_id=source.space_id,
            kind=Record.Kind.UTTERANCE,
            origin=Record.Origin.VERBATIM,
            text=words,
            source=source,
            start=start + skipped,
            said_at=source.said_at,
            author_id=source.author_id,
            role=source.role,
            speaker=source.speaker,
            client=source.client,
            conversation_id=source.conversation_id,
        )


def _postings(record: Record, reading: Reading, author: Member | None) -> dict[str, float]:
    speaker = record.speaker or (author.name if author else "")
    return postings(
        reading.terms,
        f"{label_of(record)}\n{record.text}",
        speaker if record.role == Source.Role.USER else "",
        record.said_at.astimezone(author.zone if author else UTC),
    )
