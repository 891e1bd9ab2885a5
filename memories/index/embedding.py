"""The jobs that give records their vectors: new records, and all of them after the embedder has changed."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import connection, transaction

from accounts import epochs
from accounts.models import Space, Workspace
from accounts.scope import scope, space_scope
from inference.engines import Embedder
from jobs import queue
from jobs.kinds import Named, NotYet, job
from jobs.models import Job, Lane
from memories.index import vectors
from memories.index.engines import models
from memories.index.labels import label_of
from memories.index.parts import embed_records
from memories.models import Backlog, Record, VectorTable

BATCH = 64


@dataclass(frozen=True)
class Progress:
    done: int
    total: int


def progress() -> Progress | None:
    """How many records of the spaces in force can be found by meaning, or None if all can."""
    if not (waiting := Backlog.objects.count()):
        return None
    total = Record.objects.exclude(kind=Record.Kind.SUMMARY).count()
    return Progress(max(total - waiting, 0), total)


@job("index.embed", Lane.INDEXING)
def embed_backlog(job: Job) -> None:
    """A batch at a time, the newest first, so that spaces take turns and a new message overtakes an import."""
    embedder = models().embedder()
    space, table = job.load_space(), vectors.table_of(embedder)
    with space_scope(space):
        waiting = dict(Backlog.objects.filter(space=space).order_by("-said_at").values_list("id", "record_id")[:BATCH])
        texts = {each.id: (label_of(each), each.text) for each in Record.objects.filter(id__in=waiting.values())}
    embedded = dict(zip(texts, embed_records(embedder, list(texts.values())), strict=True)) if texts else {}
    with space_scope(space):
        epochs.hold([space.id])
        if embedded:
            vectors.store(table, space.id, embedded)
        Backlog.objects.filter(id__in=waiting).delete()
        if not (vectors.grow_graph(table, space.id) or len(waiting) == BATCH):
            return
    raise NotYet(timedelta())


def adopt(embedder: Embedder) -> None:
    """If the index was made by another embedder, have every space embedded again."""
    table = vectors.table_of(embedder)
    if table.is_current:
        return
    with transaction.atomic():
        others = VectorTable.objects.exclude(id=table.id)
        if others.exists():
            for_every_space(embed_again)
        others.update(is_current=False)
        VectorTable.objects.filter(id=table.id).update(is_current=True)


def for_every_space(kind: Named) -> None:
    for workspace_id in Workspace.objects.values_list("id", flat=True):
        with scope(workspace_id):
            for space in Space.objects.all():
                queue.enqueue(kind, space, space.id, space.member_id)


@job("index.embed_again", Lane.INDEXING)
def embed_again(job: Job) -> None:
    space, table = job.load_space(), vectors.table_of(models().embedder())
    with space_scope(space), connection.cursor() as cursor:
        epochs.hold([space.id])
        cursor.execute(
            f"""INSERT INTO memories_backlog (space_id, record_id, said_at)
            SELECT space_id, id, said_at FROM memories_record r
            WHERE kind <> 'summary' AND NOT EXISTS (SELECT FROM {table.name} WHERE record_id = r.id)
            FOR KEY SHARE ON CONFLICT DO NOTHING"""
        )
        queue.enqueue(embed_backlog, space, space.id, job.member_id)
