"""What the reranker is tuned on: questions, each with what answers it and with what only comes close.

The pairs are left out. Their wrong answers are too far off, and teach it that the topic is enough.
"""

import random
from collections.abc import Iterator, Sequence

import numpy as np

from inference.engines import Reranker
from memories.recall.reranking import as_read
from memories.recall.router.head import Head
from memories.recall.signals import signals
from training.cases import Case
from training.worlds import tunes_the_reranker

# A question, and texts with whether each answers it.
Lesson = tuple[str, dict[str, bool]]
NEAR = 8


def lessons(cases: Sequence[Case], scorer: Head, published: Reranker) -> Iterator[Lesson]:
    """Of the wrong answers that the router puts first, the two that most mislead the reranker, and one at random."""
    chance = random.Random(0)
    for case in (each for each in cases if each.variant == "whole" and tunes_the_reranker(each.world)):
        pool, answers = case.pool, case.evidence + case.stale * (case.example.kind == "update")
        if case.example.kind == "general" or pool.query.is_long:
            continue
        rows = [row for row in np.argsort(-scorer(signals(pool))).tolist() if not pool.only_asks[row]]
        right = [as_read(pool, pool.entries[row]) for row in rows if answers[row]][:2]
        # A reply may repeat the answer without its label.
        wrong = [as_read(pool, pool.entries[row]) for row in rows[:NEAR] if pool.is_told[row] and not answers[row]]
        worst = [wrong[at] for at in np.argsort(-published.score(pool.query.text, wrong))[:2]] if wrong else []
        chosen = worst + chance.sample(wrong[2:], len(wrong) > 2)
        yield pool.query.text, dict.fromkeys(chosen, False) | dict.fromkeys(right, True)
