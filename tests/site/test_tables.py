"""Finds every table, and fails on one that could hold content and has no policy."""

from django.db import connection, connections

from tests.support.people import settle, tables

# Every column, in a table without a policy, that could hold text. A new one must be added here, with its reason.
WITHOUT_CONTENT = {
    # Read at sign-in, before any scope is known.
    "accounts_workspace": {"name"},
    "accounts_member": {"name", "password", "language", "time_zone", "theme", "never_learn"},
    "accounts_token": {"label", "digest"},
    "privacy_invitation": {"digest"},
    "natmem_site_signin": {"session_id", "browser", "system"},
    # Read across spaces: ids, kinds and hashes.
    "jobs_job": {"kind", "lane", "state", "error"},
    "accounts_journalentry": {"action", "details", "digests"},
    "memories_edge": {"kind"},
    "memories_tombstone": {"digest"},
    "memories_trial": {"model"},
    "memories_vectortable": {"embedder"},
}
LIBRARIES = ("auth_", "axes_", "django_", "otp_")
TEXTLESS_TYPES = [
    "uuid",
    "int2",
    "int4",
    "int8",
    "bool",
    "float4",
    "float8",
    "timestamptz",
    "date",
    "interval",
    "_uuid",
]


def as_owner(query, *parameters):
    with connections["owner"].cursor() as cursor:
        cursor.execute(query, parameters)
        return cursor.fetchall()


def guarded():
    """Each table with forced row-level security, and what its policies test."""
    return dict(
        as_owner(
            "SELECT relname, string_agg(pg_get_expr(polqual, polrelid), ' ') FROM pg_class"
            " JOIN pg_policy ON polrelid = pg_class.oid WHERE relrowsecurity AND relforcerowsecurity GROUP BY relname"
        )
    )


def test_a_table_without_a_policy_has_no_place_for_content(ada):
    ada.remember("Something to embed, so that the vector table exists")
    settle()
    open_tables = [table for table in tables() if table not in guarded() and not table.startswith(LIBRARIES)]
    textual = as_owner(
        "SELECT table_name, array_agg(column_name::text) FROM information_schema.columns"
        " WHERE table_name = ANY(%s) AND udt_name <> ALL(%s) GROUP BY table_name",
        open_tables,
        TEXTLESS_TYPES,
    )
    assert {table: set(columns) for table, columns in textual} == WITHOUT_CONTENT


def test_a_table_with_a_space_is_guarded_by_space(postgres):
    with_space = as_owner("SELECT table_name FROM information_schema.columns WHERE column_name = 'space_id'")
    policies = guarded()
    assert {table for (table,) in with_space if "natmem.spaces" not in policies.get(table, "")} == {"jobs_job"}


def test_outside_a_scope_every_guarded_table_looks_empty(ada):
    ada.say("Remember that my locker code is K-4719")
    settle()
    filled = [table for table in guarded() if as_owner(f"SELECT FROM {table} LIMIT 1")]
    assert {"memories_source", "memories_record", "chat_message", "accounts_space"} <= set(filled)
    with connection.cursor() as cursor:
        for table in filled:
            cursor.execute(f"SELECT count(*) FROM {table}")
            assert cursor.fetchone() == (0,), table
