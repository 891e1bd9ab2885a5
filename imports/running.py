"""The work of an import: reading and storing. Each slice of it is one transaction, so a kill loses none."""

import logging
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import cast
from uuid import UUID

from django.db import InterfaceError, OperationalError
from django.http import Http404
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from accounts import audit, epochs, locks, projects
from accounts.errors import Refused
from accounts.models import Member, Space
from accounts.scope import member_scope
from imports import stage, storing, survey, understood, uploads
from imports.files import File
from imports.items import Conversation, Item, LeftOut
from imports.models import UNFINISHED, Import
from imports.readers.context import Context, DateOrder, ReadAs
from imports.storing.target import Plan, Target

# A deletion in the member's spaces waits for the slice under way, and so does Pause.
SLICE_SECONDS = 0.7
State = Import.State

logger = logging.getLogger(__name__)


class Stopped(Exception):
    """The import is no longer in the state that this work is for."""


@contextmanager
def locked(member: Member, import_id: UUID, *states: str) -> Iterator[Import]:
    """Saves the import afterwards, and deletes its files if it has ended."""
    with member_scope(member):
        run = Import.objects.select_for_update(no_key=True).filter(id=import_id, state__in=states).first()
        if run is None:
            raise Stopped
        yield run
        run.changed_at = timezone.now()
        run.can_reread &= run.state in (State.READING, State.READY, State.FAILED)
        run.me = run.me if run.state in UNFINISHED else []
        run.save()
        if not run.keeps_files:
            uploads.remove_on_commit(uploads.folder(run))


def read(member: Member, run: Import, files: Iterable[File], progress: survey.Progress = lambda found: None) -> None:
    """Makes the preview. After an answer that changes only who is who, or the project, the stage is used again."""
    with translation.override(run.language), _failing_plainly(member, run.id):
        if not run.total_work:
            _stage(member, run, files, progress)
        project, shown = projects.get(member, run.project_id), understood.load(uploads.understood_path(run))
        preview, shown.sample = survey.preview(member, project, uploads.stage_path(run), run.reported, _me(run))
        with locked(member, run.id, State.READING) as current:
            shown.save(uploads.understood_path(run))
            current.preview, current.position = preview.model_dump(mode="json"), 0
            current.report = run.report if preview.is_usable else current.preview
            current.total_work, current.me, current.can_reread = run.total_work, run.me, run.can_reread
            current.state = State.READY if preview.is_usable else State.FAILED
            current.error = "" if preview.is_usable else survey.why_unusable(preview)
            if not current.can_reread:
                uploads.remove_files(run)


def _stage(member: Member, run: Import, files: Iterable[File], progress: survey.Progress) -> None:
    def note(found: int) -> None:
        progress(found)
        with locked(member, run.id, State.READING) as current:
            current.position = found

    context = Context(member.name, member.zone, cast(DateOrder, run.date_order), read_as=cast(ReadAs, run.read_as))
    uploads.folder(run).mkdir(parents=True, exist_ok=True)
    reading = survey.read(files, context, uploads.stage_path(run), note)
    reading.understood.save(uploads.understood_path(run))
    run.report, run.total_work = reading.left_out.model_dump(mode="json"), reading.work
    run.me = reading.understood.certainly(member.name)
    run.can_reread = reading.has_text and uploads.file_path(run, 0).exists()


def _me(run: Import) -> set[str]:
    return {*run.me, understood.load(uploads.understood_path(run)).only_account}


def store_slice(member: Member, import_id: UUID) -> None:
    """An item that fails is put by, and tried once more at the end."""
    with (
        _failing_plainly(member, import_id),
        _taking_turns(member),
        locked(member, import_id, State.RUNNING) as run,
        translation.override(run.language),
        stage.opened(uploads.stage_path(run)) as staged,
    ):
        target = Target(member, projects.get(member, run.project_id), staged, run.id, run.distill_since, _me(run))
        report, began, ends = run.reported, time.monotonic(), None
        while run.state == State.RUNNING:
            if found := staged.at(run.position + 1):
                run.position, run.done_work = run.position + 1, run.done_work + found[1]
                outcome = _store(found[0], run, target)
                if isinstance(outcome, LeftOut) and outcome.outcome == "failed":
                    run.retries.append(run.position)
                else:
                    storing.count(outcome, report)
            elif run.retries and (found := staged.at(run.retries.pop(0))):
                storing.count(_store(found[0], run, target), report)
            else:
                run.state = State.DONE if report.is_usable else State.FAILED
                run.error = "" if report.is_usable else survey.why_unusable(report)
                audit.record("import.finish", member, run.id, messages=report.messages, failed=report.failed)
            # Counted from after the first item, which also loads what all of them are compared with.
            ends = ends or time.monotonic() + SLICE_SECONDS
            if time.monotonic() >= ends:
                break
        run.report, run.worked_seconds = report.model_dump(mode="json"), run.worked_seconds + time.monotonic() - began


@contextmanager
def _taking_turns(member: Member) -> Iterator[None]:
    """Two imports of one member would each find a message new, and a deletion must leave its tombstones first."""
    with member_scope(member):
        locks.imports_of(member.id)
        epochs.hold(Space.objects.filter(member=member).values_list("id", flat=True))
        yield


def _store(item: Item | LeftOut, run: Import, target: Target) -> Plan | LeftOut:
    try:
        # A scope for each item, since one can add a space. It is also the savepoint that a failure returns to.
        with member_scope(target.member):
            outcome = storing.plan(item, target)
            if isinstance(outcome, Plan) and (addition := outcome.store()):
                addition.run, addition.space_id = run, run.space_id
                addition.save()
            return outcome
    except (OperationalError, InterfaceError):
        raise
    except Refused as refusal:
        reason = str(refusal)
    except Exception:
        logger.exception("An item of import %s could not be stored", run.id)
        reason = _("natmem could not store it, and tried twice. The server's log has the details.")
    name = getattr(item, "title", "") or getattr(item, "name", "")
    return LeftOut(reason=reason, name=name, outcome="failed", is_memory=not isinstance(item, Conversation))


@contextmanager
def _failing_plainly(member: Member, import_id: UUID) -> Iterator[None]:
    try:
        yield
    except (Http404, sqlite3.Error, OSError) as error:
        with locked(member, import_id, *UNFINISHED) as run, translation.override(run.language):
            run.state, run.can_reread = State.FAILED, False
            if isinstance(error, Http404):
                run.error = _("You are no longer in the project that this was for.")
            else:
                run.error = _("The disk is full, or the uploaded file is gone. Import it again: nothing comes twice.")
