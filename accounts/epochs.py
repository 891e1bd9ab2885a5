"""A space's epoch rises with each deletion, correction or lost membership.

Slow work reads the epochs before it reads any content, and confirms them as it commits. So nothing in flight can
bring back what was deleted meanwhile. Whoever deletes raises them before looking for what must go.
"""

from collections.abc import Iterable
from uuid import UUID

from django.db import connection
from django.db.models import F

from accounts.models import Space
from accounts.scope import in_force

Epochs = dict[UUID, int]


class Stale(Exception):
    """Something that the work read has since been deleted or corrected."""


def read(space_ids: Iterable[UUID]) -> Epochs:
    return dict(Space.objects.filter(id__in=space_ids).values_list("id", "epoch"))


def hold(space_ids: Iterable[UUID]) -> Epochs:
    """Wait for any deletion under way, and hold off the next until this transaction ends."""
    _lock("pg_advisory_xact_lock_shared")
    return read(space_ids)


def confirm(epochs: Epochs) -> None:
    if hold(epochs) != epochs:
        raise Stale


def advance(space_ids: Iterable[UUID]) -> None:
    _lock("pg_advisory_xact_lock")
    Space.objects.filter(id__in=list(space_ids)).update(epoch=F("epoch") + 1)


def _lock(function: str) -> None:
    # One lock a workspace. A deletion finds its spaces as it follows edges, so a lock on each could deadlock.
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(hashtextextended(%s, 2))", [str(in_force().workspace_id)])
