"""A space's epoch rises with each deletion, correction or lost membership.

Slow work reads the epochs before it reads any content, and confirms them as it commits. So nothing in flight can
bring back what was deleted meanwhile. Whoever deletes raises them before looking for what must go.
"""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import F

from accounts import locks
from accounts.models import Space
from accounts.scope import in_force

Epochs = dict[UUID, int]


class Stale(Exception):
    """Something that the work read has since been deleted or corrected."""


def read(space_ids: Iterable[UUID]) -> Epochs:
    return dict(Space.objects.filter(id__in=space_ids).values_list("id", "epoch"))


def hold(space_ids: Iterable[UUID]) -> Epochs:
    """Wait for any deletion under way in these spaces, and hold off the next until this transaction ends.

    Name at once every space that the transaction writes to, or has drawn on.
    """
    owners = _owners(space_ids)
    locks.against_deletions({member_id or space_id for space_id, member_id in owners.items()})
    return read(owners)


def confirm(epochs: Epochs) -> None:
    if hold(epochs) != epochs:
        raise Stale


def advance(space_ids: Iterable[UUID]) -> None:
    """Call it before any `hold`, and again for each further space that the deletion reaches, before reading there."""
    owners = _owners(space_ids)
    shared = [space_id for space_id, member_id in owners.items() if member_id is None]
    locks.for_deletion(in_force().workspace_id, set(filter(None, owners.values())), shared)
    Space.objects.filter(id__in=owners).update(epoch=F("epoch") + 1)


def _owners(space_ids: Iterable[UUID]) -> dict[UUID, UUID | None]:
    """A member's private spaces are locked as one, since rows move between them."""
    return dict(Space.objects.filter(id__in=space_ids).values_list("id", "member_id"))
