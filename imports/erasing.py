"""Leaves no upload lying about, and nothing of a member who is erased."""

import shutil
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Member
from accounts.scope import member_scope
from imports import running, thinning, uploads
from imports.models import Import

State = Import.State
# How long an import waits for its member, or for a job that has stopped, before it is cancelled.
WAITS = timedelta(days=1)
WAITS_PAUSED = timedelta(days=30)
# A folder appears a moment before its row is committed.
GRACE_SECONDS = 10


def erase(runs: QuerySet[Import]) -> None:
    for run in runs:
        uploads.remove_on_commit(uploads.folder(run))
    runs.delete()


def sweep_uploads() -> None:
    for folder in uploads.root().glob("*_*"):
        with suppress(FileNotFoundError):
            if time.time() - folder.stat().st_mtime > GRACE_SECONDS and not _is_needed(folder):
                shutil.rmtree(folder, ignore_errors=True)


def thin_uploads() -> None:
    for folder in uploads.root().glob("*_*"):
        if (run := _import_in(folder)) and run.state in thinning.STAGED:
            thinning.thin(run.member, run)


def _import_in(folder: Path) -> Import | None:
    try:
        member_id, import_id = map(UUID, folder.name.split("_"))
        member = Member.objects.get(id=member_id)
    except (ValueError, Member.DoesNotExist):
        return None
    with member_scope(member):
        return Import.objects.select_related("member").filter(id=import_id).first()


def _is_needed(folder: Path) -> bool:
    if (run := _import_in(folder)) is None or not run.keeps_files:
        return False
    if run.changed_at > timezone.now() - (WAITS_PAUSED if run.state in (State.PAUSED, State.RUNNING) else WAITS):
        return True
    with suppress(running.Stopped), running.locked(run.member, run.id, run.state) as abandoned:
        abandoned.state = State.CANCELLED
    return True
