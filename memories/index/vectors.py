"""The vector tables, and the job that fills them."""

from datetime import timedelta

from django.db import connection, transaction
from pgvector import Vector

from accounts.scope import space_scope
from inference.engines import Embedder
from jobs.kinds import NotYet, job
from jobs.models import Job, Lane
from memories.engines import models
from memories.models import VectorTable

BATCH = 64


@transaction.atomic
def table_of(embedder: Embedder) -> VectorTable:
    table, is_new = VectorTable.objects.get_or_create(embedder=embedder.name, dimensions=embedder.dimensions)
    if is_new:
        with connection.cursor() as cursor:
            cursor.execute("SELECT create_vector_table(%s::bigint, %s::integer)", [table.id, table.dimensions])
    return table


@job("index.embed", Lane.INDEXING)
def embed_space(job: Job) -> None:
    embedder = models().embedder()
    space, table = job.load_space(), table_of(embedder)
    with space_scope(space), connection.cursor() as cursor:
        cursor.execute(
            f"SELECT id, text FROM memories_record r WHERE NOT EXISTS (SELECT FROM {table.name} WHERE record_id = r.id)"
            " ORDER BY said_at DESC LIMIT %s",
            [BATCH],
        )
        batch = cursor.fetchall()
    if not batch:
        return
    vectors = embedder.embed([text for _, text in batch])
    with space_scope(space), connection.cursor() as cursor:
        # Joined to the records under a lock, so one that was deleted meanwhile gets no vector.
        cursor.executemany(
            f"INSERT INTO {table.name} (record_id, space_id, embedding)"
            " SELECT id, space_id, %s::vector FROM memories_record WHERE id = %s FOR KEY SHARE ON CONFLICT DO NOTHING",
            [(Vector(vector).to_text(), record_id) for (record_id, _), vector in zip(batch, vectors, strict=True)],
        )
    if len(batch) == BATCH:
        raise NotYet(timedelta())
