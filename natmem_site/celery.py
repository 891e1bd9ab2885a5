"""The Celery app. Its messages hold nothing but a lane's name: the job rows are the truth."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

from celery import Celery
from celery.beat import EmbeddedService, ScheduleEntry, Scheduler
from django.conf import settings
from django.db import DatabaseError, connection
from kombu.exceptions import OperationalError

from jobs import queue
from jobs.models import Lane

POLL_SECONDS = 2

logger = logging.getLogger(__name__)


class OwnPolls(Scheduler):
    """Each worker polls for itself and past the broker, so jobs still run while Redis is away."""

    producer = None

    def apply_entry(self, entry: ScheduleEntry, producer: object = None) -> None:
        threading.Thread(target=self.app.tasks[entry.task], args=entry.args, daemon=True).start()


app = Celery("natmem")
app.conf.update(
    broker_url=settings.REDIS_URL or "memory://",
    broker_connection_max_retries=None,
    broker_transport_options={"max_retries": 0} if settings.REDIS_URL else {"polling_interval": 0.05},
    task_default_queue="natmem",
    task_ignore_result=True,
    worker_prefetch_multiplier=0,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    beat_schedule={lane: {"task": "jobs.drain", "schedule": POLL_SECONDS, "args": [lane]} for lane in Lane.values},
    imports=["jobs.worker"],
)
app.set_default()


def start_worker() -> None:
    if not settings.REDIS_URL:
        # This is the only worker, so whichever ran before it is dead.
        with suppress(DatabaseError), closing(connection):
            queue.release_running()
    # One thread more than there are lanes, so that wake-ups never queue behind long jobs.
    worker = app.WorkController(pool_cls="threads", concurrency=len(Lane) + 1, without_gossip=True, without_mingle=True)
    threading.Thread(target=worker.start, name="worker", daemon=True).start()
    EmbeddedService(app, thread=True, scheduler_cls=OwnPolls).start()


def wake_workers() -> None:
    """From now on a new job wakes a worker. The request that made it does not wait for the broker."""
    sender = ThreadPoolExecutor(1, "wake")
    queue.wake = lambda lane: sender.submit(_wake, lane)


def _wake(lane: str) -> None:
    try:
        app.send_task("jobs.drain", [lane], retry=False)
    except OperationalError:
        logger.warning("Redis cannot be reached, so a job waits for the next poll")
