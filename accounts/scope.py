"""Puts a workspace and some spaces in force for one transaction. Outside a scope, content tables look empty.

A queryset is lazy: one that runs after its scope has ended finds nothing. Never call a model inside a scope,
since that would hold a transaction open for as long as the model takes.
"""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Q

from accounts.models import Member, Space


@dataclass(frozen=True)
class Scope:
    workspace_id: UUID
    space_ids: frozenset[UUID]


_in_force: ContextVar[Scope | None] = ContextVar("scope", default=None)


def in_force() -> Scope:
    if current := _in_force.get():
        return current
    raise RuntimeError("This needs a scope.")


@contextmanager
def scope(workspace_id: UUID, space_ids: Iterable[UUID] = ()) -> Iterator[None]:
    inner, outer, nested = Scope(workspace_id, frozenset(space_ids)), _in_force.get(), connection.in_atomic_block
    with transaction.atomic():
        _apply(inner)
        token = _in_force.set(inner)
        try:
            yield
        finally:
            _in_force.reset(token)
        # A setting outlives a savepoint that is released. One that is rolled back restores it.
        if nested:
            _apply(outer)


def space_scope(space: Space) -> AbstractContextManager[None]:
    return scope(space.workspace_id, [space.id])


@contextmanager
def member_scope(member: Member, *, every_project: bool = False) -> Iterator[None]:
    """Everything that a member may see: their own and the shared spaces of their projects.

    A token that is tied to a project narrows that. `every_project` is for personas and settings, which hold in all.
    """
    with scope(member.workspace_id):
        spaces = Space.objects.filter(Q(member=member) | Q(member=None), project__memberships__member=member)
        if member.confined_to and not every_project:
            spaces = spaces.filter(project_id=member.confined_to)
        inner = Scope(member.workspace_id, frozenset(spaces.values_list("id", flat=True)))
        _apply(inner)
        _in_force.set(inner)
        yield


def _apply(current: Scope | None) -> None:
    workspace, spaces = (str(current.workspace_id), ",".join(map(str, current.space_ids))) if current else ("", "")
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT set_config('natmem.workspace', %s, true), set_config('natmem.spaces', %s, true)",
            [workspace, f"{{{spaces}}}"],
        )
