"""Runs jobs. A claim is a lease that a heartbeat renews, so the job of a killed worker is taken up by another."""

import errno
import logging
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from celery import shared_task
from django.db import DatabaseError, InterfaceError, OperationalError, connection, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from accounts.epochs import Stale
from inference.cores import give_way
from inference.engines import ModelError, ModelUnavailable
from jobs.kinds import KINDS, Failure, NotYet
from jobs.models import Job, Lane

LEASE = timedelta(seconds=30)
ATTEMPTS = 4
FIRST_RETRY = timedelta(seconds=2)
OUTAGE_RETRY = timedelta(seconds=5)
# A worker's death is seldom its job's fault, but one job that crashes llama.cpp must not take the server down for ever.
DEATHS_BEFORE_PAUSE = 3
MOST_DEATHS = 20
LONGEST_PAUSE = timedelta(minutes=10)

logger = logging.getLogger(__name__)
_lane_locks = {lane: threading.Lock() for lane in Lane.values}


@shared_task(name="jobs.drain")
def drain(lane: str) -> None:
    if not _lane_locks[lane].acquire(blocking=False):
        return
    try:
        schedule_periodic(lane)
        while run_next(lane):
            give_way()
    except (DatabaseError, InterfaceError):
        logger.exception("The %s lane lost the database, and will try again", lane)
    finally:
        _lane_locks[lane].release()
        connection.close()


def schedule_periodic(lane: str) -> None:
    """A periodic job is one row that is put back after each run, so one missed during downtime runs at the start."""
    periodic = [kind.name for kind in KINDS.values() if kind.every and kind.lane == lane]
    rows = [Job(id=uuid.uuid5(uuid.NAMESPACE_OID, name), kind=name, lane=lane) for name in periodic]
    Job.objects.bulk_create(rows, ignore_conflicts=True)


def run_next(lane: str) -> bool:
    job = _claim(lane)
    if job is None:
        return False
    if job.state != Job.State.RUNNING:
        return True
    try:
        with _heartbeat(job):
            KINDS[job.kind].handle(job)
    except NotYet as pause:
        # A long job works in slices, and each one that ends wipes out the failures before it.
        _put_back(job, pause.after, attempts=0)
    except (Stale, ModelUnavailable):
        _put_back(job, FIRST_RETRY, attempts=job.attempts - 1)
    except Exception as error:
        logger.exception("Job %s (%s) failed", job.id, job.kind)
        if _is_outage(error):
            connection.close()
            _put_back(job, OUTAGE_RETRY, attempts=job.attempts - 1)
        else:
            _fail(job, str(error) if isinstance(error, Failure | ModelError) else type(error).__name__)
    else:
        _finish(job)
    return True


def _is_outage(error: Exception) -> bool:
    """A lost database, a deadlock or a full disk is not the job's fault. A row over one of PostgreSQL's limits is."""
    if isinstance(error, OperationalError | InterfaceError):
        return not (getattr(error.__cause__, "sqlstate", None) or "").startswith("54")
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


@transaction.atomic
def _claim(lane: str) -> Job | None:
    now = timezone.now()
    twin = Job.objects.filter(
        kind=OuterRef("kind"), target_id=OuterRef("target_id"), state=Job.State.RUNNING, run_at__gt=now
    )
    due = Job.objects.filter(~Exists(twin), lane=lane, run_at__lte=now).exclude(state=Job.State.FAILED)
    job = due.order_by("run_at").select_for_update(skip_locked=True).first()
    if job is None:
        return None
    if job.state == Job.State.RUNNING:
        _after_death(job)
    else:
        job.state, job.run_at, job.attempts = Job.State.RUNNING, now + LEASE, job.attempts + 1
    job.save()
    return job


def _after_death(job: Job) -> None:
    """The job's lease ran out. It goes on at once, or after a pause that doubles with each death."""
    job.deaths += 1
    pause = min(FIRST_RETRY * 2 ** min(job.deaths - DEATHS_BEFORE_PAUSE, MOST_DEATHS), LONGEST_PAUSE)
    if job.deaths < DEATHS_BEFORE_PAUSE:
        job.run_at = timezone.now() + LEASE
    elif job.deaths < MOST_DEATHS or job.space_id is None:
        job.state, job.run_at, job.attempts = Job.State.WAITING, timezone.now() + pause, job.attempts - 1
    else:
        job.state, job.deaths, job.error = Job.State.FAILED, 0, "natmem stopped each time that it ran this."


def _claimed(job: Job) -> QuerySet[Job]:
    """The job's row, unless its lease ran out and another worker has it."""
    return Job.objects.filter(id=job.id, attempts=job.attempts, deaths=job.deaths, state=Job.State.RUNNING)


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE.total_seconds() / 3):
            with suppress(DatabaseError, InterfaceError):
                _claimed(job).update(run_at=timezone.now() + LEASE)
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _put_back(job: Job, after: timedelta, attempts: int, error: str = "") -> None:
    run_at = timezone.now() + after
    _claimed(job).update(state=Job.State.WAITING, run_at=run_at, attempts=attempts, deaths=0, error=error)


def _finish(job: Job) -> None:
    if every := KINDS[job.kind].every:
        _put_back(job, every, attempts=0)
    else:
        _claimed(job).delete()


def _fail(job: Job, error: str) -> None:
    if job.attempts < ATTEMPTS:
        _put_back(job, FIRST_RETRY * 3 ** (job.attempts - 1), job.attempts, error)
    elif job.kind in KINDS and (every := KINDS[job.kind].every):
        _put_back(job, every, 0, error)
    else:
        _claimed(job).update(state=Job.State.FAILED, deaths=0, error=error)
