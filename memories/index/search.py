"""Lookups in the spaces in force. Each returns scores by record id."""

from uuid import UUID

from django.db import connection
from pgvector import Vector

from inference.engines import Vectors
from memories.index.terms import terms
from memories.models import VectorTable

_BM25 = """
WITH hits AS (SELECT *, count(*) OVER (PARTITION BY term) AS df FROM memories_posting WHERE term = ANY(%s))
SELECT record_id, sum(
    ln(1 + ((SELECT count(*) FROM memories_record) - df + 0.5) / (df + 0.5))
    * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * record_length / (SELECT avg(record_length) FROM hits)))
)::float AS score FROM hits GROUP BY record_id ORDER BY score DESC LIMIT %s
"""


def by_keyword(text: str, limit: int) -> dict[UUID, float]:
    with connection.cursor() as cursor:
        cursor.execute(_BM25, [terms(text), limit])
        return dict(cursor.fetchall())


def by_vector(table: VectorTable, vector: Vectors, limit: int) -> dict[UUID, float]:
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT record_id, -(embedding <#> %s::vector) AS score FROM {table.name} ORDER BY score DESC LIMIT %s",
            [Vector(vector).to_text(), limit],
        )
        return dict(cursor.fetchall())
