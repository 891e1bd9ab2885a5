"""`natmem serve`: holds the data folder, the port and the database, and restarts the web process if it dies."""

import errno
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil
from django.conf import settings
from django.db import connection

from accounts import first_admin
from jobs import queue
from natmem_site import database
from natmem_site.folders import StartError
from natmem_site.postgres.attach import ensure_running, has_keeper
from natmem_site.postgres.keeper import try_lock

EVERY_ADDRESS = ("0.0.0.0", "::")
LONGEST_PAUSE = 30


def serve(host: str, port: int) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with _only_server(), _listen(host, port) as listener, database.opened():
        _announce(host, listener.getsockname()[1])
        pause = 0.5
        while True:
            started = time.monotonic()
            status = _run_web(listener, host)
            pause = 0.5 if time.monotonic() - started > LONGEST_PAUSE else min(2 * pause, LONGEST_PAUSE)
            print(f"The web process ended with status {status}. Starting it again.", file=sys.stderr, flush=True)
            time.sleep(pause)


@contextmanager
def _only_server() -> Iterator[None]:
    with (settings.DATA_DIR / "server.lock").open("a") as lock:
        if not try_lock(lock):
            raise StartError(
                f"natmem is already running on {settings.DATA_DIR}. Stop it, or name another folder in NATMEM_DATA_DIR."
            )
        yield


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise StartError(
                f"Port {port} is already in use. Stop what uses it, or pick another with --port."
            ) from None
        raise StartError(f"natmem cannot listen on {host}:{port}: {error.strerror}") from None


def _announce(host: str, port: int) -> None:
    url = f"http://{'127.0.0.1' if host in EVERY_ADDRESS else _in_url(host)}:{port}"
    print(f"natmem is at {url}/ and keeps its data in {settings.DATA_DIR}", flush=True)
    if first_admin.is_needed():
        print(f"Create the first account with this one-time link:\n\n    {url}{first_admin.path()}\n", flush=True)


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _host_names(host: str) -> list[str]:
    if host not in EVERY_ADDRESS:
        return [_in_url(host)]
    cards = psutil.net_if_addrs().values()
    addresses = [each.address for card in cards for each in card if each.family in (socket.AF_INET, socket.AF_INET6)]
    machine = socket.gethostname()
    return [*map(_in_url, addresses), machine, f"{machine.split('.')[0]}.local"]


def _run_web(listener: socket.socket, host: str) -> int:
    _keep_database()
    if settings.EMBEDDED_DATABASE:
        queue.release_running()
    connection.close()
    hosts = ",".join([*settings.ALLOWED_HOSTS, *_host_names(host)])
    # The web process ends when its standard input closes, so it cannot outlive this one.
    web = subprocess.Popen(
        [sys.executable, "-m", "natmem_site.web", str(listener.fileno())],
        stdin=subprocess.PIPE,
        pass_fds=[listener.fileno()],
        env=os.environ | {"NATMEM_ALLOWED_HOSTS": hosts},
        start_new_session=True,
    )
    with web:
        while web.poll() is None:
            _keep_database()
            time.sleep(0.2)
    return web.returncode


def _keep_database() -> None:
    if settings.EMBEDDED_DATABASE and not has_keeper(settings.DATA_DIR):
        ensure_running(settings.DATA_DIR)
