"""pgvector in the database: its version, and a way round the fault of those before 0.8.4."""

from contextlib import closing
from datetime import timedelta

from django.db import connection, connections

from jobs.kinds import job
from jobs.models import Job, Lane
from operations.postgres import releases

GRAPHS = """
SELECT indrelid::regclass, coalesce('vacuum_index_cleanup=off' = ANY(owner.reloptions), false)
FROM pg_index JOIN pg_class graph ON graph.oid = indexrelid JOIN pg_class owner ON owner.oid = indrelid
WHERE graph.relam = (SELECT oid FROM pg_am WHERE amname = 'hnsw') AND owner.relname LIKE 'memories_vector_%'
"""


def versions() -> tuple[str, str]:
    """That of the server's library, and that of its functions in this database."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT default_version, installed_version FROM pg_available_extensions WHERE name = 'vector'")
        return cursor.fetchone()


def is_behind_its_library() -> bool:
    library, functions = versions()
    return releases.number(functions) < releases.number(library)


def update() -> None:
    with connections["owner"].cursor() as cursor:
        cursor.execute("ALTER EXTENSION vector UPDATE")


@job("pgvector.guard_graphs", Lane.UPKEEP, every=timedelta(minutes=5))
def guard_graphs(job: Job) -> None:
    """Keeps VACUUM off the graphs while it could corrupt them. A scrub builds each anew, without its dead rows."""
    is_faulty = releases.number(versions()[0]) < releases.number(releases.SAFE_VACUUM)
    with connection.cursor() as cursor:
        tables = [table for table, is_guarded in cursor.execute(GRAPHS).fetchall() if is_guarded != is_faulty]
    for table in tables:
        with closing(connections["owner"]) as owner, owner.cursor() as cursor:
            cursor.execute(f"ALTER TABLE {table} SET (vacuum_index_cleanup = {'off' if is_faulty else 'auto'})")
