"""Keeps the process's memory level. glibc gives threads heaps of their own, and each stays as large as it ever was."""

import ctypes
import gc
import platform
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

M_ARENA_MAX = -8
HEAPS = 2
TRIM_SECONDS = 30


@contextmanager
def loading() -> Iterator[None]:
    """What is imported stays for good, so no collection of garbage need look at it, then or later."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def keep_small() -> None:
    """Call it before any thread starts."""
    if platform.libc_ver()[0] != "glibc":
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(M_ARENA_MAX, HEAPS)

    def trim() -> None:
        while True:
            time.sleep(TRIM_SECONDS)
            libc.malloc_trim(0)

    threading.Thread(target=trim, name="heap", daemon=True).start()
