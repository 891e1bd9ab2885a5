"""Warm start against a bare `manage.py check`, and natmem's own memory, in one run on a scratch data folder.

Own memory is the resident memory of the supervisor, its process and PostgreSQL's keeper, after some use. To leave the
models out, they run in llama-server. Run it with `python -m benchmarks.footprint`.
"""

import os
import subprocess
import sys
import tempfile
import time
from statistics import median

import httpx
import psutil

from tests.site.services import model_servers
from tests.support.server import Server, natmem

RUNS = 3
CHECK = [sys.executable, "manage.py", "check"]


def timed(action):
    started = time.monotonic()
    action()
    return time.monotonic() - started


def held_mb(server):
    supervisor = psutil.Process(server.process.pid)
    own = [each for each in (supervisor, *supervisor.children(recursive=True)) if each.name() != "postgres"]
    return {each.cmdline()[3]: round(each.memory_info().rss / 1e6) for each in own}


def use(server, token):
    with httpx.Client(base_url=server.url, headers={"Authorization": f"Bearer {token}"}, timeout=600) as client:
        talk = [{"role": "user", "text": f"第{number}天我去了公园 and read chapter {number}"} for number in range(200)]
        conversation = client.post("/api/v1/conversations", json={"messages": talk, "distill": False}).json()["id"]
        while client.get("/api/v1/status").json()["indexing"]:
            time.sleep(0.5)
        for number in range(5):
            client.post("/api/v1/recall", json={"query": f"When did I read chapter {number}?"}).raise_for_status()
        client.post(f"/api/v1/conversations/{conversation}/reply", json={"text": "我去了哪里？"}).raise_for_status()
        client.get("/sign-in/").raise_for_status()


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(NATMEM_DATA_DIR=f"{folder}/data", NATMEM_CHAT_MODEL="smollm2-135m")
        natmem("user", "add", "Ada", "--password-stdin", stdin="a long password")
        token = natmem("token", "add", "Ada").stdout.split()[-1]
        checks, starts, server = [], [], Server()
        for _ in range(RUNS):
            checks.append(timed(lambda: subprocess.run(CHECK, check=True, capture_output=True)))
            starts.append(timed(lambda: server.start(until="/sign-in/")))
            server.stop()
        check, start = median(checks), median(starts)
        print(f"manage.py check {check:.1f} s, warm start to a page {start:.1f} s: {start / check:.1f} times")

        with model_servers() as variables, Server(**variables) as server:
            use(server, token)
            held = held_mb(server)
        print(f"Own memory after use: {sum(held.values())} MB {held}")


if __name__ == "__main__":
    main()
