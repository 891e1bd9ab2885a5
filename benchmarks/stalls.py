"""What one member's message can cost the others, on a real server with a scripted model.

`runs`: a turn on a message of 100,000 dots, digits or the like, against one of prose, in the server's processor time.
`waits`: a third member's "hi" while one stores a long message and another forgets, against idle.
`threads`: one member's 120 messages from four threads.
"""

import argparse
import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import httpx
from django.db import connections

from accounts import tokens
from benchmarks.household import TALK, await_rest, new_member
from chat.messages import LONGEST_MESSAGE
from operations import database
from tests.site import faults
from tests.site.services import Natmem
from tests.support.scripted import ScriptedServer
from tests.support.server import eventually

RUNS = [".", "?", "\n", " ", "1", "a", "好", "，", "1,", "A ", "*a", "[", "$", "`", "我", "I am ", "a.b"]
PROSE = " ".join(itertools.islice(itertools.cycle(TALK), 5000))[:LONGEST_MESSAGE]


class Person:
    def __init__(self, server: Natmem) -> None:
        headers = {"Authorization": f"Bearer {tokens.add(new_member(), 'benchmark')}"}
        self.api = httpx.Client(base_url=f"{server.url}/api/v1", headers=headers, timeout=600, trust_env=False)

    def post(self, path: str, **body: object) -> dict:
        return self.api.post(path, json=body).raise_for_status().json()

    def start(self, *texts: str) -> str:
        return self.post("/conversations", messages=[{"role": "user", "text": text} for text in texts])["id"]

    def say(self, text: str, conversation: str = "") -> float:
        path, started = f"/conversations/{conversation or self.start()}/reply", time.perf_counter()
        self.post(path, text=text)
        return time.perf_counter() - started

    def delete(self, conversation: str) -> None:
        self.api.delete(f"/conversations/{conversation}").raise_for_status()


def runs(server: Natmem) -> None:
    def cost(text: str) -> float:
        """Of storing it, answering it and forgetting it."""
        person, before = Person(server), sum(server.child.cpu_times()[:2])
        person.say(text, conversation := person.start())
        person.delete(conversation)
        return sum(server.child.cpu_times()[:2]) - before

    cost("Hello")
    print(f"Prose: {(prose := cost(PROSE)):.2f} s")
    for unit in RUNS:
        print(
            f"{unit!r}: {cost(f'Loading {unit * ((LONGEST_MESSAGE - 20) // len(unit))} done') / prose:.2f} times that"
        )


def waits(server: Natmem, rounds: int = 5) -> None:
    ada, ben, dee = (Person(server) for _ in range(3))
    dee.say("hi")
    idle, busy = [], []
    with ThreadPoolExecutor() as pool:
        for _ in range(rounds):
            secret = ben.start("My locker is K-471")
            await_rest(server.child)
            idle.append(dee.say("hi"))
            storing = pool.submit(ada.start, PROSE)
            time.sleep(0.1)
            forgetting = pool.submit(ben.delete, secret)
            time.sleep(0.02)
            busy.append(dee.say("hi"))
            print(f"  idle {idle[-1]:.2f} s, busy {busy[-1]:.2f} s; still storing: {storing.running()}")
            ada.delete(storing.result())
            forgetting.result()
    print(f"Busy against idle: {median(busy) / median(idle):.2f}")


def threads(server: Natmem) -> None:
    ada = Person(server)
    texts = [f"My dog is called Rex{n}" if n % 2 else f"Remember that shelf {n} is red" for n in range(120)]
    with ThreadPoolExecutor(4) as pool:
        lost = sum(bool(each.exception()) for each in [pool.submit(ada.start, text) for text in texts])
    with connections["owner"].cursor() as cursor:
        cursor.execute("SELECT sum(deadlocks) FROM pg_stat_database")
        print(f"Of {len(texts)} messages, {lost} were lost. PostgreSQL counts {cursor.fetchone()[0]} deadlocks.")


def main() -> None:
    parts = {each.__name__: each for each in (runs, waits, threads)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    chosen = parser.parse_args().parts
    with ScriptedServer() as model, Natmem("serve", NATMEM_CHAT_URL=model.url, NATMEM_CHAT_MODEL="scripted") as server:
        model.chat.answer = lambda request: faults.answer(request) if request.schema else "Hello."
        eventually(lambda: server.answers("/healthz"), seconds=600)
        for name in chosen:
            parts[name](server)
        model.shutdown()


if __name__ == "__main__":
    with database.opened():
        main()
