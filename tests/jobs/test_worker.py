import time
from datetime import timedelta

import pytest
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from accounts.epochs import Stale
from inference import cores
from inference.engines import ModelUnavailable
from jobs import kinds, queue, worker
from jobs.kinds import Failure, NotYet
from jobs.models import Job, Lane
from tests.inference.calls import in_thread
from tests.support.people import settle, tables_holding
from tests.support.server import eventually


@pytest.fixture
def chore(monkeypatch, ada):
    """Enqueues a job that raises each of these in turn, and returns the list of its runs."""

    def enqueue(*errors):
        runs = []

        def handle(job):
            runs.append(job)
            if len(runs) <= len(errors):
                raise errors[len(runs) - 1]

        monkeypatch.setitem(kinds.KINDS, "chore", kinds.Kind("chore", Lane.INDEXING, handle, None))
        queue.enqueue(kinds.KINDS["chore"], ada.space, ada.id, ada.id)
        return runs

    return enqueue


def test_a_job_asked_for_twice_runs_once(ada, chore):
    chore()
    runs = chore()
    assert ada.call("GET", "/status") == {"indexing": 1, "distilling": 0, "failed": 0}
    settle()
    assert (len(runs), Job.objects.count()) == (1, 0)


def test_a_job_goes_with_the_transaction_that_asked_for_it(chore):
    with transaction.atomic():
        chore()
        transaction.set_rollback(True)
    assert not Job.objects.exists()


def test_a_failing_job_is_retried_then_shown_with_a_button(ada, chore):
    runs = chore(*[Failure("The model's answer could not be read.")] * worker.ATTEMPTS)
    settle()
    assert (len(runs), ada.call("GET", "/status")["failed"]) == (worker.ATTEMPTS, 1)
    assert "could not be read" in ada.read("/status/")
    ada.htmx("/status/retry/")
    settle()
    assert not Job.objects.exists()


def test_waiting_for_a_model_or_going_stale_costs_no_attempt(chore):
    runs = chore(*[ModelUnavailable("loading"), Stale(), NotYet()] * 3)
    settle()
    assert (len(runs), Job.objects.count()) == (10, 0)


def test_an_unexpected_error_s_words_are_not_stored(chore):
    chore(*[ValueError("my locker code")] * worker.ATTEMPTS)
    settle()
    assert Job.objects.get().error == "ValueError"
    assert not tables_holding("locker")


def test_a_dead_worker_s_job_is_taken_up_when_its_lease_ends(chore):
    runs = chore()
    Job.objects.update(state="running", attempts=1, run_at=timezone.now() + timedelta(seconds=30))
    assert not worker.run_next(Lane.INDEXING)
    Job.objects.update(run_at=timezone.now())
    assert worker.run_next(Lane.INDEXING)
    assert len(runs) == 1


def die_under_it(times):
    for _ in range(times):
        Job.objects.update(run_at=timezone.now())
        if Job.objects.get().state == "waiting":
            Job.objects.update(state="running", attempts=F("attempts") + 1)
        worker._claim(Lane.INDEXING)


def test_a_job_outlasts_many_deaths_of_its_worker(chore):
    runs = chore()
    die_under_it(worker.MOST_DEATHS - 1)
    assert Job.objects.get().run_at > timezone.now() + timedelta(minutes=9)
    settle()
    assert (len(runs), Job.objects.count()) == (1, 0)


def test_a_job_that_always_kills_its_worker_fails_in_the_end(ada, chore):
    chore()
    die_under_it(worker.MOST_DEATHS)
    assert "stopped each time" in ada.read("/status/")


def test_a_lane_rests_during_a_reply_but_never_stops(chore, monkeypatch):
    monkeypatch.setattr(worker, "schedule_periodic", lambda lane: None)
    monkeypatch.setattr(cores, "REST_SECONDS", 600)
    runs = chore(NotYet(timedelta()))
    with cores.Cores(1).working("reply"):
        lane = in_thread(worker.drain, Lane.INDEXING)
        eventually(lambda: runs)
        time.sleep(0.3)
        assert len(runs) == 1
    lane.result(60)
    assert len(runs) == 2

    monkeypatch.setattr(cores, "REST_SECONDS", 0.01)
    runs = chore(NotYet(timedelta()))
    with cores.Cores(1).working("reply"):
        worker.drain(Lane.INDEXING)
    assert len(runs) == 2


def test_a_periodic_job_runs_once_and_is_put_back(db, monkeypatch):
    runs = []
    monkeypatch.setitem(kinds.KINDS, "daily", kinds.Kind("daily", Lane.INDEXING, runs.append, timedelta(days=1)))
    for _ in range(2):
        worker.drain(Lane.INDEXING)
    assert len(runs) == 1
    assert Job.objects.get(kind="daily").run_at > timezone.now() + timedelta(hours=23)
