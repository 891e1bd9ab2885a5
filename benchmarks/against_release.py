"""This checkout against an earlier one, both driven from outside: the first word, a restart, and importing.

Times are the processor time of a server with its database, so that other load on the machine does not sway them.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from statistics import mean

import httpx
import psutil
from django.conf import settings
from websockets.sync.client import connect

from benchmarks import SCRATCH
from benchmarks.household import TALK, await_rest, send
from inference import catalogue
from inference.files import ModelFiles
from operations.evaluation import exams
from tests.support.server import eventually, free_port

PASSWORD = "plum-Orbit-71-window"


class Side:
    def __init__(self, root: Path, folder: str, model: str, name: str) -> None:
        own = {"NATMEM_DATA_DIR": f"{SCRATCH}/{folder}/data", "NATMEM_CHAT_MODEL": model, "NATMEM_FORMING": "rules"}
        self.environment = os.environ | own | {"NATMEM_EVIDENCE_TOKENS": "", "NATMEM_TRUST_CHAT_MODEL": "0"}
        self.root, self.port = root, free_port()
        self.start()
        self.run("user", "add", name, "--admin", "--password-stdin")
        token = self.run("token", "add", name).split()[-1]
        self.client.headers["Authorization"] = f"Bearer {token}"
        self.client.get("/sign-in/")
        form = {"username": name, "password": PASSWORD, "csrfmiddlewaretoken": self.cookie("csrf")}
        self.client.post("/sign-in/", data=form)

    def start(self) -> None:
        self.client = getattr(self, "client", None) or httpx.Client(
            base_url=f"http://127.0.0.1:{self.port}", timeout=None, trust_env=False
        )
        command = [self.root / ".venv/bin/natmem", "serve", "--port", str(self.port)]
        self.process = psutil.Popen(command, env=self.environment, cwd=self.root, stdout=subprocess.DEVNULL)
        eventually(self._is_up, seconds=1800)
        self.rest()

    def stop(self) -> None:
        self.process.send_signal(signal.SIGTERM)
        self.process.wait(60)

    def _is_up(self) -> bool:
        with suppress(httpx.TransportError):
            return self.client.get("/healthz").is_success
        return False

    def run(self, *arguments: str) -> str:
        command = [self.root / ".venv/bin/natmem", *arguments]
        options = {"env": self.environment, "cwd": self.root, "input": PASSWORD, "text": True}
        return subprocess.check_output(command, **options)

    def cookie(self, part: str) -> str:
        return next(value for name, value in self.client.cookies.items() if part in name)

    def call(self, path: str, **body: object) -> dict:
        return self.client.post(f"/api/v1{path}", json=body).raise_for_status().json()

    def rest(self) -> None:
        await_rest(max(self._family(), key=lambda each: each.memory_info().rss))

    def settle(self) -> None:
        while self.client.get("/api/v1/status").json()["indexing"]:
            time.sleep(1)

    def seconds(self, work: Callable[[], object]) -> float:
        before = self._spent()
        work()
        return self._spent() - before

    def _family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def _spent(self) -> float:
        total = 0.0
        for process in self._family():
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
        return total

    def live(self, world: exams.World) -> None:
        for _, session in groupby(world.messages, lambda message: message.session):
            self.call(
                "/conversations", messages=[{"role": m.role, "text": m.text, "time": str(m.time)} for m in session]
            )
        self.settle()

    def first_word(self, text: str) -> float:
        """In a new conversation, after a pause such as typing takes. Where the model goes on from a quote, its own."""
        conversation = self.call("/conversations", kind="temporary")["id"]
        self.rest()
        cookies = {"Cookie": "; ".join(f"{name}={value}" for name, value in self.client.cookies.items())}
        address, origin = f"ws://127.0.0.1:{self.port}/chat/{conversation}/socket/", str(self.client.base_url)
        with connect(address, origin=origin.rstrip("/"), additional_headers=cookies, proxy=None) as socket:
            seconds = self.seconds(lambda: next(filter(_has_a_word, send(socket, text))))
            socket.send(json.dumps({"type": "stop"}))
        return seconds

    def bring_in(self, texts: list[str]) -> None:
        project = self.call("/projects", name="Imported")["id"]
        for start in range(0, len(texts), 20):
            messages = [{"role": "user", "text": text} for text in texts[start : start + 20]]
            self.call("/conversations", project_id=project, distill=False, messages=messages)
        self.settle()


def _has_a_word(frame: dict[str, str]) -> bool:
    return bool(frame.get("html")) and not frame["html"].rstrip().endswith("<p>So</p>")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, help="a checkout of it, with its .venv")
    parser.add_argument("exam", type=Path, help="its first world is told, and all its questions are asked")
    parser.add_argument("--model", default="smollm2-1.7b", choices=catalogue.CHAT_MODELS)
    parser.add_argument("--messages", type=int, default=400)
    options = parser.parse_args()
    world = exams.read([options.exam])[0]
    questions = [each.text for each in world.questions]
    texts, figures = random.Random(0).sample(TALK, options.messages), []
    # By its file: a release falls back on the starter for a name that it does not know.
    files = ModelFiles(settings.MODELS.models_dir, settings.MODELS.hf_endpoint, print)
    model = str(files.obtain(catalogue.CHAT_MODELS[options.model], lambda done, total: None))
    for number, root in enumerate([Path(__file__).parent.parent, options.release.resolve()]):
        side = Side(root, str(number), model, world.messages[0].name or "Ada")
        try:
            # A first question has the embedder calibrated, which is no part of importing.
            side.call("/recall", query="What is my name?")
            side.rest()
            importing = side.seconds(lambda side=side: side.bring_in(texts))
            side.live(world)
            side.stop()
            side.start()
            # The first is asked again last, once nothing of it can be left in a cache.
            cold, *warm = map(side.first_word, [*questions, questions[0]])
        finally:
            side.stop()
        figures.append((mean(warm), importing))
        print(f"{root}: first word {mean(warm):.1f} s, after a restart {cold:.1f} s against {warm[-1]:.1f} s")
        print(f"  {len(texts) / importing:.1f} messages imported a second", flush=True)
    (word, importing), (old_word, old_importing) = figures
    print(
        f"First word: ratio {word / old_word:.2f}, target ≤ 0.6. Importing: {old_importing / importing:.2f}, target ≥ 2"
    )


if __name__ == "__main__":
    main()
