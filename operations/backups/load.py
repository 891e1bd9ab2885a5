"""Fills an empty database from an archive, at the migrations that the archive was made under."""

from typing import Any
from zipfile import ZipFile

from django.db import connections, transaction
from django.db.migrations.executor import MigrationExecutor

from accounts.errors import Refused
from operations import database
from operations.backups.dump import quoted

IN_SCHEMA = "= current_schema()::regnamespace"
OWN = "NOT EXISTS (SELECT FROM pg_depend WHERE objid = oid AND deptype = 'e')"


def fill(archive: ZipFile, manifest: dict[str, Any]) -> None:
    owner = connections["owner"]
    database.grant_new_tables()
    executor = MigrationExecutor(owner)
    executor.migrate([key for key in map(tuple, manifest["migrations"]) if key in executor.loader.graph.nodes])
    with transaction.atomic(using="owner"), owner.cursor() as cursor, owner.wrap_database_errors:
        cursor.execute("SET LOCAL statement_timeout = 0")
        _create_vector_tables(cursor, archive, manifest["tables"])
        rules_back = _lift_rules(cursor)
        cursor.execute(f"TRUNCATE {quoted(*manifest['tables'])}")
        for name, table in manifest["tables"].items():
            _copy(cursor, archive, name, table)
        for name, value in manifest["sequences"].items():
            cursor.execute("SELECT setval(to_regclass(%s), %s)", [quoted(name), value])
        for statement in rules_back:
            cursor.execute(statement)


def empty(*, keep: str = "") -> None:
    """Drop every table and function that the migrations made."""
    with transaction.atomic(using="owner"), connections["owner"].cursor() as cursor:
        tables = f"SELECT relname FROM pg_class WHERE relnamespace {IN_SCHEMA} AND relkind IN ('r', 'p') AND {OWN}"
        if names := [name for (name,) in cursor.execute(tables).fetchall() if name != keep]:
            cursor.execute(f"DROP TABLE {quoted(*names)} CASCADE")
        functions = (
            f"SELECT oid::regprocedure::text FROM pg_proc WHERE pronamespace {IN_SCHEMA} AND {OWN}"
            " AND pg_get_userbyid(proowner) = current_user"
        )
        for (function,) in cursor.execute(functions).fetchall():
            cursor.execute(f"DROP ROUTINE IF EXISTS {function} CASCADE")


def _create_vector_tables(cursor: Any, archive: ZipFile, tables: dict[str, Any]) -> None:
    """Each embedder's table is made when it is first used, and so by no migration."""
    if listing := tables.get("memories_vectortable"):
        _copy(cursor, archive, "memories_vectortable", listing)
        cursor.execute("SELECT create_vector_table(id, dimensions) FROM memories_vectortable")


def _lift_rules(cursor: Any) -> list[str]:
    """Take off what stops rows from going in as they were, in any order. Returns the statements that put it back."""
    keys = cursor.execute(
        "SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid) FROM pg_constraint"
        f" WHERE contype = 'f' AND connamespace {IN_SCHEMA}"
    ).fetchall()
    tables = cursor.execute(
        f"SELECT oid::regclass::text, relforcerowsecurity FROM pg_class WHERE relnamespace {IN_SCHEMA}"
        f" AND relkind = 'r' AND {OWN}"
    ).fetchall()
    for table, name, _ in keys:
        cursor.execute(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
    for table, _ in tables:
        cursor.execute(f"ALTER TABLE {table} DISABLE TRIGGER USER, NO FORCE ROW LEVEL SECURITY")
    return [
        *(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}" for table, name, definition in keys),
        *(f"ALTER TABLE {table} ENABLE TRIGGER USER" for table, _ in tables),
        *(f"ALTER TABLE {table} FORCE ROW LEVEL SECURITY" for table, was_forced in tables if was_forced),
        *(f"ANALYZE {table}" for table, _ in tables),
    ]


def _copy(cursor: Any, archive: ZipFile, name: str, table: dict[str, Any]) -> None:
    statement = f"COPY {quoted(name)} ({quoted(*table['columns'])}) FROM STDIN"
    with archive.open(f"tables/{name}.tsv") as file, cursor.copy(statement) as copy:
        while block := file.read(1 << 20):
            copy.write(block)
    if cursor.rowcount != table["rows"]:
        raise Refused(f"The backup is damaged: {name} has {cursor.rowcount} rows, and should have {table['rows']}.")
