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
    """Wait for any deletion under way, and hold off the next until this transaction ends."""
    locks.deletions_in(in_force().workspace_id, shared=True)
    return read(space_ids)


def confirm(epochs: Epochs) -> None:
    if hold(epochs) != epochs:
        raise Stale


def advance(space_ids: Iterable[UUID]) -> None:
    locks.deletions_in(in_force().workspace_id, shared=False)
    Space.objects.filter(id__in=list(space_ids)).update(epoch=F("epoch") + 1)
