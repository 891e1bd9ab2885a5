"""Opens the database for a command: running, migrated, and under a role that row-level security binds."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection, connections
from django.db.migrations.executor import MigrationExecutor

from natmem_site.folders import StartError
from natmem_site.postgres.attach import attached

MIGRATION_LOCK = 0x6E61746D


@contextmanager
def running() -> Iterator[None]:
    with attached(settings.DATA_DIR) if settings.EMBEDDED_DATABASE else nullcontext():
        try:
            yield
        finally:
            connections.close_all()
            connection.close_pool()  # type: ignore[attr-defined]


@contextmanager
def opened() -> Iterator[None]:
    with running():
        try:
            connections["owner"].ensure_connection()
        except OperationalError as error:
            raise StartError(f"The database cannot be reached: {error}") from None
        _refuse_bypassing_role()
        _migrate()
        yield


def _refuse_bypassing_role() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT rolname FROM pg_roles WHERE rolname = current_user AND (rolsuper OR rolbypassrls)")
        if row := cursor.fetchone():
            raise StartError(
                f"The database role {row[0]} bypasses row-level security, which keeps members apart. "
                "Name a role without SUPERUSER and BYPASSRLS in NATMEM_DATABASE_URL."
            )


def _migrate() -> None:
    owner = connections["owner"]
    with owner.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    try:
        executor = MigrationExecutor(owner)
        if executor.loader.applied_migrations.keys() - executor.loader.disk_migrations.keys():
            raise StartError("This data was written by a newer natmem. Upgrade natmem to open it.")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
    finally:
        owner.close()
