"""The process that runs PostgreSQL for as long as anyone uses it.

Every user of the database holds a shared lock on one file. The keeper waits for an exclusive lock on it, which comes
when the last user has gone, however it ended, and then stops PostgreSQL. So commands and the server can come and go
in any order, and `kill -9` orphans nothing.
"""

import ctypes
import fcntl
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from operations.postgres import account
from operations.postgres.cluster import ENVIRONMENT, SOCKET, Cluster

USERS_LOCK = "postgres-users.lock"
KEEPER_LOCK = "postgres-keeper.lock"
FAST_SHUTDOWN = signal.SIGINT
PR_SET_PDEATHSIG = 1


def try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def keep(cluster: Cluster, programs: Path) -> None:
    with (cluster.data_dir / KEEPER_LOCK).open("a") as role, (cluster.data_dir / USERS_LOCK).open("a") as users:
        if not try_lock(role):
            return
        unused = threading.Thread(target=fcntl.flock, args=(users, fcntl.LOCK_EX), daemon=True)
        unused.start()
        while unused.is_alive():
            _clear_leftovers(cluster)
            server = _start(cluster, programs)
            while unused.is_alive() and server.poll() is None:
                unused.join(0.5)
            server.send_signal(FAST_SHUTDOWN)
            server.wait()


def _start(cluster: Cluster, programs: Path) -> subprocess.Popen[bytes]:
    prctl = getattr(ctypes.CDLL(None), "prctl", None)
    return subprocess.Popen(
        cluster.command(programs),
        cwd=cluster.files,
        env=ENVIRONMENT,
        preexec_fn=(lambda: prctl(PR_SET_PDEATHSIG, int(FAST_SHUTDOWN))) if prctl else None,
        **account.process_options(),
    )


def _clear_leftovers(cluster: Cluster) -> None:
    """Stop a server whose keeper was killed, and drop lock files whose process id may since have been reused."""
    pid_file = cluster.files / "postmaster.pid"
    with suppress(OSError, ValueError, IndexError, psutil.Error):
        old = psutil.Process(int(pid_file.read_text().split()[0]))
        if old.name() == "postgres" and Path(old.cwd()) == cluster.files:
            old.send_signal(FAST_SHUTDOWN)
            while old.is_running() and old.status() != psutil.STATUS_ZOMBIE:
                with suppress(psutil.TimeoutExpired):
                    old.wait(0.1)
    pid_file.unlink(missing_ok=True)
    (cluster.files / f"{SOCKET}.lock").unlink(missing_ok=True)


if __name__ == "__main__":
    keep(Cluster(Path(sys.argv[1])), Path(sys.argv[2]))
