"""Every advisory lock. They are taken in the order of this list, and before any row lock, so that none can deadlock.

1. `UPKEEP`: a migration, a backup, a restore and a scrub take turns.
2. `imports_of` a member, `histories_in` or `documents_in` a space: the same thing, sent twice, gets in once.
3. `deletions_in` a workspace: shared by work that commits, and had alone by whatever deletes.
4. `forming_in` a space: one writer of facts at a time.
5. The end of a workspace's audit log, which a trigger takes as the transaction commits.

All but the first last until the transaction ends.
"""

from uuid import UUID

from django.db import connection

UPKEEP = 0x6E61746D
# On the owner's connection, for as long as it is kept.
TAKE_UPKEEP, TRY_UPKEEP, RELEASE_UPKEEP = (
    f"SELECT pg_{verb}({UPKEEP})" for verb in ("advisory_lock", "try_advisory_lock", "advisory_unlock")
)


def imports_of(member_id: UUID) -> None:
    _take(f"import {member_id}", 0)


def histories_in(space_id: UUID) -> None:
    _take(str(space_id), 1)


def documents_in(space_id: UUID) -> None:
    _take(f"documents {space_id}", 0)


def deletions_in(workspace_id: UUID, *, shared: bool) -> None:
    """One lock a workspace. A deletion finds its spaces as it follows edges, so a lock on each could deadlock."""
    _take(str(workspace_id), 2, shared=shared)


def forming_in(space_id: UUID) -> None:
    _take(str(space_id), 3)


def _take(name: str, seed: int, *, shared: bool = False) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_advisory_xact_lock{'_shared' * shared}(hashtextextended(%s, %s))", [name, seed])
