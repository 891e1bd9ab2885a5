"""One thread owns the model, and this decides what it works on.

A reply runs to its end. Other work is abandoned in mid-batch when a reply arrives, and later resumes from its last
checkpoint. If replies leave it no room at all, it is given a short spell between two of them, so it never starves.
"""

import logging
import threading
import time

from inference.engines import ModelError, ModelUnavailable
from inference.local.context import Interrupted
from inference.local.runner import Runner
from inference.local.tasks import Rank, Task
from inference.local.waiting import WaitingLine
from inference.words import _

logger = logging.getLogger(__name__)

STARVED_SECONDS = 60.0
SPELL_SECONDS = 5.0
IDLE_SECONDS = 60.0


class Scheduler:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._changed = threading.Condition(runner.lock)
        self._line = WaitingLine()
        self._running: Task | None = None
        self._spell_ends: float | None = None
        self._background_moved = time.monotonic()
        self._is_closed = False
        self._thread = threading.Thread(target=self._work, name="chat model", daemon=True)
        self._thread.start()

    def submit(self, task: Task) -> None:
        with self._changed:
            if self._is_closed:
                raise ModelUnavailable(_("natmem is stopping."))
            running = self._running
            if not self._line.has(Rank.BACKGROUND) and not (running and running.rank == Rank.BACKGROUND):
                self._background_moved = time.monotonic()
            self._line.join(task)
            is_outranked = running and task.rank == Rank.REPLY < running.rank and not running.leads_to(task)
            if is_outranked and self._spell_ends is None:
                self._runner.abort.set()
            self._announce()

    def cancel(self, task: Task) -> None:
        with self._changed:
            task.is_cancelled = True
            if task is self._running:
                self._runner.abort.set()
            elif task in self._line.tasks:
                self._line.tasks.remove(task)
                self._announce()

    def drop_states(self) -> None:
        """Replies and background work carry on, but nothing that they have read can be saved any more."""
        with self._changed:
            self._runner.states.clear()
            for task in self._tasks():
                task.tenant, task.checkpoint = "", None
                if task.rank == Rank.PREPARATION:
                    self.cancel(task)

    def wait_until_idle(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._tasks())

    def close(self, *, wait: bool = True) -> None:
        with self._changed:
            self._is_closed = True
            for task in self._tasks():
                task.events.put(ModelUnavailable(_("natmem is stopping.")))
                self.cancel(task)
            self._runner.states.clear()
            self._changed.notify_all()
        if wait:
            self._thread.join()

    def _tasks(self) -> list[Task]:
        return [*self._line.tasks, self._running] if self._running else list(self._line.tasks)

    def _work(self) -> None:
        while self._work_on_next():
            pass

    def _work_on_next(self) -> bool:
        if not (task := self._next()):
            return False
        is_done = self._run(task)
        with self._changed:
            self._running = None
            if is_done or task.is_over:
                task.checkpoint = None
                task.events.put(None)
            elif not any(task.leads_to(other) for other in self._line.tasks):
                self._line.tasks.insert(0, task)
            self._changed.notify_all()
        return True

    def _next(self) -> Task | None:
        with self._changed:
            while not self._changed.wait_for(lambda: self._line.tasks or self._is_closed, IDLE_SECONDS):
                self._runner.rest()
            if self._is_closed:
                return None
            order = self._line.in_order()
            task, self._spell_ends = order[0], None
            if self._line.has(Rank.BACKGROUND) and time.monotonic() - self._background_moved > STARVED_SECONDS:
                task = next(task for task in order if task.rank == Rank.BACKGROUND)
                self._spell_ends = time.monotonic() + SPELL_SECONDS
            self._line.take(task)
            self._running, task.is_started = task, True
            self._runner.abort.clear()
            self._announce()
            return task

    def _run(self, task: Task) -> bool:
        """Returns whether the task is done, as opposed to put aside."""
        try:
            with self._runner.running(task) as steps:
                for _step in steps:
                    if task.is_over or self._should_give_way(task):
                        return False
        except Interrupted:
            return False
        except ModelError as error:
            task.events.put(error)
        except Exception:
            # The thread must outlive any one task.
            logger.exception("The chat model failed")
            task.events.put(ModelError(_("The model failed unexpectedly. The log has the details.")))
        return True

    def _should_give_way(self, task: Task) -> bool:
        if task.rank == Rank.REPLY:
            return False
        with self._changed:
            if task.rank == Rank.BACKGROUND:
                self._background_moved = time.monotonic()
            if self._spell_ends is not None and time.monotonic() < self._spell_ends:
                return False
            self._spell_ends = None
            return any(other.rank < task.rank and not task.leads_to(other) for other in self._line.tasks)

    def _announce(self) -> None:
        running = self._running
        order = self._line.in_order()
        # Work that is about to give way is not worth announcing.
        first = int(bool(running and order and (running.rank <= order[0].rank or self._spell_ends is not None)))
        for ahead, task in [*enumerate(order, first), *([(0, running)] if running else [])]:
            if ahead != task.ahead:
                task.ahead = ahead
                task.events.put(ahead)
        self._changed.notify_all()
