"""Lets a member's short turn overtake another's long text. Python runs one thread at a time, and shares it evenly."""

import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
FEW = 8
# In all. Whoever is waited for may in turn be waiting for a lock that the long work holds.
MOST_PAUSE_SECONDS = 0.6

_changed = threading.Condition()
_awaited: set[int] = set()


@contextmanager
def awaited() -> Iterator[None]:
    """A member is waiting for what this thread does."""
    with _changed:
        _awaited.add(threading.get_ident())
    try:
        yield
    finally:
        _step_back()


def giving_way(items: Collection[T]) -> Iterator[T]:
    """Where there are many, it pauses before each while anything else is awaited."""
    left = MOST_PAUSE_SECONDS if len(items) > FEW else 0
    if left:
        _step_back()
    for item in items:
        if left > 0 and _awaited:
            began = time.monotonic()
            with _changed:
                _changed.wait_for(lambda: not _awaited, left)
            left -= time.monotonic() - began
        yield item


def _step_back() -> None:
    with _changed:
        _awaited.discard(threading.get_ident())
        _changed.notify_all()
