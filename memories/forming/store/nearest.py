"""The records nearest in meaning to a text."""

from django.db.models import FloatField, QuerySet
from django.db.models.expressions import RawSQL
from pgvector import Vector

from accounts.models import Space
from accounts.scope import space_scope
from memories.engines import models
from memories.index.vectors import table_of
from memories.models import Record

LONGEST_TEXT = 1500


def nearest(space: Space, text: str, among: QuerySet[Record], limit: int) -> list[Record]:
    """Opens its own scope. The newest records whose vectors are still to come take up to half of the places."""
    with space_scope(space):
        if len(few := list(among.order_by("-said_at")[: limit + 1])) <= limit:
            return few
    embedder = models().embedder()
    [vector], table = embedder.embed([text[:LONGEST_TEXT]]), table_of(embedder)
    distance = RawSQL(
        f"SELECT min(embedding <#> %s::halfvec) FROM {table.name} WHERE record_id = memories_record.id",
        [Vector(vector).to_text()],
        FloatField(),
    )
    with space_scope(space):
        measured = among.annotate(distance=distance)
        fresh = list(measured.filter(distance=None).order_by("-created_at")[: limit // 2])
        return [
            *measured.exclude(id__in=[each.id for each in fresh]).order_by("distance")[: limit - len(fresh)],
            *fresh,
        ]
