"""What was marked as never true stays so. A correction's words are in no journal, so the old ones are asked about."""

from uuid import UUID

from accounts.models import Workspace
from accounts.scope import scope
from memories import actions
from memories.models import Record
from operations.backups.replay.later import Later
from privacy.workspace import space_ids

Status = Record.Status


def take_back(workspace: Workspace, later: Later) -> None:
    last: dict[UUID, str] = {}
    for entry in later.of("memory.untrue", "memory.current", "memory.correct"):
        named = [entry.details["replaced"]] if entry.action == "memory.correct" else entry.details["records"]
        last |= dict.fromkeys(map(UUID, named), entry.action)
    untrue, corrected = ([key for key in last if last[key] == each] for each in ("memory.untrue", "memory.correct"))
    with scope(workspace.id), scope(workspace.id, space_ids()):
        believed = Record.objects.filter(status__in=[Status.ACTIVE, Status.SUPERSEDED, Status.QUARANTINED])
        for record in believed.filter(id__in=untrue):
            actions.mark_untrue(record)
        current = Record.objects.filter(id__in=corrected, kind=Record.Kind.FACT, status=Status.ACTIVE)
        current.update(review=Record.Review.ENDED, conflicts_with=None)
