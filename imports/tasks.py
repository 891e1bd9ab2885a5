from contextlib import suppress
from datetime import timedelta

from accounts.models import Member
from accounts.scope import member_scope
from imports import erasing, files, running, undoing, uploads
from imports.models import Import
from jobs.kinds import NotYet, job
from jobs.models import Job, Lane

State = Import.State


@job("imports.advance", Lane.IMPORTING)
def advance(job: Job) -> None:
    """Does the next slice of whatever the import's state calls for, and then gives way to other imports."""
    assert job.member_id and job.target_id
    member = Member.objects.filter(id=job.member_id).first()
    if member is None:
        return
    with member_scope(member):
        run = Import.objects.filter(id=job.target_id).first()
    with suppress(running.Stopped):
        if run and run.state == State.READING:
            running.read(member, run, _uploaded(run))
        elif run and run.state in (State.RUNNING, State.UNDOING):
            (running.store_slice if run.state == State.RUNNING else undoing.undo_slice)(member, run.id)
            raise NotYet(timedelta())


def _uploaded(run: Import) -> list[files.File]:
    return [files.named(name, uploads.file_path(run, number)) for number, name in enumerate(run.file_names)]


@job("imports.sweep", Lane.UPKEEP, every=timedelta(hours=1))
def sweep(job: Job) -> None:
    erasing.sweep_uploads()
