"""Messages a second of a whole import, vectors included, against the embedder alone on the same chunks."""

import argparse
import json
import random
import threading
import time
from pathlib import Path

from django.db import connection

from accounts import projects
from accounts.models import Member
from accounts.scope import member_scope
from benchmarks import SCRATCH
from benchmarks.household import TALK, new_member
from benchmarks.models import report
from imports import actions, files, running
from jobs import queue, worker
from jobs.models import Lane
from memories.index.engines import models
from memories.index.labels import label_of
from memories.index.parts import embed_records
from memories.models import Record
from operations import database

TURNS = 10
# A reply is as long as this many of a member's messages.
REPLY_LENGTH = 6


def conversation(chance: random.Random) -> dict[str, object]:
    sizes = [("user", 1), ("assistant", REPLY_LENGTH)] * TURNS
    return {"messages": [{"role": role, "content": " ".join(chance.sample(TALK, size))} for role, size in sizes]}


def bring_in(member: Member, path: Path) -> None:
    """With a thread for each lane, as in a server."""

    def work(lane: Lane) -> None:
        while queue.counts(member)["indexing"]:
            if not worker.run_next(lane):
                time.sleep(0.05)
        connection.close()

    run = actions.begin(member, projects.get(member))
    actions.read_here(member, run, [path.name])
    running.read(member, run, files.at(path))
    actions.start(member, run)
    (importer := threading.Thread(target=work, args=[Lane.IMPORTING])).start()
    work(Lane.INDEXING)
    importer.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=8)
    parser.add_argument("--rounds", type=int, default=3)
    options, chance, path = parser.parse_args(), random.Random(1), Path(SCRATCH, "conversations.json")
    embedder, count = models().embedder(wait=True), 2 * TURNS * options.conversations
    imported, embedded = [], []
    for _ in range(options.rounds):
        path.write_text(json.dumps([conversation(chance) for _ in range(options.conversations)]))
        member, started = new_member(), time.perf_counter()
        bring_in(member, path)
        imported.append(count / (time.perf_counter() - started))
        with member_scope(member):
            texts = [(label_of(record), record.text) for record in Record.objects.all()]
        started = time.perf_counter()
        embed_records(embedder, texts)
        embedded.append(count / (time.perf_counter() - started))
    report(f"Importing {count} messages, against the embedder alone", imported, embedded, "messages/s", "≥ 0.8")


if __name__ == "__main__":
    with database.opened():
        main()
