"""Every advisory lock. They are taken in the order of this list, and before any row lock, so that none can deadlock.

1. `UPKEEP`: a migration, a backup, a restore and a scrub take turns.
2. `creating` a row, `imports_of` a member, `histories_in` or `documents_in` a space: what is sent twice gets in once.
3. `against_deletions` and `for_deletion`: a lock on each member's private spaces, and one on each shared space.
4. `forming_in` a space: one writer of facts at a time.
5. The end of a workspace's audit log, which a trigger takes as the transaction commits.

All but the first last until the transaction ends.

The third kind has no order, since a deletion finds its spaces as it follows edges. Instead, each call takes all its
locks or none, and work that commits names all its spaces in its first call. So only a deletion ever waits for one of
them while it has another, and a workspace's deletions take turns.
"""

import time
from collections.abc import Collection
from uuid import UUID

from django.db import connection, transaction

# How long a deletion lets others go ahead of it in a shared space.
PATIENCE_SECONDS = 20
POLL_SECONDS = 0.02

UPKEEP = 0x6E61746D
# On the owner's connection, for as long as it is kept.
TAKE_UPKEEP, TRY_UPKEEP, RELEASE_UPKEEP = (
    f"SELECT pg_{verb}({UPKEEP})" for verb in ("advisory_lock", "try_advisory_lock", "advisory_unlock")
)


def creating(row_id: UUID) -> None:
    _take(f"creating {row_id}", 0)


def imports_of(member_id: UUID) -> None:
    _take(f"import {member_id}", 0)


def histories_in(space_id: UUID) -> None:
    _take(str(space_id), 1)


def documents_in(space_id: UUID) -> None:
    _take(f"documents {space_id}", 0)


def against_deletions(owner_ids: Collection[UUID]) -> None:
    """Shared by work that commits. An owner is a member, or a shared space."""
    _take_together(owner_ids, shared=True)


def for_deletion(workspace_id: UUID, member_ids: Collection[UUID], shared_space_ids: Collection[UUID]) -> None:
    """Had alone. To queue for a shared space would keep everyone who comes later waiting too, so it looks for a gap."""
    _take_together([*member_ids, *shared_space_ids, workspace_id], shared=False, polled=shared_space_ids)


def forming_in(space_id: UUID) -> None:
    _take(str(space_id), 3)


def _take_together(ids: Collection[UUID], *, shared: bool, polled: Collection[UUID] = ()) -> None:
    if len(ids) == 1:
        return _take(str(*ids), 2, shared=shared)
    awaited, impatient_at = None, time.monotonic() + PATIENCE_SECONDS
    while True:
        # Going back to a savepoint gives up the locks that were taken since.
        with transaction.atomic():
            if awaited in polled and time.monotonic() < impatient_at:
                time.sleep(POLL_SECONDS)
            elif awaited:
                _take(str(awaited), 2, shared=shared)
            if (awaited := _first_refused(ids, shared=shared)) is None:
                return None
            transaction.set_rollback(True)


def _first_refused(ids: Collection[UUID], *, shared: bool) -> UUID | None:
    attempt = f"pg_try_advisory_xact_lock{'_shared' * shared}(hashtextextended(id::text, 2))"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT id FROM unnest(%s::uuid[]) id WHERE NOT {attempt} LIMIT 1", [list(ids)])
        return next((refused for (refused,) in cursor), None)


def _take(name: str, seed: int, *, shared: bool = False) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_advisory_xact_lock{'_shared' * shared}(hashtextextended(%s, %s))", [name, seed])
