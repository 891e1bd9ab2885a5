"""Shares the cores between the chat model, the embedder and everything else on the machine.

llama.cpp's threads wait for each other after every operation, so one thread too many costs far more than one too few.
"""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import psutil

from inference import machine

Work = Literal["reply", "background", "embedding"]

SAMPLE_SECONDS = 0.5
REST_SECONDS = 10.0

_changed = threading.Condition()
_working: Counter[Work] = Counter()


def give_way() -> None:
    """Work that can wait calls this between its steps. During a reply it then slows, but never stops."""
    with _changed:
        _changed.wait_for(lambda: not _working["reply"], REST_SECONDS)


class Cores:
    def __init__(self, fixed_threads: int = 0) -> None:
        self.limit = fixed_threads or machine.core_count()
        self._is_fixed = bool(fixed_threads)
        self._cpus = machine.usable_cpus()
        self._free = self.limit
        self._sample = self._take_sample()

    @contextmanager
    def working(self, work: Work) -> Iterator[None]:
        with _changed:
            _working[work] += 1
        try:
            yield
        finally:
            with _changed:
                _working[work] -= 1
                _changed.notify_all()

    def threads(self, work: Work) -> int:
        """How many threads the next step of this work should use."""
        with _changed:
            free = self._free_cores()
            if work == "reply":
                return free
            if _working["reply"]:
                return 1
            is_shared = _working["background"] and _working["embedding"]
            return max(1, free // 2) if is_shared else free

    def _free_cores(self) -> int:
        then, others_then = self._sample
        if not self._is_fixed and time.monotonic() - then >= SAMPLE_SECONDS:
            self._sample = now, others_now = self._take_sample()
            taken = (others_now - others_then) / (now - then)
            self._free = max(1, min(self.limit, round(len(self._cpus) - taken)))
        return self._free

    def _take_sample(self) -> tuple[float, float]:
        """The time, and the seconds that other processes, PostgreSQL among them, have spent on our CPUs."""
        times = psutil.cpu_times(percpu=True)
        busy = sum(times[cpu].user + times[cpu].system + times[cpu].nice for cpu in self._cpus if cpu < len(times))
        return time.monotonic(), busy - time.process_time()
