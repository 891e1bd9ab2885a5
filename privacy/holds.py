"""A legal hold keeps what it covers from retention, from erasure, and from its own members' deletions."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from uuid import UUID

from django.db.models import Q
from django.shortcuts import get_object_or_404

from accounts import audit, epochs, events
from accounts.models import Member, Project, Space
from accounts.scope import scope
from memories.actions import Held
from privacy import openings, workspace
from privacy.models import Hold

_set_aside = ContextVar("set_aside", default=False)


def held() -> Held:
    covered = [] if _set_aside.get() else list(Hold.objects.values_list("member_id", "project_id"))
    if not covered:
        return Held(frozenset(), frozenset())
    if (None, None) in covered:
        return Held(frozenset(workspace.space_ids()), frozenset(workspace.members().values_list("id", flat=True)))
    members = frozenset(member for member, _project in covered if member)
    spaces = Space.objects.filter(Q(member__in=members) | Q(project__in=[project for _member, project in covered]))
    return Held(frozenset(spaces.values_list("id", flat=True)), members)


def place(admin: Member, target: Member | Project | None, reason: str) -> Hold:
    reason = openings.checked_reason(reason)
    with scope(admin.workspace_id):
        # Waits for deletions under way, so that none commits after the hold.
        epochs.hold(workspace.space_ids())
        hold = Hold.objects.create(
            workspace_id=admin.workspace_id, placed_by=admin, reason=reason, **openings.naming(target)
        )
        audit.record("hold.place", admin, target.id if target else None, hold=hold.id)
    return hold


def release(admin: Member, hold_id: UUID) -> None:
    with scope(admin.workspace_id):
        hold = get_object_or_404(Hold, id=hold_id)
        audit.record("hold.release", admin, hold.member_id or hold.project_id, hold=hold.id)
        events.deleted(hold.id)
        hold.delete()


@contextmanager
def set_aside() -> Iterator[None]:
    """For a restore, which only does again what the holds of the time had allowed."""
    token = _set_aside.set(True)
    try:
        yield
    finally:
        _set_aside.reset(token)
