"""Whom a change concerns, and who must hear of it."""

from collections.abc import Collection
from uuid import UUID

from accounts import events
from accounts.models import Space
from memories.models import Record, Source


def owners(rows: Collection[Record | Source]) -> list[UUID]:
    """A private row is its member's. A shared one is its project's, and theirs who worded it."""
    spaces = Space.objects.in_bulk({row.space_id for row in rows})
    found: set[UUID | None] = {space.member_id or space.project_id for space in spaces.values()}
    found |= {getattr(row, "editor_id", None) or row.author_id for row in rows if not spaces[row.space_id].member_id}
    return [each for each in found if each]


def announce_change(space_ids: Collection[UUID]) -> None:
    """After a correction or a deletion: no saved model state, and no open page, may go on showing the old words."""
    events.broadcast("drop_states")
    for space_id in space_ids:
        events.memory_changed(space_id)
