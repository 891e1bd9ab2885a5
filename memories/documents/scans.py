"""Recognises a document's picture pages in the background. Each can be asked about as soon as it is read."""

from datetime import timedelta

from django.db.models import QuerySet

from accounts import epochs
from accounts.errors import Refused
from accounts.models import Space
from accounts.scope import space_scope
from jobs import queue
from jobs.kinds import Failure, NotYet, job
from jobs.models import Job, Lane
from memories import forgetting
from memories.documents import formats, writing
from memories.documents.sections import Section
from memories.models import Document, Scan, Source

# Then the process ends, and other files get their turn.
PAGES_AT_ONCE = 10
# A page that fails so often is named as one that gave nothing.
TRIES = 2


def begin(document: Document, reading: formats.Reading) -> None:
    if reading.pages:
        Scan.objects.create(
            source_id=document.pk,
            space_id=document.space_id,
            file=reading.scan,
            pages_left=reading.pages,
            page_count=len(reading.pages),
        )
        queue.enqueue(recognise, document.space, document.pk, document.source.author_id)


def resume(space: Space) -> None:
    """After a move, since a job names the space that it began in."""
    for source_id, author_id in Scan.objects.filter(space=space).values_list("pk", "source__author_id"):
        queue.enqueue(recognise, space, source_id, author_id)


@job("documents.recognise", Lane.IMPORTING)
def recognise(job: Job) -> None:
    assert job.target_id
    space = job.load_space()
    rows = Scan.objects.filter(source_id=job.target_id)
    with space_scope(space):
        if not (scan := rows.select_related("source").defer("source__text").first()):
            return
    if scan.source.state != Source.State.LIVE:
        raise NotYet(timedelta(hours=1))
    pages = scan.pages_left[:PAGES_AT_ONCE]
    try:
        for sections in formats.recognise(bytes(scan.file), pages):
            if not _store(space, rows, pages.pop(0), sections):
                return
    except Refused as refusal:
        if job.attempts < TRIES:
            raise Failure(str(refusal)) from None
        if not pages or not _store(space, rows, pages[0], []):
            return
    raise NotYet(timedelta())


def _store(space: Space, rows: QuerySet[Scan], page: int, sections: list[Section]) -> bool:
    """Whether there is more to do. The file goes with the last page."""
    with space_scope(space):
        epochs.hold([space.id])
        scan = rows.select_for_update().defer("file").first()
        if scan is None or page not in scan.pages_left:
            return False
        document = Document.objects.select_related("source", "space").get(pk=scan.pk)
        if sections:
            writing.extend(document, sections)
        else:
            Document.objects.filter(pk=scan.pk).update(blank_pages=[*document.blank_pages, page])
        scan.pages_left.remove(page)
        if scan.pages_left:
            scan.save(update_fields=["pages_left"])
        else:
            forgetting.remove_rows(rows, when_held="delete")
        return bool(scan.pages_left)
