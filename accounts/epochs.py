"""A space's epoch rises with each deletion, correction or lost membership.

Slow work reads the epochs before it reads any content, and confirms them as it commits. So nothing in flight can
bring back what was deleted meanwhile. Whoever deletes raises them before looking for what must go.
"""

from collections.abc import Iterable
from uuid import UUID

from django.db import connection
from django.db.models import F

from accounts.models import Space

Epochs = dict[UUID, int]


class Stale(Exception):
    """Something that the work read has since been deleted or corrected."""


def read(space_ids: Iterable[UUID]) -> Epochs:
    return dict(Space.objects.filter(id__in=space_ids).values_list("id", "epoch"))


def hold(space_ids: Iterable[UUID]) -> Epochs:
    """Wait for any deletion under way in these spaces, and hold off the next until this transaction ends."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT id, epoch FROM accounts_space WHERE id = ANY(%s) ORDER BY id FOR SHARE", [[*space_ids]])
        return dict(cursor.fetchall())


def confirm(epochs: Epochs) -> None:
    if hold(epochs) != epochs:
        raise Stale


def advance(space_ids: Iterable[UUID]) -> None:
    # Locked in the order that `hold` uses, so that the two cannot deadlock.
    locked = Space.objects.filter(id__in=space_ids).order_by("id").select_for_update(no_key=True)
    Space.objects.filter(id__in=list(locked.values_list("id", flat=True))).update(epoch=F("epoch") + 1)
