"""The audit log, and the one way into spaces that are not one's own."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from uuid import UUID

from accounts import journal, notices
from accounts.models import AuditEntry, Member
from accounts.scope import in_force, scope

Detail = int | bool | UUID | list[UUID] | None
_owners: ContextVar[list[UUID] | None] = ContextVar("owners", default=None)


def record(action: str, by: Member | None, target_id: UUID | None = None, **details: Detail) -> None:
    """Append an entry to the log of the workspace in force. Without a member, natmem itself or its operator acted.

    The detail `of` lists the members and projects whose data it touched. They are told, if someone else did it.
    """
    if owners := _owners.get():
        details.setdefault("of", owners)
    entry = AuditEntry.objects.create(
        workspace_id=in_force().workspace_id,
        actor_id=by.id if by else None,
        action=action,
        target_id=target_id,
        details={name: _plain(value) for name, value in details.items()},
    )
    if action in journal.AUDITED:
        journal.note(action, target_id, workspace=entry.workspace_id, by=entry.actor_id, **entry.details)
    if isinstance(concerned := details.get("of"), list):
        notices.tell_owners(action, by, target_id, concerned)


@contextmanager
def concerning(owner_ids: list[UUID]) -> Iterator[None]:
    """Each entry that is made in here says that it touched these owners' data."""
    token = _owners.set(owner_ids)
    try:
        yield
    finally:
        _owners.reset(token)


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
