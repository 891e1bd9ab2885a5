"""What a person sets on a fact without changing its words."""

from datetime import datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit, epochs
from accounts.errors import Refused
from accounts.models import Member, Space, Workspace
from accounts.scope import scope
from jobs.kinds import job
from jobs.models import Job, Lane
from memories.actions import repeats
from memories.actions.changing import changing
from memories.ledger.changes import announce_change
from memories.ledger.copies import current_copies, shared_versions
from memories.ledger.versions import retire
from memories.models import Record


def pin(member: Member, record: Record, pinned: bool = True) -> Record:
    """A pinned fact is in every prompt."""
    with changing(member, record, rewrites=False) as record:
        if pinned:
            _require_current_fact(record)
        record.pinned = pinned
        record.save(update_fields=["pinned"])
        audit.record("memory.pin", member, record.id, on=pinned)
    return record


def set_expiry(member: Member, record: Record, expires_at: datetime | None) -> Record:
    """Then the fact and its shared copies stop being current. They stay as history."""
    is_past = expires_at is not None and expires_at <= timezone.now()
    with changing(member, record, rewrites=is_past) as record:
        _require_current_fact(record)
        holders = [record.id, *repeats.gather(record), *current_copies(record).values_list("id", flat=True)]
        Record.objects.filter(id__in=holders).update(expires_at=expires_at)
        if is_past:
            retire(holders, Record.Status.EXPIRED)
        audit.record("memory.expiry", member, record.id, on=expires_at is not None)
        record.refresh_from_db(fields=["expires_at", "status", "status_changed_at", "review", "conflicts_with"])
    return record


def set_promise(member: Member, record: Record, state: str) -> Record:
    if state not in Record.Promise.values:
        raise Refused(_("A promise is open, kept or dropped."))
    with changing(member, record, rewrites=False) as record:
        if not record.promise:
            raise Refused(_("This memory is not a promise."))
        _require_current_fact(record)
        # A promise that a teammate reworded is still the same promise.
        shared = shared_versions(record).filter(status=Record.Status.ACTIVE).exclude(promise="")
        Record.objects.filter(id__in=[record.id, *shared.values_list("id", flat=True)]).update(promise=state)
        audit.record(f"memory.promise_{state}", member, record.id)
        record.promise = state
    return record


@job("memory.expire", Lane.UPKEEP, every=timedelta(minutes=5))
def expire_due(job: Job) -> None:
    for workspace_id in Workspace.objects.values_list("id", flat=True):
        with scope(workspace_id), scope(workspace_id, Space.objects.values_list("id", flat=True)):
            due = Record.objects.filter(status=Record.Status.ACTIVE, expires_at__lte=timezone.now())
            if space_ids := set(due.values_list("space_id", flat=True)):
                epochs.advance(space_ids)
                record_ids = list(due.values_list("id", flat=True))
                retire(record_ids, Record.Status.EXPIRED)
                audit.record("memory.expire", None, records=len(record_ids))
                announce_change(space_ids)


def _require_current_fact(record: Record) -> None:
    if (record.kind, record.status) != (Record.Kind.FACT, Record.Status.ACTIVE):
        raise Refused(_("This can be done only to a current fact."))
