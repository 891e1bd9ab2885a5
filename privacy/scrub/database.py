"""A scrub's work inside PostgreSQL, as the owner role."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import OperationalError, connections
from django.utils.translation import gettext as _
from psycopg import errors

from accounts.errors import Refused
from accounts.locks import TRY_UPKEEP

TABLES = """
SELECT oid::regclass::text, pg_total_relation_size(oid) FROM pg_class
WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace AND pg_has_role(relowner, 'USAGE') ORDER BY 2
"""
# A replication slot or a prepared transaction keeps dead rows alive just as an open transaction does.
OLDER_SNAPSHOTS = """
SELECT count(*) FROM (
    SELECT unnest(ARRAY[backend_xmin, backend_xid]) FROM pg_stat_activity
    WHERE pid <> pg_backend_pid() AND backend_type IS DISTINCT FROM 'autovacuum worker'
        AND (datname = current_database() OR datname IS NULL OR backend_xid IS NOT NULL)
    UNION ALL SELECT unnest(ARRAY[xmin, catalog_xmin]) FROM pg_replication_slots
    UNION ALL SELECT transaction FROM pg_prepared_xacts
) AS held (oldest) WHERE age(oldest) >= age(%s::xid)
"""


class Database:
    def __init__(self, patience: timedelta, report: Callable[[str], object]) -> None:
        self.patience, self.report = patience, report

    @classmethod
    @contextmanager
    def exclusive(cls, patience: timedelta, report: Callable[[str], object]) -> Iterator["Database"]:
        database = cls(patience, report)
        try:
            database.wait(
                lambda: database.value(TRY_UPKEEP),
                _("A backup or another scrub is running."),
            )
            yield database
        finally:
            # Gives up the lock, and the settings made here.
            connections["owner"].close()

    def rows(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        with connections["owner"].cursor() as cursor:
            cursor.execute(sql, parameters or None)  # type: ignore[arg-type]
            return cursor.fetchall() if cursor.description else []

    def value(self, sql: str, *parameters: object) -> Any:
        return self.rows(sql, *parameters)[0][0]

    def wait(self, is_done: Callable[[], object], obstacle: str) -> None:
        start, is_reported = time.monotonic(), False
        while not is_done():
            waited = time.monotonic() - start
            if waited > self.patience.total_seconds():
                raise Refused(_("The scrub could not finish. %(obstacle)s") % {"obstacle": obstacle})
            if waited > 2 and not is_reported:
                self.report(_("Waiting. %(obstacle)s") % {"obstacle": obstacle})
                is_reported = True
            time.sleep(0.05)

    def table_sizes(self) -> dict[str, int]:
        return dict(self.rows(TABLES))

    def outlast_snapshots(self) -> None:
        """A rewrite copies every dead row that some transaction could still see."""
        now = self.value("SELECT pg_current_xact_id()::xid::text")
        self.wait(
            lambda: not self.value(OLDER_SNAPSHOTS, now),
            _("An older transaction, such as a backup or an export, can still see what was deleted."),
        )

    def rewrite_tables(self) -> None:
        """Each with its indexes and its long values."""
        for table in self.table_sizes():
            self._rewrite(table)

    def rewrite_statistics(self) -> bool:
        may_delete = self.value("SELECT has_table_privilege('pg_statistic', 'DELETE')")
        if may_delete:
            # ANALYZE leaves the old samples of a table that is now empty.
            self.rows(
                "DELETE FROM pg_statistic WHERE starelid IN"
                " (SELECT oid FROM pg_class WHERE relnamespace = current_schema()::regnamespace)"
            )
        self.rows(f"ANALYZE {', '.join(self.table_sizes())}")
        self.outlast_snapshots()
        # Without the right to it, VACUUM only warns.
        old_file = self.value("SELECT pg_relation_filenode('pg_statistic')")
        self._rewrite("pg_statistic")
        return may_delete and old_file != self.value("SELECT pg_relation_filenode('pg_statistic')")

    def drop_wal(self) -> bool:
        """A checkpoint deletes the segments before the current one, and the files of the rewritten tables."""
        if not self.value("SELECT current_setting('is_superuser')::boolean AND NOT pg_is_in_recovery()"):
            return False
        last_with_old_rows = self.value("SELECT pg_walfile_name(pg_switch_wal() - 1)")
        self.rows("CHECKPOINT")
        left = "SELECT count(*) FROM pg_ls_waldir() WHERE name ~ '^[0-9A-F]{24}$' AND name <= %s"
        return not self.value(left, last_with_old_rows) and self.value("SHOW wal_recycle") == "off"

    def _rewrite(self, table: str) -> None:
        def attempt() -> bool:
            try:
                self.rows(f"VACUUM FULL {table}")
            except OperationalError as error:
                if isinstance(error.__cause__, errors.DiskFull):
                    raise Refused(_("The scrub could not finish. The database's disk is full.")) from None
                if not isinstance(error.__cause__, errors.LockNotAvailable | errors.DeadlockDetected):
                    raise
                return False
            return True

        # Everyone who wants the table queues behind a waiting rewrite, so it soon gives up its place and asks again.
        self.rows("SET lock_timeout = '2s'")
        self.wait(attempt, _("A long transaction is using the table %(table)s.") % {"table": table})
        self.rows("RESET lock_timeout")
