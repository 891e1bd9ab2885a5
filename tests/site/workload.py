"""Members who chat, correct, delete, import and are erased, and who note what was acknowledged.

Every text carries a mark of its own, by which it is looked for afterwards.
"""

import io
import itertools
import json
import threading
from collections import Counter
from contextlib import contextmanager, suppress

import httpx
from PIL import Image, ImageDraw

from tests.support.server import plain_http

PAUSE_SECONDS = 1
STEPS = ["tell", "correct", "delete", "chat", "bring_in", "erase"]
# Too slow for the tests. The benchmark adds them.
LONG_STEPS = ["attach", "scan", "talk_on", "undo_import", "remind", "forget", "add_to_list"]


class Unanswered(Exception):
    """The call may or may not have taken effect."""


class Workload:
    def __init__(self, url, cast):
        self.url, self.cast = url, cast
        # Marks that must be in one attachment or document.
        self.filed = set()
        # Marks that must be in one reminder or list item.
        self.noted = set()
        self.stopped, self.threads = threading.Event(), {}
        self.numbers = itertools.count()
        # Marks that must be there once, may be there once, and must be nowhere.
        self.kept, self.unsure, self.gone = set(), set(), set()
        # The last acknowledged wording of one fact, and those that were tried since.
        self.fact, self.wordings = None, []
        self.done, self.surprises, self.kills = Counter(), [], 0

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stopped.set()
        self.await_steps()

    def begin(self, steps):
        """Each in a thread, unless it is still under way."""
        for name in steps:
            if name not in self.threads or not self.threads[name].is_alive():
                self.threads[name] = threading.Thread(target=self._take, args=[name])
                self.threads[name].start()

    def await_steps(self):
        for thread in self.threads.values():
            thread.join()

    def chat(self, turns=3):
        conversation = self.call("ada", "POST", "/conversations", json={})["id"]
        for _ in range(turns):
            with self.storing() as mark:
                self.call("ada", "POST", f"/conversations/{conversation}/reply", json={"text": f"My ticket is {mark}"})

    def talk_on(self):
        """Until a summary is due."""
        self.chat(turns=6)

    def attach(self):
        mark, path = self.mark(), f"/conversations/{self.call('ben', 'POST', '/conversations', json={})['id']}"
        file = self.call("ben", "POST", f"{path}/attachments", files={"file": ("bill.txt", f"Invoice {mark}")})["id"]
        self.call("ben", "POST", f"{path}/reply", json={"text": "What is this?", "attachment_ids": [file]})
        self.filed.add(mark)

    def scan(self):
        """Its pages are read in a job. The check is that none is left unread, or read twice."""
        pages, file = [Image.new("L", (700, 200), "white") for _ in range(2)], io.BytesIO()
        for page, words in zip(pages, (f"Receipt number {next(self.numbers)}", "Second page"), strict=True):
            ImageDraw.Draw(page).text((40, 70), words, font_size=48)
        pages[0].save(file, "PDF", save_all=True, append_images=pages[1:])
        document = self.call("ben", "POST", "/documents", files={"file": ("scan.pdf", file.getvalue())})["id"]
        self.until(lambda: self.call("ben", "GET", f"/documents/{document}")["pages_to_read"] == 0)

    def undo_import(self):
        mark = self.mark()
        talk = json.dumps([{"messages": [{"role": "user", "content": f"A wrong note about {mark}"}]}])
        run = f"/imports/{self.call('ben', 'POST', '/imports', files={'file': ('wrong.json', talk)})['id']}"
        for before, verb in (("ready", "start"), ("done", "undo")):
            self.until(lambda state=before: self.call("ben", "GET", run)["state"] == state)
            self.call("ben", "POST", f"{run}/{verb}", json={})
        self.gone.add(mark)
        self.until(lambda: self.call("ben", "GET", run)["state"] == "undone")

    def remind(self):
        self.note("remind me in 1 minute to ring {}")

    def add_to_list(self):
        self.note("add {} to the shopping list")

    def note(self, words):
        conversation = self.call("ben", "POST", "/conversations", json={})["id"]
        with self.storing() as mark:
            self.call("ben", "POST", f"/conversations/{conversation}/reply", json={"text": words.format(mark)})
        self.noted.add(mark)

    def forget(self):
        """The message stays, without the fact's words."""
        mark = self.mark()
        conversation = self.call("ada", "POST", "/conversations", json={})["id"]
        self.call("ada", "POST", f"/conversations/{conversation}/reply", json={"text": f"Remember my code is {mark}"})
        facts = self.call("ada", "GET", "/memories", params={"query": mark, "kind": "fact"})["items"]
        [fact] = [each["id"] for each in facts if mark in each["text"]]
        self.call("ada", "DELETE", f"/memories/{fact}")
        self.gone.add(mark)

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

    def _take(self, name):
        try:
            getattr(self, name)()
            self.done[name] += 1
        except Unanswered:
            pass
        except (KeyError, ValueError) as error:
            self.surprises.append(f"{name} failed: {error!r}")
