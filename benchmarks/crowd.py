"""Members chat at once over their sockets, on a scripted model server. It ends non-zero on an error or a crossed token.

Each member's messages hold a mark of their own, and the model repeats every mark in its prompt. So another member's
mark in a reply was crossed on its way in or out.
"""

import argparse
import os
import random
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from django.db import connection

from accounts import projects
from accounts.models import Member
from accounts.scope import member_scope
from benchmarks.household import TALK, is_writing, new_member, send, socket_of
from chat import conversations
from chat.models import Message
from inference.engines import Request
from jobs import queue
from operations import database
from tests.site import faults
from tests.site.services import Natmem
from tests.support.scripted import ScriptedServer, slowly
from tests.support.server import eventually

MARK = re.compile(r"zq\d+qz")
END = "Over."
TURNS_A_CONVERSATION = 12
PATIENCE_SECONDS = 120


def answer(request: Request) -> Iterator[str]:
    if request.schema:
        return faults.answer(request)
    marks = sorted(set(MARK.findall(" ".join(turn.text for turn in request.turns))))
    return slowly(" ".join([f"About {' '.join(marks)} I can say this much."] * 8 + [END]))


def chat(server: Natmem, member: Member, number: int, until: float, pause: float) -> list[float]:
    """Returns the seconds to each first token."""
    mark, chance, waits = f"zq{number}qz", random.Random(number), []
    while time.monotonic() < until:
        conversation = conversations.start(member, projects.get(member))
        connection.close()
        with socket_of(server, member, conversation.id) as socket:
            connection.close()
            for _ in range(TURNS_A_CONVERSATION):
                if time.monotonic() > until:
                    break
                started, shown = time.perf_counter(), ""
                for frame in send(socket, f"{mark} {chance.choice(TALK)}", PATIENCE_SECONDS):
                    if frame.get("html") and not shown:
                        waits.append(time.perf_counter() - started)
                    shown = frame.get("html") or shown
                    if set(MARK.findall(shown)) - {mark}:
                        raise RuntimeError("a crossed token")
                    if shown and frame["type"] == "changed" and not is_writing(member, conversation.id):
                        break
                time.sleep(chance.uniform(0, 2 * pause))
    return waits


def outcomes(member: Member, number: int) -> Counter[str]:
    with member_scope(member):
        replies = Message.objects.filter(source__role="assistant", offers_forgetting=False)
        texts = list(replies.values_list("source__text", flat=True))
    is_right = [text.endswith(END) and set(MARK.findall(text)) == {f"zq{number}qz"} for text in texts]
    return Counter(whole=sum(is_right), wrong=is_right.count(False), failed_jobs=queue.counts(member)["failed"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--members", type=int, default=50)
    parser.add_argument("--minutes", type=int, default=10)
    parser.add_argument("--pause", type=float, default=15, help="mean seconds from a reply to the next message")
    options = parser.parse_args()
    # As in use, the embedder is to share the cores.
    del os.environ["NATMEM_THREADS"]
    people = [new_member() for _ in range(options.members)]
    with ScriptedServer() as model, Natmem("serve", NATMEM_CHAT_URL=model.url, NATMEM_CHAT_MODEL="scripted") as server:
        model.chat.answer = answer
        eventually(lambda: server.answers("/healthz"), seconds=600)
        until = time.monotonic() + 60 * options.minutes
        with ThreadPoolExecutor(len(people)) as pool:
            chats = [pool.submit(chat, server, each, n, until, options.pause) for n, each in enumerate(people)]
            for minute in range(1, options.minutes + 1):
                time.sleep(60)
                model.chat.requests.clear()
                memory = server.child.memory_info()
                # Pages of the models' files are read in as new words come, and the system can take them back.
                mapped = getattr(memory, "shared", 0)
                print(
                    f"Minute {minute}: {(memory.rss - mapped) / 1e6:.0f} MB, and {mapped / 1e6:.0f} MB of files",
                    flush=True,
                )
        model.shutdown()
    errors = [error for each in chats if (error := each.exception())]
    waits = sorted(wait for each in chats if not each.exception() for wait in each.result())
    totals = sum((outcomes(each, number) for number, each in enumerate(people)), Counter())
    print(f"Replies: {dict(totals)}. First token: median {median(waits):.2f} s, longest {waits[-1]:.2f} s.")
    sys.exit(f"Errors: {errors}" if errors or set(totals) != {"whole"} else 0)


if __name__ == "__main__":
    with database.opened():
        main()
