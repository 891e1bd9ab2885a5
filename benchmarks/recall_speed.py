"""Recall's time among 600 messages, against mem0's `search` on the same PostgreSQL with the same embedding model.

Each runs in its own process, is timed there, and is asked each of the exam's questions once, in turn.
"""

import argparse
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
from django.db import connections
from psycopg.conninfo import make_conninfo

from accounts.models import Member
from benchmarks import SCRATCH
from benchmarks.household import member_of, reach_of
from inference.engines import Vectors
from memories.index.engines import models
from memories.recall import Question, recall
from operations import database
from operations.evaluation import exams

MESSAGES = 600
MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Either side's threads go on spinning for a moment, and would slow the other.
SETTLE_SECONDS = 0.05

# From a question, the seconds in all and those spent embedding.
Side = Callable[[exams.Question], Sequence[float]]


@contextmanager
def mem0(python: str, world: exams.World, *, spacy: bool) -> Iterator[Side]:
    owner = connections["owner"].settings_dict
    address = make_conninfo(host=owner["HOST"], dbname=owner["NAME"], user=owner["USER"], password=owner["PASSWORD"])
    store = {"connection_string": address, "collection_name": f"mem0_{spacy}".lower(), "embedding_model_dims": 384}
    setup = {"store": store, "model": MODEL, "spacy": spacy, "messages": [each.text for each in world.messages]}
    command = [python, "-I", Path(__file__).with_name("mem0_side.py")]
    variables = os.environ | {"MEM0_TELEMETRY": "False", "MEM0_DIR": SCRATCH}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=variables) as process:

        def tell(value: object) -> str:
            assert process.stdin and process.stdout
            print(json.dumps(value), file=process.stdin, flush=True)
            return process.stdout.readline()

        if not tell(setup):
            raise SystemExit("mem0 did not start.")
        yield lambda question: json.loads(tell(question.text))


def natmem(member: Member) -> Side:
    embedder, embedding = models().embedder(), []
    embed = embedder.embed

    def timed(texts: Sequence[str], *, queries: bool) -> Vectors:
        started = time.perf_counter()
        vectors = embed(texts, queries=queries)
        embedding.append(time.perf_counter() - started)
        return vectors

    def ask(asked: exams.Question) -> tuple[float, float]:
        question = Question(asked.text, member, reach_of(member), asked.time)
        embedding.clear()
        with patch.object(embedder, "embed", timed):
            started = time.perf_counter()
            recall(question)
            return time.perf_counter() - started, sum(embedding)

    return ask


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exam", type=Path, help="its first world with 600 messages is used")
    parser.add_argument("--mem0-python", required=True, help="a Python with mem0ai[nlp] and sentence-transformers")
    options = parser.parse_args()
    world = next(each for each in exams.read([options.exam]) if len(each.messages) >= MESSAGES)
    world.messages = world.messages[:MESSAGES]
    with mem0(options.mem0_python, world, spacy=True) as full, mem0(options.mem0_python, world, spacy=False) as plain:
        sides = {"natmem": natmem(member_of(world)), "mem0": full, "mem0 without spaCy": plain}
        with connections["owner"].cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")
        questions = {each.text: each for each in world.questions}.values()
        seconds = [[time.sleep(SETTLE_SECONDS) or side(each) for side in sides.values()] for each in questions]
    medians = 1000 * np.median(seconds, axis=0)
    for name, (whole, embedding) in zip(sides, medians, strict=True):
        print(f"{name}: {whole:.1f} ms, {embedding / whole:.0%} embedding; natmem takes {medians[0, 0] / whole:.2f}")
    print(f"Medians of {len(questions)} questions; target ≤ 0.6")


if __name__ == "__main__":
    with database.opened():
        main()
