"""Opens the database for a command: running, migrated, and under a role that row-level security binds."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress

import psycopg
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, OperationalError, connection, connections
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from accounts.locks import RELEASE_UPKEEP, TAKE_UPKEEP
from operations import safeguards
from operations.folders import StartError
from operations.postgres import pgvector
from operations.postgres.attach import attached

OLDEST_POSTGRES = 160000
# A table that exists only from the start of a restore to its end.
RESTORING = "natmem_restoring"

_probing = threading.Lock()


@contextmanager
def running() -> Iterator[None]:
    if fault := safeguards.missing_database():
        raise StartError(fault)
    with attached(settings.DATA_DIR) if settings.EMBEDDED_DATABASE else nullcontext():
        try:
            yield
        finally:
            disconnect()


@contextmanager
def opened() -> Iterator[None]:
    with running():
        require_usable()
        if RESTORING in connections["owner"].introspection.table_names():
            raise StartError("A restore is under way here, or was interrupted. Let it end, or run it again.")
        if is_behind():
            _upgrade()
        if settings.EMBEDDED_DATABASE and pgvector.is_behind_its_library():
            with upkeep_lock():
                pgvector.update()
        connections["owner"].close()
        yield


def disconnect() -> None:
    connections.close_all()
    connection.close_pool()  # type: ignore[attr-defined]


def takes_connections() -> bool:
    """The pool's connections outlive faults that stop every new one, and with it backups and scrubs."""
    parameters = connection.get_connection_params()
    parameters.setdefault("connect_timeout", 5)
    try:
        # One at a time, since anyone may ask.
        with _probing:
            psycopg.connect(**parameters).close()
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except (psycopg.Error, DatabaseError):
        return False
    return True


def require_usable() -> None:
    # Outside the pool, which would wait out its time and then not give the cause.
    try:
        with psycopg.connect(**connection.get_connection_params()) as app:
            [(role, bypasses)] = app.execute(
                "SELECT rolname, rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user"
            ).fetchall()
            version = app.info.server_version
        connections["owner"].ensure_connection()
    except (psycopg.Error, OperationalError) as error:
        raise StartError(f"The database cannot be reached: {error}\nStart it, or correct its URL.") from None
    if bypasses:
        raise StartError(
            f"The database role {role} bypasses row-level security, which keeps members apart. "
            "Name a role without SUPERUSER and BYPASSRLS in NATMEM_DATABASE_URL."
        )
    if version < OLDEST_POSTGRES:
        raise StartError(
            f"natmem needs PostgreSQL {OLDEST_POSTGRES // 10000} or later, and this is {version // 10000}."
        )


@contextmanager
def upkeep_lock() -> Iterator[None]:
    owner = connections["owner"]
    with owner.cursor() as cursor:
        cursor.execute(TAKE_UPKEEP)
    try:
        yield
    finally:
        # A connection that is lost has let go of it already.
        with suppress(DatabaseError), owner.cursor() as cursor:
            cursor.execute(RELEASE_UPKEEP)


def holds_data() -> bool:
    owner = connections["owner"]
    with owner.cursor() as cursor:
        has_table = "accounts_workspace" in owner.introspection.table_names()
        return has_table and bool(cursor.execute("SELECT 1 FROM accounts_workspace LIMIT 1").fetchone())


def is_behind() -> bool:
    executor = MigrationExecutor(connections["owner"])
    if unknown(executor.loader.applied_migrations, executor.loader):
        raise StartError("This data was written by a newer natmem. Upgrade natmem to open it.")
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def unknown(applied: Iterable[tuple], loader: MigrationLoader) -> set[tuple]:
    squashed = {tuple(old) for migration in loader.disk_migrations.values() for old in migration.replaces}
    return set(applied) - loader.disk_migrations.keys() - squashed


def _upgrade() -> None:
    with upkeep_lock():
        if is_behind():
            migrate()


def migrate(*, backup: bool = True) -> None:
    try:
        call_command("migrate", verbosity=0, backup=backup)
    except DatabaseError as error:
        raise StartError(
            f"The database could not be set up: {str(error).splitlines()[0]}\n"
            "An outside database needs `CREATE EXTENSION vector`, and a role that may create tables in it."
        ) from None


def grant_new_tables() -> None:
    """A default privilege also covers the vector tables, which are created later."""
    with connections["owner"].cursor() as cursor:
        cursor.execute(f"ALTER DEFAULT PRIVILEGES GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO {_app_role()}")


def protect_audit_log() -> None:
    owner = connections["owner"]
    has_own_role = owner.settings_dict["USER"] != connection.settings_dict["USER"]
    if has_own_role and "accounts_auditentry" in owner.introspection.table_names():
        with owner.cursor() as cursor:
            cursor.execute(f"REVOKE UPDATE, DELETE ON accounts_auditentry FROM {_app_role()}")


def _app_role() -> str:
    return connection.ops.quote_name(role) if (role := connection.settings_dict["USER"]) else "CURRENT_USER"
