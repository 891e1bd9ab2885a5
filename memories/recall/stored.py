"""The index in PostgreSQL, as the stages see it, with a bounded cache of the entries that were read lately."""

import threading
from collections import OrderedDict
from collections.abc import Collection, Mapping
from datetime import timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db import connection

from inference.engines import Vectors
from memories.index import search, vectors
from memories.index.postings import EVERY_RECORD
from memories.index.readings import Reading
from memories.models import VectorTable
from memories.recall.entries import Counts, Entry
from memories.recall.values import Question

# At some 10 kB each.
HOT_ENTRIES = 5000

# A record's words never change. A key holds its space's epoch, and whatever else of an entry can.
# A superseded record is a candidate: the question may fit its words, and it leads to the current version.
_KEYS = """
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
SELECT concat_ws(' ', r.id, %(table)s, space.epoch, r.importance, r.conversation_id, r.speaker, m.name, m.time_zone)
FROM memories_record r
JOIN accounts_space space ON space.id = r.space_id
LEFT JOIN accounts_member m ON m.id = r.author_id
WHERE r.id = ANY(ARRAY(SELECT id FROM wanted)) AND r.kind <> 'summary'
AND (r.status = 'active' OR r.status = 'superseded' AND r.kind <> 'episode')
ORDER BY r.said_at, r.start, r.id
"""
_ENTRIES = """
SELECT r.id, r.kind, r.text, r.said_at, coalesce(m.time_zone, 'UTC'), packed, r.role, r.speaker, coalesce(m.name, ''),
    r.conversation_id,
    CASE r.kind WHEN 'utterance' THEN (SELECT position FROM memories_source WHERE id = r.source_id) END,
    r.importance, r.source_id
FROM memories_record r
JOIN memories_storedreading ON record_id = r.id
LEFT JOIN accounts_member m ON m.id = r.author_id
WHERE r.id = ANY(%s::uuid[])
"""
ID_LENGTH = 36

_lock = threading.Lock()
_hot: OrderedDict[str, Entry] = OrderedDict()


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
        with self._question.reach.scope():
            rankings = [search.by_keyword(weights, self._holders, limit)]
            if self._table and vector is not None:
                rankings.append(search.by_vector(self._table, vector, limit, self._holders[EVERY_RECORD]))
            entries = self._load(
                found=[each for ranking in rankings for each in ranking],
                best=[each for ranking in rankings for each in ranking[: limit // 2 * (vector is not None)]],
            )
        # The message that asks is already stored, and so may be facts made from it.
        return [each for each in entries if not (self._question.in_prompt and _is_the_question(each, self._question))]

    def _load(self, found: list[UUID], best: list[UUID]) -> list[Entry]:
        """The database always says which records may be seen. The cache only saves reading them."""
        with connection.cursor() as cursor:
            table_id = self._table.id if self._table else 0
            cursor.execute(_KEYS, {"found": vectors.array(found), "best": vectors.array(best), "table": table_id})
            keys = [key for (key,) in cursor.fetchall()]
        with _lock:
            entries = {key: _hot[key] for key in keys if key in _hot}
        if cold := {key[:ID_LENGTH]: key for key in keys if key not in entries}:
            entries |= {cold[str(entry.id)]: entry for entry in self._read(cold)}
        with _lock:
            for key, entry in entries.items():
                if entry.vectors is not None:
                    _hot[key] = entry
                    _hot.move_to_end(key)
            while len(_hot) > HOT_ENTRIES:
                _hot.popitem(last=False)
        return [entries[key] for key in keys if key in entries]

    def _read(self, ids: Collection[str]) -> list[Entry]:
        embedded = vectors.load(self._table, ids) if self._table else {}
        with connection.cursor() as cursor:
            cursor.execute(_ENTRIES, [vectors.array(ids)])
            return [
                Entry(
                    id, kind, text, time.astimezone(ZoneInfo(zone)), Reading.unpacked(packed), embedded.get(id), *rest
                )
                for id, kind, text, time, zone, packed, *rest in cursor.fetchall()
            ]


def drop_cached() -> None:
    """After a deletion. No key could reach the old words, but they should not stay in memory either."""
    with _lock:
        _hot.clear()


def _is_the_question(entry: Entry, question: Question) -> bool:
    just_made = entry.kind == "fact" and abs(question.time - entry.time) < timedelta(minutes=1)
    return (just_made or entry.source_id in question.in_prompt) and entry.text.rstrip(".。") in question.text
