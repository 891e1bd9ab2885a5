"""Makes records' readings and postings again, after a migration has marked them as stale. Vectors stay."""

from datetime import timedelta

from accounts import epochs
from accounts.scope import space_scope
from jobs.kinds import NotYet, job
from jobs.models import Job, Lane
from memories.index.embedding import for_every_space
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
        if not (stale := list(StoredReading.objects.filter(is_stale=True).values_list("pk", flat=True)[:BATCH])):
            return
        # Recall's cache holds readings, and is keyed by the epoch.
        (epochs.hold if _has_more() else epochs.advance)([space.id])
        Posting.objects.filter(record_id__in=stale).delete()
        StoredReading.objects.filter(pk__in=stale).delete()
        add_terms(space, list(Record.objects.filter(id__in=stale)))
    raise NotYet(timedelta())


def _has_more() -> bool:
    return StoredReading.objects.filter(is_stale=True)[BATCH:].exists()
