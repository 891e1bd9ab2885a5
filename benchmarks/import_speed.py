"""Messages a second of a whole import, vectors included, against the embedder alone on the same chunks.

NATMEM_DATA_DIR=$(mktemp -d) python -m benchmarks.import_speed
"""

import argparse
import json
import os
import random
import secrets
import tempfile
import threading
import time
from pathlib import Path

import django

from benchmarks.import_parsing import conversation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=20)
    chance = random.Random(1)
    export = [conversation(chance) for _ in range(parser.parse_args().conversations)]
    os.environ["DJANGO_SETTINGS_MODULE"] = "natmem_site.settings"
    django.setup()
    from natmem_site import database

    with database.opened(), tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "conversations.json")).write_text(json.dumps(export))
        compare(path)


def compare(path: Path) -> None:
    from django.db import connection

    from accounts import members, projects
    from accounts.scope import member_scope
    from imports import actions, files, running
    from jobs import queue, worker
    from jobs.models import Lane
    from memories.engines import models
    from memories.index.labels import label_of
    from memories.index.parts import embed_records
    from memories.models import Record

    member = members.add_to_named_workspace(None, f"bench-{secrets.token_hex(4)}", secrets.token_urlsafe())
    embedder = models().embedder(wait=True)

    def work(lane: Lane) -> None:
        while queue.counts(member)["indexing"]:
            if not worker.run_next(lane):
                time.sleep(0.05)
        connection.close()

    began, used = time.perf_counter(), time.process_time()
    run = actions.begin(member, projects.get(member))
    actions.read_here(member, run, [path.name])
    running.read(member, run, files.at(path))
    actions.start(member, run)
    (importer := threading.Thread(target=work, args=[Lane.IMPORTING])).start()
    work(Lane.INDEXING)
    importer.join()
    whole, whole_used = time.perf_counter() - began, time.process_time() - used
    run = actions.get(member, run.id)

    with member_scope(member):
        texts = [(label_of(record), record.text) for record in Record.objects.all()]
    began, used = time.perf_counter(), time.process_time()
    embed_records(embedder, texts)
    alone, alone_used = time.perf_counter() - began, time.process_time() - used
    messages = run.reported.messages
    print(f"{messages} messages. A second: stored {messages / run.worked_seconds:.1f}, ", end="")
    print(f"imported whole {messages / whole:.1f}, embedded alone {messages / alone:.1f}. Ratio {alone / whole:.2f}.")
    print(f"Ratio by this process's processor time, which other load disturbs less: {alone_used / whole_used:.2f}.")


if __name__ == "__main__":
    main()
