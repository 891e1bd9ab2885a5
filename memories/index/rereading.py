"""Makes records' readings and postings again, after a migration has marked them as stale."""

from datetime import timedelta
from uuid import UUID

from django.db.models import QuerySet

from accounts import epochs
from accounts.scope import space_scope
from jobs import queue
from jobs.kinds import NotYet, job
from jobs.models import Job, Lane
from memories.index import vectors
from memories.index.embedding import embed_again, for_every_space
from memories.index.readings import Reading
from memories.index.writing import add_terms
from memories.models import Posting, Record, StoredReading

BATCH = 500


@job("index.read_all_again", Lane.INDEXING)
def read_all_again(job: Job) -> None:
    """A migration cannot see every space, so it asks for this."""
    for_every_space(read_again)


@job("index.read_again", Lane.INDEXING)
def read_again(job: Job) -> None:
    space = job.load_space()
    with space_scope(space):
        if not (stale := _cuts(StoredReading.objects.filter(is_stale=True)[:BATCH])):
            return
        # Recall's cache holds readings, and is keyed by the epoch.
        (epochs.hold if _has_more() else epochs.advance)([space.id])
        Posting.objects.filter(record_id__in=stale).delete()
        StoredReading.objects.filter(pk__in=stale).delete()
        add_terms(space, list(Record.objects.filter(id__in=stale)))
        # Each clause has a vector.
        fresh = _cuts(StoredReading.objects.filter(pk__in=stale))
        if recut := [key for key, cuts in fresh.items() if cuts != stale[key]]:
            vectors.discard(recut)
            queue.enqueue(embed_again, space, space.id, job.member_id)
    raise NotYet(timedelta())


def _cuts(readings: QuerySet[StoredReading]) -> dict[UUID, list[int]]:
    return {each.pk: [clause.start for clause in Reading.unpacked(each.packed).clauses] for each in readings}


def _has_more() -> bool:
    return StoredReading.objects.filter(is_stale=True)[BATCH:].exists()
