"""Checks of the database, the jobs, the index and the backups."""

from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.db import connection
from django.db.models import Count
from django.utils import timezone

from accounts.models import Member, Space, Workspace
from accounts.scope import scope
from inference.engines import Embedder
from jobs.models import Job
from memories.models import Record, VectorTable
from operations import lock_files
from operations.backups import inventory, schedule
from operations.doctor.findings import Finding, fault, ok, warning
from operations.postgres import pgvector, releases

LONG_WAIT = timedelta(minutes=30)
SPACES_A_PASS = 200


def database() -> Iterator[Finding]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT current_setting('server_version'), pg_database_size(current_database())")
        version, size = cursor.fetchone()
    members = Member.objects.count()
    yield ok("database", f"PostgreSQL {version}, {size / 1e6:,.0f} MB; members: {members}")
    yield from patches(version, pgvector.versions()[0])
    yield from server_log()
    if members and not Member.objects.filter(is_admin=True, is_active=True).exists():
        yield warning("database", "There is no admin", "Add one with `natmem user add NAME --admin`.")


def patches(server: str, library: str) -> Iterator[Finding]:
    remedy = "Update it on the database's server."
    if settings.EMBEDDED_DATABASE:
        remedy = "Run `natmem doctor --update`, and restart natmem. conda-forge may not have a newer one yet."
    for name, running in {"postgresql": server, "pgvector": library}.items():
        has, sound = releases.number(running), releases.number(releases.SOUND[name])
        if has[0] == sound[0] and has < sound:
            yield warning("database", f"{name} {running} is behind {releases.SOUND[name]}, which mends faults", remedy)


def server_log() -> Iterator[Finding]:
    quiet = {"log_min_error_statement": "panic", "log_error_verbosity": "terse", "log_statement": "none"}
    with connection.cursor() as cursor:
        cursor.execute("SELECT name, setting FROM pg_settings WHERE name = ANY(%s) ORDER BY name", [list(quiet)])
        loud = [name for name, value in cursor.fetchall() if value != quiet[name]]
    if loud:
        name = connection.ops.quote_name(connection.settings_dict["NAME"])
        steps = " ".join(f"ALTER DATABASE {name} SET {each} = {quiet[each]};" for each in loud)
        yield warning("database", "Its log can hold members' words, beyond any erasure", f"As a superuser: {steps}")


def queue() -> Iterator[Finding]:
    failed = Job.objects.filter(state=Job.State.FAILED).values_list("kind", "error").annotate(Count("id"))
    for kind, error, count in failed:
        remedy = "Mend the cause, and run `natmem doctor --retry`."
        yield fault("queue", f"{count} failed ({kind}): {error}", remedy)
    pending = Job.objects.exclude(state=Job.State.FAILED)
    overdue = pending.filter(run_at__lt=timezone.now() - LONG_WAIT)
    busy = pending.filter(state=Job.State.RUNNING, run_at__gt=timezone.now()).values("lane")
    if lock_files.is_served() and (stuck := overdue.exclude(lane__in=busy).count()):
        remedy = "Start `natmem worker`." if settings.REDIS_URL else "Restart natmem, and read its log."
        yield fault("queue", f"Nothing has taken up {stuck} jobs for half an hour", remedy)
    elif not failed:
        yield ok("queue", f"{pending.exclude(space_id=None).count()} waiting, none failed")


def index(embedder: Embedder | None) -> Iterator[Finding]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT indexrelid::regclass::text FROM pg_index WHERE NOT indisvalid")
        for (name,) in cursor.fetchall():
            yield fault("index", f"The index {name} is invalid", "Back up, and restore into a new folder.")
    tables = VectorTable.objects.filter(embedder=embedder.name) if embedder else VectorTable.objects.order_by("id")
    records, vectors = _count(tables.last())
    text = f"{vectors:,} of {records:,} memories can be found by meaning"
    if vectors >= records:
        yield ok("index", text)
    else:
        yield warning("index", text, "Leave natmem running until it has read the rest. Keywords find them meanwhile.")


def _count(table: VectorTable | None) -> tuple[int, int]:
    records = vectors = 0
    for workspace in Workspace.objects.all():
        with scope(workspace.id):
            spaces = list(Space.objects.values_list("id", flat=True))
        for at in range(0, len(spaces), SPACES_A_PASS):
            with scope(workspace.id, spaces[at : at + SPACES_A_PASS]), connection.cursor() as cursor:
                records += Record.objects.exclude(kind=Record.Kind.SUMMARY).count()
                vectors += (
                    cursor.execute(f"SELECT count(*) FROM {table.name} WHERE part = 0").fetchone()[0] if table else 0
                )
    return records, min(vectors, records)


def backups() -> Iterator[Finding]:
    last = next((each for each in inventory.every() if each.size), None)
    if failure := schedule.last_failure():
        yield fault("backups", failure, "Fix that, or name another folder in NATMEM_BACKUP_DIR.")
    elif last and timezone.now() - last.made_at < 2 * schedule.EVERY:
        yield ok("backups", f"the last was made {last.made_at:%Y-%m-%d %H:%M} UTC")
    elif Workspace.objects.exists():
        yield warning("backups", "There is none from the last two days", "Run `natmem backup`.")
