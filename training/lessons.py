"""What the reranker is tuned on: questions, each with what answers it and with what only comes close.

The pairs are left out. Their wrong answers are too far off, and teach it that the topic is enough.
"""

import random
from collections.abc import Iterator, Sequence

import numpy as np

from memories.recall.reranking import as_read
from memories.recall.router.head import Head
from memories.recall.signals import signals
from training.cases import Case

# A question, and texts with whether each answers it.
Lesson = tuple[str, dict[str, bool]]
NEAR = 10


def lessons(cases: Sequence[Case], scorer: Head) -> Iterator[Lesson]:
    """Of the wrong answers, the two that the router puts first, and one of the next at random."""
    chance = random.Random(0)
    for case in cases:
        pool, answers = case.pool, case.evidence + case.stale * (case.example.kind == "update")
        if case.example.kind == "general" or pool.query.is_long:
            continue
        rows = [row for row in np.argsort(-scorer(signals(pool))).tolist() if not pool.only_asks[row]]
        right = [as_read(pool, pool.entries[row]) for row in rows if answers[row]][:3]
        # A reply may repeat the answer without its label.
        wrong = [as_read(pool, pool.entries[row]) for row in rows if pool.is_told[row] and not answers[row]][:NEAR]
        chosen = wrong[:2] + chance.sample(wrong[2:], len(wrong) > 2)
        yield pool.query.text, dict.fromkeys(chosen, False) | dict.fromkeys(right, True)
