"""Holds the data folder, the port and the database, and starts the process that does the work again if it dies."""

import json
import logging.config
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from operations import logs
from operations.folders import StartError
from operations.postgres import attach

LONGEST_PAUSE = 10
# The status with which a process asks to be started again, with new settings.
RESTART = 75

logger = logging.getLogger("operations.supervisor")


@dataclass
class Charge:
    """What the supervisor is handed. The numbers are open files."""

    data_dir: str
    arguments: list[str]
    folder_lock: int
    database_lock: int | None = None
    socket: int | None = None
    url: str = ""


def supervise(charge: Charge) -> None:
    for ending in (signal.SIGTERM, signal.SIGINT):
        signal.signal(ending, lambda *_: sys.exit(0))
    logging.config.dictConfig(logs.configuration(Path(charge.data_dir)))
    logs.catch_strays()
    try:
        _keep_running(charge)
    finally:
        if charge.database_lock is not None:
            os.close(charge.database_lock)
            attach.await_stop_if_last(Path(charge.data_dir))


def _keep_running(charge: Charge) -> None:
    pause = 0.125
    while True:
        started = time.monotonic()
        if (status := _run_once(charge)) != RESTART:
            pause = 0.25 if time.monotonic() - started > LONGEST_PAUSE else min(2 * pause, LONGEST_PAUSE)
            logger.error("natmem's process ended with status %d, and is being started again", status)
            time.sleep(pause)


def _run_once(charge: Charge) -> int:
    # The process ends when its standard input closes, so it cannot outlive this one.
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "natmem_site.process", *charge.arguments],
        stdin=subprocess.PIPE,
        pass_fds=[] if charge.socket is None else [charge.socket],
        env=os.environ | ({"NATMEM_URL": charge.url} if charge.url else {}),
        start_new_session=True,
    ) as process:
        try:
            while process.poll() is None:
                if charge.database_lock is not None:
                    _keep_database(Path(charge.data_dir))
                time.sleep(0.2)
        finally:
            process.kill()
    return process.returncode


def _keep_database(data_dir: Path) -> None:
    try:
        if not attach.has_keeper(data_dir):
            attach.ensure_running(data_dir)
    except (StartError, OSError) as error:
        logger.error("%s", error)
        time.sleep(LONGEST_PAUSE)


if __name__ == "__main__":
    supervise(Charge(**json.loads(sys.argv[-1])))
