"""Holds one engine, and fetches and loads it in the background."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Generic, Protocol, TypeVar
from weakref import WeakSet

from inference.engines import ModelUnavailable
from inference.status import LoadFailed, Problem, Progress
from inference.words import _

logger = logging.getLogger(__name__)

PROGRESS_SECONDS = 5


class Closeable(Protocol):
    def close(self) -> None: ...


Engine = TypeVar("Engine", bound=Closeable)


class Abandoned(Exception):
    """Ends a download, because another model was chosen or natmem is stopping."""


class Slot(Generic[Engine]):
    """Runs `load` until it has offered an engine. With `repeat`, it runs for ever, as a watch on a model server."""

    def __init__(
        self,
        title: str,
        load: Callable[["Slot[Engine]"], None],
        report: Callable[[str], None],
        *,
        pause: float,
        repeat: bool = False,
    ) -> None:
        self.engine: Engine | None = None
        self.progress: Progress | None = None
        self.problem: Problem | None = None
        self._title = title
        self._load = load
        self._report = report
        self._pause = pause
        self._repeat = repeat
        self._lock = threading.Lock()
        self._in_use: WeakSet[Engine] = WeakSet()
        self._is_started = False
        self._settled = threading.Event()
        self._closed = threading.Event()
        self._woken = threading.Event()
        self._next_progress_line = 0.0

    @property
    def is_ready(self) -> bool:
        return self.engine is not None and not (self._repeat and self.problem)

    def start(self, after: "Slot | None" = None) -> None:
        with self._lock:
            if self._is_started or self._closed.is_set():
                return
            self._is_started = True
        threading.Thread(target=self._run, args=(after,), name=f"load {self._title}", daemon=True).start()

    def reload(self) -> None:
        """Load again. The engine in service stays there until a new one is offered."""
        self._woken.set()

    def withdraw(self) -> None:
        """Take the engine out of service, because the next is to come from elsewhere."""
        self._settled.clear()
        self.engine = self.problem = None

    def pace(self, *, pause: float, repeat: bool) -> None:
        self._pause, self._repeat = pause, repeat

    def get(self, *, wait: bool) -> Engine:
        self.start()
        if wait:
            self._settled.wait()
        if self._closed.is_set():
            raise ModelUnavailable(_("natmem is stopping."))
        if engine := self.engine:
            return engine
        if progress := self.progress:
            raise ModelUnavailable(
                _("The %(model)s is not ready yet. %(progress)s.", model=self._title, progress=progress)
            )
        raise ModelUnavailable(
            str(self.problem or _("The %(model)s is still loading. Try again in a moment.", model=self._title))
        )

    def offer(self, engine: Engine) -> None:
        """Put an engine in service. One that it replaces finishes its work, and is freed with its last user."""
        with self._lock:
            self.engine, self.progress = engine, None
            self._in_use.add(engine)
        if self._closed.is_set():
            self.close()
        self._settled.set()

    def in_use(self) -> list[Engine]:
        with self._lock:
            return list(self._in_use)

    def complain(self, problem: Problem) -> None:
        if problem != self.problem:
            self._report(str(problem))
        self.problem, self.progress = problem, None

    def advance(self, label: str, done: int, total: int) -> None:
        if self._woken.is_set():
            raise Abandoned
        self.progress = Progress(label, done, total)
        if time.monotonic() >= self._next_progress_line or done == total:
            self._next_progress_line = time.monotonic() + PROGRESS_SECONDS
            self._report(str(self.progress))

    def close(self) -> None:
        self._closed.set()
        self._woken.set()
        self._settled.set()
        for engine in self.in_use():
            engine.close()
        self.engine = None

    def _run(self, after: "Slot | None") -> None:
        if after:
            after._settled.wait()
        while True:
            self._woken.clear()
            if self._closed.is_set():
                return
            self._attempt()
            self.progress = None
            if not self._woken.is_set():
                self._settled.set()
            self._woken.wait(None if self.engine and not self._repeat else self._pause)

    def _attempt(self) -> None:
        try:
            self._load(self)
        except Abandoned:
            pass
        except LoadFailed as failure:
            self.complain(failure.problem)
        except Exception as error:
            # Whatever went wrong, those who wait must be told.
            logger.exception("The %s could not be loaded", self._title)
            self.complain(
                Problem(
                    _("The %(model)s could not be loaded: %(reason)s.", model=self._title, reason=error),
                    _("The log has the details."),
                )
            )
