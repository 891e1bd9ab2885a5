"""Holds the data folder, the port and the database, and starts the process that does the work again if it dies."""

import logging
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

from django.conf import settings
from django.db import DatabaseError

from jobs import queue
from natmem_site import addresses, database, locks, network, team, tls
from natmem_site.folders import StartError
from natmem_site.postgres.attach import ensure_running, has_keeper

LONGEST_PAUSE = 15
# The status with which a process asks to be started again, with new settings.
RESTART = 75
SCRATCH_SECONDS = 24 * 3600

logger = logging.getLogger(__name__)


def run(address: tuple[str, int] | None, *, jobs: bool) -> None:
    """Serve pages at the address, run jobs, or both."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    team.require_redis(needed=not (address and jobs))
    with ExitStack() as held:
        held.enter_context(locks.serving(alone=not settings.REDIS_URL))
        if address:
            tls.check()
        listener = held.enter_context(network.listen(*address)) if address else None
        held.enter_context(database.opened())
        team.require_same_secrets()
        _clear_scratch()
        arguments, variables = ["--jobs"] if jobs else [], {}
        if address and listener:
            reached = addresses.of(address[0], listener.getsockname()[1])
            addresses.announce(reached)
            arguments += ["--host", address[0], "--socket", str(listener.fileno())]
            variables["NATMEM_URL"] = reached.lasting or reached.elsewhere
        else:
            print("The worker is waiting for jobs.", flush=True)
        _keep_running(arguments, variables, listener)


def _keep_running(arguments: list[str], variables: dict[str, str], listener: socket.socket | None) -> None:
    pause = 0.25
    while True:
        started = time.monotonic()
        status = _run_once(arguments, variables, listener)
        if status != RESTART:
            pause = 0.25 if time.monotonic() - started > LONGEST_PAUSE else min(2 * pause, LONGEST_PAUSE)
            logger.error("natmem's process ended with status %d, and is being started again", status)
            time.sleep(pause)


def _run_once(arguments: list[str], variables: dict[str, str], listener: socket.socket | None) -> int:
    _keep_database()
    if not settings.REDIS_URL:
        with suppress(DatabaseError):
            queue.release_running()
    database.disconnect()
    # The process ends when its standard input closes, so it cannot outlive this one.
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "natmem_site.process", *arguments],
        stdin=subprocess.PIPE,
        pass_fds=[listener.fileno()] if listener else [],
        env=os.environ | variables,
        start_new_session=True,
    ) as process:
        while process.poll() is None:
            _keep_database()
            time.sleep(0.2)
    return process.returncode


def _keep_database() -> None:
    if settings.EMBEDDED_DATABASE and not has_keeper(settings.DATA_DIR):
        try:
            ensure_running(settings.DATA_DIR)
        except StartError as error:
            logger.error("%s", error)
            time.sleep(LONGEST_PAUSE)


def _clear_scratch() -> None:
    """What a killed process left. With Redis, recent files may be another process's."""
    for path in settings.TEMP_DIR.iterdir():
        with suppress(OSError):
            if not settings.REDIS_URL or time.time() - path.stat().st_mtime > SCRATCH_SECONDS:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
