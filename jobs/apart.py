"""Runs a reader in a process of its own, with a cap on memory and time. A small file can unpack to gigabytes, and what
a library has taken is returned only when its process ends."""

import json
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, Any

import psutil
from django.apps import apps
from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

from accounts.errors import Refused

# The cap is on the processor's time, so that a busy machine refuses nothing more. This one ends a reader that hangs.
CLOCK_TIMES = 10
# Or a crowd's uploads would take the cap many times over.
_turns = threading.BoundedSemaphore(3)


@dataclass(frozen=True)
class Cap:
    megabytes: int
    seconds: int


def results(
    reader: Callable[..., Iterable[Any]], *arguments: object, cap: Cap, with_apps: bool = False
) -> Iterator[Any]:
    """What the reader yields, which must be JSON's: its process has handled a stranger's file, and is not trusted.

    It has translations, and no other part of Django unless `with_apps`, which takes seconds to load.
    It can raise `Refused`.
    """
    # Numerical libraries would start a thread for each core.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "ORT_DISABLE_TELEMETRY": "1"}
    language = [translation.get_language() or "en", *map(str, () if with_apps else settings.LOCALE_PATHS)]
    command = [sys.executable, "-P", "-m", __name__, *language]
    # Libraries' warnings quote the file, so they go nowhere.
    with _turns, Popen(command, env=environment, stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as process:
        assert process.stdin and process.stdout
        passed: list[str] = []
        threading.Thread(target=_watch, args=(process, cap, passed), daemon=True).start()
        try:
            with suppress(BrokenPipeError):
                pickle.dump((reader, arguments), process.stdin)
                process.stdin.flush()
            for line in process.stdout:
                match line.endswith(b"\n") and json.loads(line):
                    case ["result", result]:
                        yield result
                    case ["refused", cause]:
                        raise Refused(cause)
                    case ["end"]:
                        return
        finally:
            process.kill()
            with suppress(BrokenPipeError):
                process.stdin.close()
    if "memory" in passed:
        raise Refused(_("Reading the file takes over %(limit)d MB of memory. Split it.") % {"limit": cap.megabytes})
    if "time" in passed:
        raise Refused(_("Reading the file takes over %(limit)d seconds. Split it.") % {"limit": cap.seconds})
    raise Refused(_("The file could not be read. It may be damaged: save it again."))


def _watch(process: Popen[bytes], cap: Cap, passed: list[str]) -> None:
    """A limit on address space would not do: macOS ignores it, and libraries reserve far more than they use."""
    deadline = time.monotonic() + CLOCK_TIMES * cap.seconds
    with suppress(psutil.Error):
        watched = psutil.Process(process.pid)
        while process.returncode is None and not passed:
            if watched.memory_info().rss > cap.megabytes * 10**6:
                passed.append("memory")
            elif sum(watched.cpu_times()[:2]) > cap.seconds or time.monotonic() > deadline:
                passed.append("time")
            else:
                time.sleep(0.02)
        process.kill()


def _serve(language: str, *locale_paths: str) -> None:
    output = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    if locale_paths:
        settings.configure(LOCALE_PATHS=locale_paths, LOGGING_CONFIG=None)
    apps.populate(settings.INSTALLED_APPS)
    translation.activate(language)
    reader, arguments = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        for result in reader(*arguments):
            _send(output, "result", result)
    except Refused as refusal:
        _send(output, "refused", str(refusal))
    else:
        _send(output, "end")


def _send(output: IO[str], *message: object) -> None:
    print(json.dumps(message), file=output, flush=True)


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
