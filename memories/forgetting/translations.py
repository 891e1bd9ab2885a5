"""Finds echoes in the other language, which share no word with what they repeat, by the vectors already stored."""

from collections.abc import Iterator, Mapping, Sequence
from uuid import UUID

import numpy as np

from inference.engines import Vectors
from memories.forgetting import marks
from memories.index import vectors
from memories.index.chunking import clauses
from memories.language.script import is_chinese
from memories.models import Record, Source, VectorTable

# With the default embedder, a restatement scores from 0.7, and talk of something else under 0.45.
LEAST_COSINE = 0.55


def echoes(seen: Sequence[tuple[Source, Sequence[Record]]]) -> Iterator[tuple[Source, set[str]]]:
    """Of replies and the lost records that each could see: those that say one again, with their own marks of it."""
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
        if said := _said_again(chunk, foreign[chunk.source_id], stored):
            yield replies[chunk.source_id], marks.of_text(said)


def _said_again(chunk: Record, record_ids: Sequence[UUID], stored: Mapping[UUID, Vectors]) -> str:
    lost = [stored[each] for each in record_ids if each in stored]
    if not lost or chunk.id not in stored:
        return ""
    whole, *of_clauses = (stored[chunk.id] @ np.concatenate(lost).T).max(axis=1) >= LEAST_COSINE
    alike = [
        chunk.text[start:end]
        for (start, end), is_alike in zip(clauses(chunk.text), of_clauses, strict=False)
        if is_alike
    ]
    return "\n".join(alike) or (chunk.text if whole else "")
