"""Attaches to the data folder's PostgreSQL, starting it if nobody has. keeper.py explains the locks."""

import fcntl
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import psycopg
from filelock import FileLock

from operations.folders import StartError, load_secrets
from operations.postgres import install
from operations.postgres.cluster import DATABASE, OWNER_ROLE, Cluster
from operations.postgres.keeper import KEEPER_LOCK, USERS_LOCK, try_lock

START_SECONDS = 120


@contextmanager
def attached(data_dir: Path) -> Iterator[None]:
    try:
        with using(data_dir):
            ensure_running(data_dir)
            yield
    finally:
        await_stop_if_last(data_dir)


@contextmanager
def using(data_dir: Path) -> Iterator[IO[str]]:
    with (data_dir / USERS_LOCK).open("a") as users:
        fcntl.flock(users, fcntl.LOCK_SH)
        yield users


def ensure_running(data_dir: Path) -> None:
    cluster = Cluster(data_dir)
    with FileLock(data_dir / "postgres-start.lock"):
        cluster.link_host()
        keeper = None
        deadline = None
        while fault := _connection_fault(cluster):
            if not has_keeper(data_dir) and (keeper is None or keeper.poll() is not None):
                keeper = _start_keeper(cluster)
            deadline = deadline or time.monotonic() + START_SECONDS
            if time.monotonic() > deadline or "password authentication failed" in fault:
                raise StartError(f"PostgreSQL did not start: {fault}\nIts log is {cluster.log}.")
            time.sleep(0.05)


def has_keeper(data_dir: Path) -> bool:
    with (data_dir / KEEPER_LOCK).open("a") as role:
        return not try_lock(role)


def _connection_fault(cluster: Cluster) -> str:
    if not has_keeper(cluster.data_dir):
        return "it is not running"
    password = load_secrets(cluster.data_dir)["owner_password"]
    try:
        psycopg.connect(host=str(cluster.host), port=5432, dbname=DATABASE, user=OWNER_ROLE, password=password).close()
    except psycopg.OperationalError as error:
        return str(error)
    return ""


def _start_keeper(cluster: Cluster) -> subprocess.Popen[bytes]:
    programs = install.programs()
    if not cluster.files.exists():
        cluster.create(programs)
    with open(os.open(cluster.log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab") as log:  # noqa: PTH123
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "operations.postgres.keeper", cluster.data_dir, programs],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            # Ctrl-C must stop the server first, and the database after it.
            start_new_session=True,
        )


def await_stop_if_last(data_dir: Path) -> None:
    while has_keeper(data_dir):
        with (data_dir / USERS_LOCK).open("a") as users:
            if not try_lock(users):
                # Granted at once if others still use the database, and after its shutdown if the keeper has the lock.
                fcntl.flock(users, fcntl.LOCK_SH)
                return
        time.sleep(0.02)
