"""A real `natmem serve`, and the `natmem` command, in other processes."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx

NATMEM = [sys.executable, "-m", "natmem_site"]
# A new client reads all the system's certificates, which is too slow for polling.
plain_http = httpx.Client(trust_env=False, verify=False, headers={"Connection": "close"})


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(check, seconds=60):
    """The first true result of `check`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.1)
    return result


def apart(function, *arguments):
    """For what starts an event loop, since Playwright may be running one in this thread."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(function, *arguments).result()


def natmem(*arguments, stdin="", **variables):
    """Run a command, by default on the tests' own data folder."""
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    command = [*NATMEM, *map(str, arguments)]
    return subprocess.run(command, input=stdin, env=environment, capture_output=True, text=True, timeout=300)


class Server:
    def __init__(self, *arguments, command=NATMEM, cwd=None, **variables):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [*command, "serve", "--port", str(self.port), *arguments]
        self.cwd, self.environment = cwd, os.environ | {name: str(value) for name, value in variables.items()}
        self.log = Path(tempfile.mkstemp(prefix="natmem-server-")[1])

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.stop()
        print(self.output)
        self.log.unlink()

    @property
    def output(self):
        return self.log.read_text()

    def start(self, until="/healthz"):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, cwd=self.cwd, env=self.environment, stdout=log, stderr=log)
        try:
            eventually(lambda: self.answers(until), seconds=600)
        except BaseException:
            self.stop()
            raise
        return self

    def answers(self, path):
        assert self.process.poll() is None, self.output
        with suppress(httpx.TransportError):
            return plain_http.get(self.url + path).status_code == 200
        return False

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        self.process.wait(60)
