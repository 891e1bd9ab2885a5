"""Whether a scrub is locking tables. It is a lock on a file, so asking needs no table and a kill leaves no notice."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

LOCK = "scrub.lock"


@contextmanager
def shown() -> Iterator[None]:
    with (settings.DATA_DIR / LOCK).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def is_shown() -> bool:
    try:
        with (settings.DATA_DIR / LOCK).open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
