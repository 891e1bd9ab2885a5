"""Finds echoes in the other language, which share no word with what they repeat, by the vectors already stored."""

from collections.abc import Iterator, Mapping, Sequence
from uuid import UUID

import numpy as np

from inference.engines import Vectors
from memories.index import vectors
from memories.index.chunking import clauses
from memories.language.script import Span, is_chinese
from memories.models import Record, Source, VectorTable

# With the default embedder, a restatement scores from 0.7, and talk of something else under 0.45.
LEAST_COSINE = 0.55
LEAST_FOR_A_BYSTANDER = 0.7


def echoes(seen: Sequence[tuple[Source, Sequence[Record]]]) -> Iterator[tuple[Source, list[Span]]]:
    """Of replies and the lost records that each could see: those that say one again, and where."""
    records = {record.id: record for _, each in seen for record in each}
    language = {record.id: is_chinese(record.text) for record in records.values()}
    foreign: dict[UUID, list[UUID]] = {}
    for reply, each in seen:
        in_chinese = is_chinese(reply.text)
        if others := [record.id for record in each if language[record.id] != in_chinese]:
            foreign[reply.id] = others
    if not foreign or not (table := VectorTable.objects.order_by("is_current", "id").last()):
        return
    replies = {reply.id: reply for reply, _ in seen}
    chunks = list(Record.objects.filter(source_id__in=foreign, kind=Record.Kind.UTTERANCE))
    stored = vectors.load(table, {*(chunk.id for chunk in chunks), *(each for ids in foreign.values() for each in ids)})
    for chunk in chunks:
        assert chunk.source_id
        lost = [records[each] for each in foreign[chunk.source_id] if each in stored]
        if lost and chunk.id in stored and (spans := _said_again(chunk, lost, stored)):
            yield replies[chunk.source_id], [(chunk.start + start, chunk.start + end) for start, end in spans]


def _said_again(chunk: Record, lost: Sequence[Record], stored: Mapping[UUID, Vectors]) -> list[Span]:
    least = LEAST_COSINE if any(each.author_id == chunk.author_id for each in lost) else LEAST_FOR_A_BYSTANDER
    whole, *of_clauses = (stored[chunk.id] @ np.concatenate([stored[each.id] for each in lost]).T).max(axis=1) >= least
    alike = [span for span, is_alike in zip(clauses(chunk.text), of_clauses, strict=False) if is_alike]
    return alike or ([(0, len(chunk.text))] if whole else [])
