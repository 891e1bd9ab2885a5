"""Who may use the data folder at the same time."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from django.conf import settings

from operations.folders import StartError


@contextmanager
def serving(*, alone: bool) -> Iterator[IO[str]]:
    """A team's processes share the folder. A server without Redis, and a restore, need it to themselves."""
    with (settings.DATA_DIR / "server.lock").open("a+") as lock:
        try:
            fcntl.flock(lock, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
        except BlockingIOError:
            raise StartError(
                f"natmem is already running on {settings.DATA_DIR}. Stop it, or name another folder in NATMEM_DATA_DIR."
            ) from None
        yield lock


def is_served() -> bool:
    try:
        with serving(alone=True):
            return False
    except StartError:
        return True
