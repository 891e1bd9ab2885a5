"""The vector tables. A record has a row for its whole text, part 0, and one for each of several clauses.

A filtered HNSW search starves small spaces, and its inserts are slow. So a space is searched exactly until it is
large, and only then do its rows join the graph.
"""

from collections.abc import Collection, Mapping
from uuid import UUID

import numpy as np
from django.db import connection, transaction

from inference.engines import Embedder, Vectors
from memories.models import VectorTable

MOST_EXACT = 10_000
MOST_GRAPH_DIMENSIONS = 4000
JOIN_AT_ONCE = 1000


def table_of(embedder: Embedder) -> VectorTable:
    return VectorTable.objects.filter(embedder=embedder.name).first() or _create(embedder)


@transaction.atomic
def _create(embedder: Embedder) -> VectorTable:
    table, is_new = VectorTable.objects.get_or_create(embedder=embedder.name, dimensions=embedder.dimensions)
    if is_new:
        with connection.cursor() as cursor:
            cursor.execute("SELECT create_vector_table(%s::bigint, %s::integer)", [table.id, table.dimensions])
    return table


def literal(vector: Vectors) -> str:
    return f"[{','.join(['%.5g'] * len(vector))}]" % tuple(vector.tolist())


def array(ids: Collection[object]) -> str:
    """psycopg takes many times longer to write a list."""
    return f"{{{','.join(map(str, ids))}}}"


def store(table: VectorTable, space_id: UUID, vectors: Mapping[UUID, Vectors]) -> None:
    rows = [(owner, part, literal(each)) for owner, parts in vectors.items() for part, each in enumerate(parts)]
    with connection.cursor() as cursor:
        # Joined to the records under a lock, so one that was deleted meanwhile gets no vector.
        cursor.execute(
            f"""INSERT INTO {table.name} (record_id, part, space_id, in_graph, embedding)
            SELECT r.id, part, r.space_id, {has_graph(table, "%s")}, embedding::halfvec
            FROM unnest(%s::uuid[], %s::smallint[], %s::text[]) AS new (id, part, embedding)
            JOIN memories_record r USING (id) FOR KEY SHARE OF r ON CONFLICT DO NOTHING""",
            [space_id, *map(list, zip(*rows, strict=True))],
        )


def discard(ids: Collection[UUID]) -> None:
    """Under every embedder, so that they are made again."""
    with connection.cursor() as cursor:
        for table in VectorTable.objects.all():
            cursor.execute(f"DELETE FROM {table.name} WHERE record_id = ANY(%s::uuid[])", [array(ids)])


def has_graph(table: VectorTable, space: str) -> str:
    """An SQL condition."""
    return f"EXISTS (SELECT FROM {table.name} WHERE space_id = {space} AND in_graph AND part = 0)"


def grow_graph(table: VectorTable, space_id: UUID) -> bool:
    """Move some of a large space's rows into the graph. Returns whether there may be more."""
    outside = f"SELECT record_id, part FROM {table.name} WHERE space_id = %(space)s AND NOT in_graph"
    if table.dimensions > MOST_GRAPH_DIMENSIONS:
        return False
    with connection.cursor() as cursor:
        cursor.execute(
            f"""UPDATE {table.name} SET in_graph = true WHERE (record_id, part) IN ({outside} LIMIT %(some)s)
            AND ({has_graph(table, "%(space)s")} OR EXISTS ({outside} OFFSET %(most)s))""",
            {"space": space_id, "some": JOIN_AT_ONCE, "most": MOST_EXACT},
        )
        return cursor.rowcount == JOIN_AT_ONCE


def load(table: VectorTable, record_ids: Collection[UUID] | Collection[str]) -> dict[UUID, Vectors]:
    with connection.cursor() as cursor:
        cursor.execute(
            f"""SELECT record_id, string_agg(substr(halfvec_send(embedding), 5), '' ORDER BY part)
            FROM {table.name} WHERE record_id = ANY(%s::uuid[]) GROUP BY record_id""",
            [array(record_ids)],
        )
        return {
            record_id: np.frombuffer(halves, ">f2").astype(np.float32).reshape(-1, table.dimensions)
            for record_id, halves in cursor.fetchall()
        }
