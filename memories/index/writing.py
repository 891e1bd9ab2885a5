"""Adds records to the index: their terms at once, their vectors in a job."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from uuid import UUID

from accounts.models import Space
from jobs import queue
from memories.index.terms import terms
from memories.index.vectors import embed_space
from memories.language.secrets import mask
from memories.models import Edge, Posting, Record, Source

CHUNK_CHARACTERS = 400
_CHUNK = re.compile(rf"(?s).{{1,{CHUNK_CHARACTERS}}}(?:\Z|(?<=[.!?。！？\n]))|.{{1,{CHUNK_CHARACTERS}}}")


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
    Posting.objects.bulk_create([posting for record in records for posting in _postings(record)], batch_size=5000)
    if records:
        queue.enqueue(embed_space, space, space.id, member_id)


def _utterances(source: Source) -> Iterator[Record]:
    for chunk in _CHUNK.finditer(mask(source.text)):
        if chunk.group().strip():
            yield Record(
                space_id=source.space_id,
                kind=Record.Kind.UTTERANCE,
                origin=Record.Origin.VERBATIM,
                text=chunk.group(),
                source=source,
                start=chunk.start(),
                said_at=source.said_at,
                author_id=source.author_id,
                role=source.role,
                speaker=source.speaker,
                conversation_id=source.conversation_id,
            )


def _postings(record: Record) -> Iterator[Posting]:
    counts = Counter(terms(record.text))
    for term, count in counts.items():
        yield Posting(space_id=record.space_id, record=record, term=term, count=count, record_length=counts.total())
