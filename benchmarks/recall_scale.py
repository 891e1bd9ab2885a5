"""Recall in projects of 1,000, 100,000 and 1,048,576 generated records, and in one of 200 beside each.

Each size has a database and a process of its own, and they answer in turn. No question is asked twice.
"""

import argparse
import atexit
import multiprocessing
import os
import random
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np
from django.db import connections
from django.utils import timezone

from accounts import members
from accounts.models import Member
from benchmarks import SCRATCH
from benchmarks.generated import Language, fill
from benchmarks.household import reach_of
from memories.index import search, vectors
from memories.index.engines import models
from memories.language import search_terms
from memories.models import Record
from memories.recall import Question, recall
from operations import database

SMALL = 200
WARM_UP = 30
FORMS = ["What did I say about {} and {} {}?", "When was my {} {} {}?", "Which {} did I {} with the {}?"]


class Answer(NamedTuple):
    seconds: float
    texts: list[str]


def build(size: int) -> None:
    with database.opened():
        for name, count in (("small", SMALL), ("large", size)):
            if not Member.objects.filter(name=name).exists():
                fill(members.add_to_named_workspace(None, name, "a long password"), count, Language())


def open_with(size: int) -> None:
    """PostgreSQL is started again once it is filled, and its buffers are read in, as on a server that has been up."""
    build(size)
    stack = ExitStack()
    atexit.register(stack.close)
    stack.enter_context(database.opened())
    models().embedder(wait=True)
    with connections["owner"].cursor() as cursor:
        cursor.execute("CREATE EXTENSION IF NOT EXISTS pg_prewarm")
        cursor.execute(
            """SELECT pg_prewarm(oid) FROM pg_class WHERE relnamespace = 'public'::regnamespace
            AND relkind IN ('r', 'i') AND relname !~ '^memories_posting($|_record)'"""
        )


def questions(name: str, count: int, seed: int) -> list[tuple[str, str]]:
    """Each has three words of one message, and comes with that message."""
    chance = random.Random(seed)
    with reach_of(members.named(name)).scope():
        texts = list(Record.objects.order_by("id").values_list("text", flat=True)[:1000])
    planted = [text for text in chance.choices(texts, k=2 * count) if search_terms.words(text)[2:]][:count]
    return [(chance.choice(FORMS).format(*chance.sample(search_terms.words(text), 3)), text) for text in planted]


def ask(name: str, text: str) -> Answer:
    member = members.named(name)
    question = Question(text, member, reach_of(member), timezone.now(), is_search=True)
    started = time.perf_counter()
    items = recall(question).items
    return Answer(time.perf_counter() - started, [item.text for item in items])


def share_of_exact(texts: list[str]) -> float:
    """How many of the ten nearest records, by a scan of every vector, the lookup by vector has among its first ten."""
    embedder, reach = models().embedder(), reach_of(members.named("large"))
    table, asked = vectors.table_of(embedder), embedder.embed(texts, queries=True)
    ids, scores = [], []
    with connections["owner"].chunked_cursor() as cursor:
        query = f"SELECT record_id, substr(halfvec_send(embedding), 5) FROM {table.name} WHERE space_id = %s"
        cursor.execute(query, [reach.writes.id])
        while rows := cursor.fetchmany(20_000):
            ids += [record_id for record_id, _ in rows]
            stored = np.frombuffer(b"".join(halves for _, halves in rows), ">f2").reshape(len(rows), -1)
            scores.append(asked @ stored.astype(np.float32).T)
    exact = [{ids[row] for row in np.argpartition(-each, 10)[:10]} for each in np.hstack(scores)]
    with reach.scope():
        found = [set(search.by_vector(table, vector, 50, len(ids))[:10]) for vector in asked]
    return float(np.mean([len(one & other) / 10 for one, other in zip(exact, found, strict=True)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 100_000, 1_048_576])
    parser.add_argument("--questions", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with ExitStack() as stack:
        sides = {}
        for size in options.sizes:
            os.environ["BENCHMARK_DIR"] = str(Path(SCRATCH, str(size)))
            sides[size] = stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
            sides[size].submit(open_with, size).result()
        for name in ("large", "small"):
            count = options.questions + WARM_UP
            asked = {size: side.submit(questions, name, count, options.seed).result() for size, side in sides.items()}
            rounds = [
                [sides[size].submit(ask, name, text).result() for size, (text, _) in zip(sides, each, strict=True)]
                for each in zip(*asked.values(), strict=True)
            ]
            answers = dict(zip(sides, zip(*rounds[WARM_UP:], strict=True), strict=True))
            for size, side in sides.items():
                texts, planted = zip(*asked[size][WARM_UP:], strict=True)
                line = _times(answers[size], answers[options.sizes[0]])
                if name == "large":
                    found = np.mean([text in each.texts for text, each in zip(planted, answers[size], strict=True)])
                    share = side.submit(share_of_exact, texts).result()
                    print(f"{size:,} records: {line}, {share:.1%} of exact search's top 10, {found:.0%} of planted")
                else:
                    pairs = zip(answers[size], answers[options.sizes[0]], strict=True)
                    same = np.mean([one.texts == other.texts for one, other in pairs])
                    print(f"{SMALL} records beside {size:,}: {line}, {same:.0%} with the same results")


def _times(answers: tuple[Answer, ...], baseline: tuple[Answer, ...]) -> str:
    ours, first = (np.percentile([1000 * each.seconds for each in side], [50, 95]) for side in (answers, baseline))
    return "median {:.1f} ms, p95 {:.1f} ms, ratios {:.2f} and {:.2f}".format(*ours, *(ours / first))


if __name__ == "__main__":
    main()
