"""The index in PostgreSQL, as the stages see it, with a bounded cache of the entries that were read lately."""

import threading
from collections import OrderedDict
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db import connection

from inference.engines import Vectors
from memories.index import search, vectors
from memories.index.postings import EVERY_RECORD
from memories.models import VectorTable
from memories.recall.entries import Counts, Entry
from memories.recall.values import Question

# At some 15 kB each.
HOT_ENTRIES = 5000

# A superseded record is a candidate: the question may fit its words, and it leads to the current version.
_RECALLABLE = """
WITH wanted AS (
    SELECT unnest(%(found)s::uuid[]) AS id
    UNION
    SELECT near.id FROM memories_record r
    JOIN memories_source s ON s.id = r.source_id,
    LATERAL (
        SELECT id FROM memories_source WHERE conversation_id = s.conversation_id AND kind = 'message'
        AND position BETWEEN s.position - 1 AND s.position + 2 LIMIT 4
    ) AS turn,
    LATERAL (SELECT id FROM memories_record WHERE source_id = turn.id LIMIT 2) AS near
    WHERE r.id = ANY(%(best)s::uuid[]) AND r.kind = 'utterance'
)
SELECT r.id, space.epoch, r.source_id, r.kind, r.text, r.said_at, coalesce(m.time_zone, 'UTC'), r.role, r.speaker,
    coalesce(m.name, ''), concat_ws(' ', nullif(r.cue, ''), nullif(r.subject, ''), nullif(r.attribute, '')),
    r.conversation_id,
    CASE r.kind WHEN 'utterance' THEN (SELECT position FROM memories_source WHERE id = r.source_id) END,
    r.importance
FROM memories_record r
JOIN accounts_space space ON space.id = r.space_id
LEFT JOIN accounts_member m ON m.id = r.author_id
WHERE r.id = ANY(ARRAY(SELECT id FROM wanted)) AND r.kind <> 'summary'
AND (r.status = 'active' OR r.status = 'superseded' AND r.kind <> 'episode')
ORDER BY r.said_at, r.start, r.id
"""


class Row(NamedTuple):
    id: UUID
    epoch: int
    source_id: UUID | None
    kind: str
    text: str
    said_at: datetime
    zone: str
    role: str
    speaker: str
    author: str
    label: str
    conversation: UUID | None
    position: int | None
    importance: float
    table_id: int | None


_lock = threading.Lock()
_hot: OrderedDict[Row, Entry] = OrderedDict()


class StoredIndex:
    """Each lookup opens its own scope, so that the question is embedded outside any transaction."""

    def __init__(self, question: Question, table: VectorTable | None) -> None:
        self._question, self._table = question, table
        self._holders: Mapping[str, int] = {}

    def count(self, terms: Collection[str]) -> Counts:
        with self._question.reach.scope():
            self._holders = search.holders({EVERY_RECORD, *terms})
        return Counts(self._holders[EVERY_RECORD], self._holders)

    def search(self, weights: Mapping[str, float], vector: Vectors | None, limit: int) -> list[Entry]:
        # Only a sample of a very common term's records would be read, so rarer terms are left to choose.
        rare = {term: weight for term, weight in weights.items() if self._holders.get(term, 0) <= search.MOST_POSTINGS}
        with self._question.reach.scope():
            rankings = [search.by_keyword(rare or weights, limit)]
            if self._table and vector is not None:
                rankings.append(search.by_vector(self._table, vector, limit))
            return self._load(
                found=[each for ranking in rankings for each in ranking],
                best=[each for ranking in rankings for each in ranking[: limit // 2 * (vector is not None)]],
            )

    def _load(self, found: list[UUID], best: list[UUID]) -> list[Entry]:
        """Rows are always read, and are the cache's keys. It saves only the vectors and the reading of the text."""
        question, table_id = self._question, self._table.id if self._table else None
        with connection.cursor() as cursor:
            cursor.execute(_RECALLABLE, {"found": found, "best": best})
            rows = [Row._make((*row, table_id)) for row in cursor.fetchall()]
        # The message that asks is already stored, and so may be facts made from it.
        rows = [row for row in rows if not (question.in_prompt and _is_the_question(row, question))]
        with _lock:
            entries = {row: _hot.pop(row, None) for row in rows}
        cold = [row.id for row, entry in entries.items() if entry is None]
        loaded = vectors.load(self._table, cold) if self._table and cold else {}
        ready = {row: entry or _entry(row, loaded.get(row.id)) for row, entry in entries.items()}
        with _lock:
            _hot.update((row, entry) for row, entry in ready.items() if entry.vectors is not None)
            while len(_hot) > HOT_ENTRIES:
                _hot.popitem(last=False)
        return list(ready.values())


def drop_cached() -> None:
    """After a deletion. No key could reach the old words, but they should not stay in memory either."""
    with _lock:
        _hot.clear()


def _is_the_question(row: Row, question: Question) -> bool:
    just_made = row.kind == "fact" and abs(question.time - row.said_at) < timedelta(minutes=1)
    return (just_made or row.source_id in question.in_prompt) and row.text.rstrip(".。") in question.text


def _entry(row: Row, embedded: Vectors | None) -> Entry:
    time = row.said_at.astimezone(ZoneInfo(row.zone))
    voice = (row.role, row.speaker, row.author)
    return Entry(
        row.id, row.kind, row.text, time, *voice, row.label, row.conversation, row.position, row.importance, embedded
    )
