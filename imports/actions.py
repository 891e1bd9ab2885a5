"""What a member does to an import: upload, preview, start, pause, cancel and undo it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Literal
from uuid import UUID

from django.shortcuts import get_object_or_404
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from accounts import audit, events, projects, spaces
from accounts.errors import Refused
from accounts.models import Member, Project
from accounts.scope import member_scope
from imports import running, tasks, understood, uploads
from imports.models import UNFINISHED, Import
from imports.readers.context import DateOrder, ReadAs
from imports.storing.talk import BEGINNING
from jobs import queue
from memories.documents import storable

State = Import.State
ENDED = (State.DONE, State.CANCELLED, State.FAILED)
# Days, or everything.
Distill = int | Literal["all"] | None


def get(member: Member, import_id: UUID) -> Import:
    with member_scope(member):
        return get_object_or_404(Import, id=import_id)


def begin(member: Member, project: Project, date_order: DateOrder = "", read_as: ReadAs = "") -> Import:
    with member_scope(member):
        run = Import.objects.create(
            space=spaces.own_space(member, projects.get(member)),
            member=member,
            project_id=project.id,
            date_order=date_order,
            read_as=read_as,
            language=translation.get_language() or "en",
        )
        audit.record("import.begin", member, run.id, project=project.id)
    return run


def receive(member: Member, run: Import, name: str, chunks: Iterable[bytes], offset: int = 0) -> None:
    """A piece at offset 0 begins the next file, and any other continues the last."""
    with _changing(member, run, "", State.RECEIVING) as current:
        if not offset:
            current.file_names.append(storable(name)[:255])
        if not current.file_names:
            raise Refused(_("A piece of the file is missing. Upload it again."))
        if len(current.file_names) > uploads.MOST_FILES:
            raise Refused(_("An upload can have %(limit)s files. Put them in a ZIP.") % {"limit": uploads.MOST_FILES})
        uploads.write(current, len(current.file_names) - 1, offset, chunks)


def read(member: Member, run: Import) -> None:
    """All files have come. The preview is made in the background."""
    with _changing(member, run, "read", State.RECEIVING) as current:
        if not current.file_names:
            raise Refused(_("Choose a file first."))
        _hand_to_job(current, State.READING)


def read_here(member: Member, run: Import, names: list[str]) -> None:
    """The files are on this machine, and the caller reads them where they lie."""
    with _changing(member, run, "read", State.RECEIVING) as current:
        current.file_names, current.state = [storable(name) for name in names], State.READING


def shown(run: Import) -> understood.Understood:
    return understood.load(uploads.understood_path(run)) if run.state == State.READY else understood.Understood()


def answer(
    member: Member,
    run: Import,
    *,
    me: list[str] | None = None,
    read_as: ReadAs | None = None,
    date_order: DateOrder | None = None,
    project: Project | None = None,
    here: bool = False,
) -> None:
    """Make the preview again, with what the member has said about it. `here` leaves that to the caller."""
    with _changing(member, run, "answer", State.READY, *([State.FAILED] if run.can_reread else [])) as current:
        _note_answers(current, me, project)
        before = current.read_as, current.date_order
        current.read_as = before[0] if read_as is None else read_as
        current.date_order = before[1] if date_order is None else date_order
        if current.state == State.FAILED or before != (current.read_as, current.date_order):
            if not current.can_reread:
                raise Refused(_("Only plain text can be read in another way."))
            current.total_work = 0
        current.state, current.error = State.READING, ""
        if not here:
            _hand_to_job(current, State.READING)


def start(
    member: Member, run: Import, distill: Distill = None, project: Project | None = None, me: list[str] | None = None
) -> None:
    with _changing(member, run, "start", State.READY) as current:
        if distill:
            current.distill_since = BEGINNING if distill == "all" else timezone.now() - timedelta(days=distill)
        _note_answers(current, me, project)
        uploads.remove_files(current)
        _hand_to_job(current, State.RUNNING)


def pause(member: Member, run: Import) -> None:
    with _changing(member, run, "pause", State.RUNNING) as current:
        current.state = State.PAUSED


def resume(member: Member, run: Import) -> None:
    with _changing(member, run, "resume", State.PAUSED) as current:
        _hand_to_job(current, State.RUNNING)


def cancel(member: Member, run: Import) -> None:
    """What is in already stays, until it is undone."""
    with _changing(member, run, "cancel", *UNFINISHED) as current:
        current.state = State.CANCELLED


def undo(member: Member, run: Import) -> None:
    with _changing(member, run, "undo", *ENDED) as current:
        # What lies there is out of the member's reach, and would stay without a word.
        if Project.objects.filter(id=current.project_id).exclude(memberships__member=member).exists():
            raise Refused(_("You are no longer in the project that this was for."))
        current.total_work, current.done_work, current.error = current.additions.count(), 0, ""
        _hand_to_job(current, State.UNDOING)


def remove(member: Member, run: Import) -> None:
    """Delete the report. What was imported stays, and can no longer be undone as a whole."""
    with member_scope(member):
        with _changing(member, run, "remove", *ENDED, State.UNDONE) as current:
            current.can_reread = False
        Import.objects.filter(id=run.id).delete()
        # A dry run leaves nothing behind.
        if run.done_work:
            events.deleted(run.id)


@contextmanager
def _changing(member: Member, run: Import, action: str, *states: str) -> Iterator[Import]:
    try:
        with running.locked(member, run.id, *states) as current:
            yield current
            if action:
                audit.record(f"import.{action}", member, run.id)
    except running.Stopped:
        state = get(member, run.id).get_state_display()
        raise Refused(_("That cannot be done now. The import's state is: %(state)s.") % {"state": state}) from None


def _note_answers(run: Import, me: list[str] | None, project: Project | None) -> None:
    run.me = run.me if me is None else shown(run).named(me)
    run.project_id = project.id if project else run.project_id


def _hand_to_job(run: Import, state: str) -> None:
    run.state = state
    queue.enqueue(tasks.advance, run.space, run.id, run.member_id)
