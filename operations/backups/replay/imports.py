"""An import that was paused, cancelled, undone or removed since does not go on, nor does one that may have been."""

from accounts.models import Workspace
from accounts.scope import member_scope, scope
from imports import actions, erasing, running, undoing
from imports.models import UNFINISHED, Import
from operations.backups.replay.later import Later
from privacy.workspace import space_ids

State = Import.State


def stop(workspace: Workspace, later: Later) -> int:
    with scope(workspace.id), scope(workspace.id, space_ids()):
        runs = list(Import.objects.select_related("member"))
    last = later.last("import.pause", "import.resume", "import.cancel", "import.undo", "import.undo_refused")
    cancelled, removed, count = later.last("import.cancel"), later.last("import.remove"), 0
    for run in runs:
        action = last[run.id].action if run.id in last else ""
        if action == "import.undo":
            _undo(run)
        elif run.state in UNFINISHED and (run.id in cancelled or action == "import.undo_refused"):
            _set_state(run, State.CANCELLED)
        elif run.state == State.RUNNING and (action == "import.pause" or not later.is_whole):
            _set_state(run, State.PAUSED)
        if run.id in removed or later.took(run.id):
            with member_scope(run.member):
                erasing.erase(Import.objects.filter(id=run.id))
        count += run.id in removed or later.took(run.id) or run.id in cancelled or action == "import.undo"
    return count


def _undo(run: Import) -> None:
    _set_state(run, State.UNDOING)
    while actions.get(run.member, run.id).state == State.UNDOING:
        undoing.undo_slice(run.member, run.id)


def _set_state(run: Import, state: str) -> None:
    """An import that has ended loses its files."""
    with running.locked(run.member, run.id, run.state) as current:
        current.state = state
