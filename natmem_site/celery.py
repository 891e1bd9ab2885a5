"""The Celery app. Its messages hold nothing but a lane's name: the job rows are the truth."""

import threading

from celery import Celery
from celery.beat import EmbeddedService
from django.conf import settings

from jobs import queue
from jobs.models import Lane

POLL_SECONDS = 2

app = Celery("natmem")
app.conf.update(
    broker_url=settings.BROKER_URL,
    broker_transport_options={"polling_interval": 0.05},
    task_ignore_result=True,
    worker_prefetch_multiplier=0,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={lane: {"task": "jobs.drain", "schedule": POLL_SECONDS, "args": [lane]} for lane in Lane.values},
    imports=["jobs.worker"],
)
app.set_default()


def start_in_process() -> None:
    # One thread more than there are lanes, so that wake-ups never queue behind long jobs.
    worker = app.WorkController(pool_cls="threads", concurrency=len(Lane) + 1, without_gossip=True, without_mingle=True)
    threading.Thread(target=worker.start, name="worker", daemon=True).start()
    EmbeddedService(app, thread=True).start()
    queue.wake = lambda lane: app.send_task("jobs.drain", [lane])
