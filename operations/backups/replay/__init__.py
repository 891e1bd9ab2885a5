"""Does again, in a restored database, what the journal says came after its backup."""

from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import UUID

from accounts import audit, journal
from accounts.journal.file import Copy
from accounts.models import JournalEntry, Workspace
from accounts.scope import scope
from memories import ledger
from memories.models import Tombstone
from operations.backups.replay import corrections, deletions, imports, places, requests, rights
from operations.backups.replay.later import SPARE, Later
from privacy import holds


@dataclass
class Outcome:
    deleted_again: int = 0
    # What the operator has still to do.
    remarks: list[str] = field(default_factory=list)


def apply(copy: Copy, spared: Collection[UUID] = ()) -> Outcome:
    known = JournalEntry.objects.values_list("id", flat=True)
    later = Later(copy, set(known), set(Tombstone.objects.values_list("digest", flat=True).iterator()), spared)
    JournalEntry.objects.bulk_create(later.entries, batch_size=1000)
    outcome = Outcome()
    # What a restore does again is no new decision.
    with journal.gathering() as left:
        ledger.tombstones.leave(later.gone)
        for workspace in Workspace.objects.all():
            _in_workspace(workspace, later, outcome)
    for target_id in spared:
        journal.note(SPARE, target_id)
    journal.note("restore", None, left - later.gone)
    if later.waived and any(not entry.details["member"] for entry in later.of("erasure.begin")):
        outcome.remarks.append(
            "A third party was erased after this backup. Spared things and earlier versions of documents that have "
            "come back may name them: file that request again."
        )
    return outcome


def _in_workspace(workspace: Workspace, later: Later, outcome: Outcome) -> None:
    # Before single rows, since only an erasure knows to go round what a hold covers.
    count = requests.hold_and_erase(workspace, later)
    with holds.set_aside():
        count += deletions.delete_rows(workspace, later)
        count += imports.stop(workspace, later)
        places.move_conversations(workspace, later)
        count += places.delete_projects(workspace, later)
    corrections.take_back(workspace, later)
    requests.restrict(workspace, later)
    requests.set_retention(workspace, later)
    outcome.remarks += rights.take_away(workspace, later)
    outcome.deleted_again += count
    with scope(workspace.id):
        audit.record("backup.restore", None, deleted_again=count)
