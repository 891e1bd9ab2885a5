"""Copies every table into an archive, as of one moment.

pg_dump cannot do this: forced row-level security hides every row from an owner that is no superuser, and its output
does not load into an older PostgreSQL. Only rows are copied. The migrations make the tables again.
"""

import io
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from django.db import connections, transaction

# A restore must not revive a sign-in that has since been ended, or a one-time link that has been used.
LEFT_OUT = ("django_migrations", "django_session", "natmem_site_signin", "axes_", "privacy_invitation")
SPACES_A_PASS = 500
# A temporary conversation is left out, and so is every row that points to it, to its sources or to their records.
POINTERS = ("id", "conversation_id", "source_id", "record_id", "child_id", "parent_id", "target_id")
TEMPORARY = """
    WITH talk AS (SELECT id FROM chat_conversation WHERE kind = 'temporary'),
        said AS (SELECT id FROM memories_source WHERE conversation_id IN (TABLE talk))
    TABLE talk UNION TABLE said
    UNION SELECT id FROM memories_record WHERE conversation_id IN (TABLE talk)
    UNION SELECT id FROM memories_record WHERE source_id IN (TABLE said)
"""

TABLES = """
    SELECT relname, row_security_active(c.oid),
        ARRAY(SELECT attname::text FROM pg_attribute
              WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum),
        EXISTS (SELECT FROM pg_policy WHERE polrelid = c.oid AND pg_get_expr(polqual, c.oid) LIKE '%natmem.spaces%'),
        ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND atttypid = 'uuid'::regtype)
    FROM pg_class c
    WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r'
        AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e')
    ORDER BY relname
"""

Scopes = list[tuple[str, list[str]]]


def write(archive: ZipFile) -> dict[str, Any]:
    """Returns the manifest's part about the database."""
    owner = connections["owner"]
    with transaction.atomic(using="owner"), owner.cursor() as cursor, owner.wrap_database_errors:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL statement_timeout = 0")
        listed = cursor.execute(TABLES).fetchall()
        spaces = _spaces(cursor) if any(is_guarded for _, is_guarded, *_ in listed) else []
        temporary, tables = _temporary(cursor, spaces), {}
        for name, is_guarded, columns, by_space, id_columns in listed:
            if not name.startswith(LEFT_OUT):
                scopes = list(_passes(spaces, by_space)) if is_guarded else [("", [])]
                rows = f"SELECT {quoted(*columns)} FROM {quoted(name)} {_without(temporary, name, id_columns)}"
                tables[name] = {"columns": columns, "rows": _copy(cursor, archive, name, rows, scopes)}
        sequences = "SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = current_schema()"
        return {
            "migrations": cursor.execute("SELECT app, name FROM django_migrations ORDER BY id").fetchall(),
            "tables": tables,
            "sequences": {
                name: value
                for name, value in cursor.execute(sequences).fetchall()
                if value and not name.startswith(LEFT_OUT)
            },
        }


def quoted(*names: str) -> str:
    return ", ".join('"{}"'.format(name.replace('"', '""')) for name in names)


def _spaces(cursor: Any) -> Scopes:
    found = []
    for (workspace,) in cursor.execute("SELECT id::text FROM accounts_workspace").fetchall():
        _enter(cursor, workspace, [])
        found.append((workspace, [row[0] for row in cursor.execute("SELECT id::text FROM accounts_space").fetchall()]))
    return found


def _passes(spaces: Scopes, by_space: bool) -> Iterator[tuple[str, list[str]]]:
    for workspace, ids in spaces:
        if by_space:
            yield from ((workspace, ids[at : at + SPACES_A_PASS]) for at in range(0, len(ids), SPACES_A_PASS))
        else:
            yield workspace, []


def _temporary(cursor: Any, spaces: Scopes) -> list[str]:
    found: list[str] = []
    for workspace, ids in list(_passes(spaces, by_space=True)) or [("", [])]:
        _enter(cursor, workspace, ids)
        found += [str(row_id) for (row_id,) in cursor.execute(TEMPORARY).fetchall()]
    return found


def _without(ids: list[str], table: str, id_columns: list[str]) -> str:
    # The audit log holds no words, and its chain needs every entry.
    pointers = [each for each in id_columns if each in POINTERS and table != "accounts_auditentry"]
    if not (ids and pointers):
        return ""
    listed = f"'{{{','.join(ids)}}}'::uuid[]"
    return "WHERE " + " AND ".join(f"({column} = ANY({listed})) IS NOT TRUE" for column in pointers)


def _enter(cursor: Any, workspace: str, spaces: list[str]) -> None:
    cursor.execute(
        "SELECT set_config('natmem.workspace', %s, true), set_config('natmem.spaces', %s, true)",
        [workspace, f"{{{','.join(spaces)}}}"],
    )


def _copy(cursor: Any, archive: ZipFile, table: str, query: str, scopes: Scopes) -> int:
    rows = 0
    entry: Any = archive.open(f"tables/{table}.tsv", "w", force_zip64=True)
    with io.BufferedWriter(entry, 1 << 20) as file:
        for workspace, spaces in scopes:
            _enter(cursor, workspace, spaces)
            with cursor.copy(f"COPY ({query}) TO STDOUT") as copy:
                file.writelines(copy)
            rows += cursor.rowcount
    return rows
