"""Members who keep chatting, correcting, deleting, importing and being erased, and who note what was acknowledged.

Every text carries a mark of its own, by which it is looked for afterwards.
"""

import itertools
import json
import threading
from collections import Counter
from contextlib import contextmanager, suppress

import httpx

from tests.support.server import eventually, plain_http

PAUSE_SECONDS = 0.5
STEPS = ["tell", "correct", "delete", "chat", "bring_in", "erase"]


class Unanswered(Exception):
    """The call may or may not have taken effect."""


class Workload:
    def __init__(self, url, cast):
        self.url, self.cast = url, cast
        self.stopped = threading.Event()
        self.numbers = itertools.count()
        # Marks that must be there once, may be there once, and must be nowhere.
        self.kept, self.unsure, self.gone = set(), set(), set()
        # The last acknowledged wording of one fact, and those that were tried since.
        self.fact, self.wordings = None, []
        self.done, self.surprises, self.kills = Counter(), [], 0

    @contextmanager
    def running(self):
        threads = [threading.Thread(target=self._repeat, args=[getattr(self, name)]) for name in STEPS]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self.stopped.set()
            for thread in threads:
                thread.join()

    def chat(self):
        conversation = self.call("ada", "POST", "/conversations", json={})["id"]
        for _ in range(3):
            with self.storing() as mark:
                self.call("ada", "POST", f"/conversations/{conversation}/reply", json={"text": f"My ticket is {mark}"})

    def tell(self):
        with self.storing() as mark:
            self.converse("ada", f"I work at {mark}")

    def correct(self):
        mark = self.mark()
        if self.fact is None:
            self.fact = self.call("ben", "POST", "/memories", json={"text": f"The door code is {mark}"})["id"]
        else:
            self.wordings.append(mark)
            self.call("ben", "PATCH", f"/memories/{self.fact}", json={"text": f"The door code is {mark}"})
        self.wordings = [mark]

    def delete(self):
        mark = self.mark()
        conversation = self.converse("ben", f"Remember that my secret word is {mark}")
        self.call("ben", "DELETE", f"/conversations/{conversation}")
        self.gone.add(mark)

    def bring_in(self):
        marks = [self.mark() for _ in range(10)]
        talk = [{"messages": [{"role": "user", "content": f"An old note about {mark}"}]} for mark in marks]
        self.unsure.update(marks)
        run = self.call("ada", "POST", "/imports", files={"file": ("old.json", json.dumps(talk))})["id"]
        self.until(lambda: self.call("ada", "GET", f"/imports/{run}")["state"] == "ready")
        self.call("ada", "POST", f"/imports/{run}/start", json={})
        self.kept.update(marks)
        self.until(lambda: self.call("ada", "GET", f"/imports/{run}")["state"] == "done")

    def erase(self):
        if not self.cast["leavers"]:
            raise Unanswered
        leaver, mark = self.cast["leavers"][-1], self.mark()
        self.converse(leaver, f"My passport is {mark}")
        self.cast["leavers"].pop()
        about = {"kind": "erasure", "member_id": self.cast["ids"][leaver]}
        request = f"/admin/requests/{self.call('ada', 'POST', '/admin/requests', json=about)['id']}"
        self.call("ada", "POST", f"{request}/erase", json={})
        self.gone.add(mark)
        self.until(lambda: self.call("ada", "GET", request)["status"] == "done")

    def await_step(self, name):
        """Without this, kills would come too fast for the longer steps ever to end."""
        before = self.done[name]
        eventually(lambda: self.done[name] > before or (name == "erase" and not self.cast["leavers"]), seconds=300)

    def mark(self):
        return f"Zq{next(self.numbers)}qZ"

    @contextmanager
    def storing(self):
        self.unsure.add(mark := self.mark())
        yield mark
        self.kept.add(mark)

    def converse(self, name, text):
        return self.call(name, "POST", "/conversations", json={"messages": [{"role": "user", "text": text}]})["id"]

    def call(self, name, method, path, **body):
        headers = {"Authorization": f"Bearer {self.cast['tokens'][name]}"}
        try:
            response = plain_http.request(method, f"{self.url}/api/v1{path}", headers=headers, timeout=120, **body)
        except httpx.TransportError:
            raise Unanswered from None
        if response.is_success:
            return response.json() if response.content else None
        if response.status_code != 503:
            self.surprises.append(f"{method} {path} answered {response.status_code}")
        raise Unanswered

    def until(self, is_so):
        while not self.stopped.wait(PAUSE_SECONDS):
            with suppress(Unanswered):
                if is_so():
                    return
        raise Unanswered

    def _repeat(self, step):
        while not self.stopped.wait(PAUSE_SECONDS):
            with suppress(Unanswered):
                step()
                self.done[step.__name__] += 1
