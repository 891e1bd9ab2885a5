from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts import audit
from accounts.errors import Refused
from accounts.models import AuditEntry, Workspace
from accounts.scope import scope
from imports import erasing
from jobs.kinds import Failure, job
from jobs.models import Job, Lane
from memories.models import Tombstone
from privacy.models import Scrub
from privacy.scrub import files, notice
from privacy.scrub.database import Database

QUIET = timedelta(hours=1)
AFTER_A_DELETION = timedelta(days=1)
# An edit leaves old bytes too, and no tombstone.
AT_ANY_RATE = timedelta(days=7)

# What a scrub could not reach. Receipts store the keys.
LIMITS = {
    "outside": _(
        "The database runs elsewhere. Its replicas, archived logs, server logs, snapshots and backups "
        "are out of natmem's reach."
    ),
    "statistics": _(
        "The database role may not clear the planner's statistics, which can hold samples of deleted text."
    ),
    "wal": _("The database's write-ahead log can hold deleted text until the server overwrites it."),
}


def run(patience: timedelta = timedelta(minutes=10), report: Callable[[str], object] = lambda line: None) -> list[str]:
    """Returns the keys of its limits. It is refused if the disk is too full, or if it has to wait for too long."""
    with Database.exclusive(patience, report) as database:
        started_at = timezone.now()
        SessionStore.clear_expired()
        erasing.sweep_uploads()
        erasing.thin_uploads()
        files.remove_scratch()
        files.remove_killed_backups()
        table_files = files.table_files(database)
        database.outlast_snapshots()
        files.require_room(database)
        with notice.shown():
            database.rewrite_tables()
        limits = [] if settings.EMBEDDED_DATABASE else ["outside"]
        if not database.rewrite_statistics():
            limits.append("statistics")
        if not database.drop_wal():
            limits.append("wal")
        files.empty_orphans(database, table_files)
        files.empty_logs()
    Scrub.objects.filter(created_at__lt=Scrub.objects.create(created_at=started_at).created_at).delete()
    for workspace_id in Workspace.objects.values_list("id", flat=True):
        with scope(workspace_id):
            audit.record("scrub", None, complete=not limits)
    return limits


@job("privacy.scrub", Lane.UPKEEP, every=timedelta(minutes=15))
def on_schedule(job: Job) -> None:
    if is_due():
        try:
            run(timedelta(seconds=30))
        except Refused as refusal:
            raise Failure(str(refusal)) from None


def is_due() -> bool:
    """After a deletion, it waits up to a day for an hour in which no member is active."""
    last = Scrub.objects.order_by("created_at").last() or Workspace.objects.order_by("created_at").first()
    if last is None:
        return False
    now = timezone.now()
    deletion = Tombstone.objects.filter(created_at__gte=last.created_at).order_by("created_at").first()
    overdue_at = deletion.created_at + AFTER_A_DELETION if deletion else last.created_at + AT_ANY_RATE
    return now >= overdue_at or (now >= overdue_at - AFTER_A_DELETION + QUIET and _is_quiet())


def _is_quiet() -> bool:
    for workspace_id in Workspace.objects.values_list("id", flat=True):
        with scope(workspace_id):
            latest = AuditEntry.objects.exclude(actor_id=None).order_by("number").last()
        if latest and latest.created_at > timezone.now() - QUIET:
            return False
    return True
