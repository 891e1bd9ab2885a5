"""The audit log, and the one way into spaces that are not one's own."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from uuid import UUID

from accounts import journal
from accounts.models import AuditEntry, Member
from accounts.scope import in_force, scope

Detail = int | bool | UUID | list[UUID] | None


def record(action: str, by: Member | None, target_id: UUID | None = None, **details: Detail) -> None:
    """Append an entry to the log of the workspace in force. Without a member, natmem itself or its operator acted."""
    entry = AuditEntry.objects.create(
        workspace_id=in_force().workspace_id,
        actor_id=by.id if by else None,
        action=action,
        target_id=target_id,
        details={name: _plain(value) for name, value in details.items()},
    )
    if action in journal.AUDITED:
        journal.note(action, target_id, workspace=entry.workspace_id, by=entry.actor_id, **entry.details)


def _plain(value: Detail) -> object:
    if isinstance(value, list):
        return sorted(map(str, value))
    return str(value) if isinstance(value, UUID) else value


@contextmanager
def crossing(space_ids: Iterable[UUID], purpose: str, by: Member | None) -> Iterator[None]:
    """Widen the scope in force, for forgetting, sharing, retention or an admin's review, and log that it happened."""
    current = in_force()
    others = set(space_ids) - current.space_ids
    if others:
        record(f"cross.{purpose}", by, spaces=list(others))
    with scope(current.workspace_id, current.space_ids | others):
        yield
