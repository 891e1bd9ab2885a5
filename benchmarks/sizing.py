"""What one message, one turn and one open tab cost, for docs/deployment.md. Run `python -m benchmarks.sizing`.

Time is processor time, so other programs sway it little. The chat model is scripted, and the embedder is real.
"""

import os
import random
import re
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
from websockets.sync.client import connect

from tests.site.faults import Installation
from tests.site.services import Natmem
from tests.support.scripted import ScriptedServer
from tests.support.server import eventually, natmem

MESSAGES, TURNS, TABS = 500, 30, 100
MESSAGE_WORDS, REPLY_WORDS = 25, 120
PASSWORD = "a long password"
# Any English with a natural spread of words will do.
WORDS = re.findall(r"[A-Za-z]{2,}", " ".join(page.read_text() for page in sorted(Path("docs").glob("*.md"))))


def text(chance, length):
    start = chance.randrange(len(WORDS) - length)
    return " ".join(WORDS[start : start + length]) + "."


@contextmanager
def costs(title, count, installation):
    def now():
        own = installation.servers[0].child
        seconds = sum(sum(each.cpu_times()[:4]) for each in installation.processes() if each.name() == "postgres")
        [(size,)] = installation.rows("SELECT pg_database_size(current_database())")
        return sum(own.cpu_times()[:2]), seconds, size, own.memory_info().rss

    before = now()
    yield
    own, database, size, memory = ((after - was) / count for after, was in zip(now(), before, strict=True))
    print(
        f"{title}: natmem {1000 * own:.0f} ms, PostgreSQL {1000 * database:.0f} ms, "
        f"disk {size / 1000:.1f} kB, memory {memory / 1000:.0f} kB",
        flush=True,
    )


def measure(installation, model, client):
    chance = random.Random(1)

    def post(path, **body):
        return client.post(f"/api/v1{path}", json=body).raise_for_status().json()

    def indexed():
        eventually(lambda: time.sleep(1) or not client.get("/api/v1/status").json()["indexing"], seconds=3600)

    model.chat.answer = lambda request: text(chance, REPLY_WORDS)
    first = post("/conversations", distill=False)["id"]
    post(f"/conversations/{first}/reply", text="What did I say about backups?")
    indexed()
    with costs(f"A message of {MESSAGE_WORDS} words, stored and embedded", MESSAGES, installation):
        for _ in range(MESSAGES // 50):
            talk = [{"role": "user", "text": text(chance, MESSAGE_WORDS)} for _ in range(50)]
            post("/conversations", messages=talk, distill=False)
        indexed()
    with costs(f"A turn with a reply of {REPLY_WORDS} words, both stored and embedded", TURNS, installation):
        for conversation in [post("/conversations", distill=False)["id"] for _ in range(TURNS // 5)] * 5:
            post(f"/conversations/{conversation}/reply", text=f"What did I say about {text(chance, MESSAGE_WORDS - 5)}")
        indexed()
    token = client.get("/sign-in/").cookies["natmem_csrf"]
    client.post("/sign-in/", data={"username": "Ada", "password": PASSWORD, "csrfmiddlewaretoken": token})
    with costs("The status that an open page asks for", TABS, installation):
        for _ in range(TABS):
            client.get("/status/").raise_for_status()
    server, cookie = installation.servers[0], {"Cookie": f"natmem_session={client.cookies['natmem_session']}"}
    with ExitStack() as tabs, costs("An open socket", TABS, installation):
        for _ in range(TABS):
            address = f"ws://127.0.0.1:{server.port}/chat/{first}/socket/"
            tabs.enter_context(connect(address, origin=server.url, additional_headers=cookie, proxy=None))


def main():
    with tempfile.TemporaryDirectory() as folder, ScriptedServer() as model:
        os.environ.update(NATMEM_DATA_DIR=f"{folder}/data", NATMEM_CHAT_URL=model.url, NATMEM_CHAT_MODEL="scripted")
        natmem("user", "add", "Ada", "--password-stdin", stdin=PASSWORD)
        headers = {"Authorization": f"Bearer {natmem('token', 'add', 'Ada').stdout.split()[-1]}"}
        with Natmem("serve") as server, httpx.Client(base_url=server.url, headers=headers, timeout=600) as client:
            installation = Installation(Path(folder, "data"), [server])
            installation.await_health()
            measure(installation, model, client)
            [(size,)] = installation.rows("SELECT pg_database_size(current_database())")
            natmem("backup", f"{folder}/backup")
            print(
                f"A backup is {Path(folder, 'backup').stat().st_size / 1e6:.1f} MB, of a database of {size / 1e6:.1f}"
            )
            print(f"The process holds {server.child.memory_info().rss / 1e6:.0f} MB")
        model.shutdown()


if __name__ == "__main__":
    main()
