"""What the reranker is tuned on: questions, each with what answers it and with what only comes close.

The pairs are left out. Their wrong answers are too far off, and teach it that the topic is enough.
"""

import random
from collections.abc import Iterator, Sequence

import numpy as np

from inference.engines import Reranker
from memories.language.phrases import SAID
from memories.recall.changes import STILL_ON, question_about
from memories.recall.follow_ups import THEN
from memories.recall.ranking import score
from memories.recall.reranking import as_read
from memories.recall.router import Router
from memories.recall.router.head import Head
from memories.recall.signals import signals
from memories.recall.succession import successor_signals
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


def lessons_in_change(cases: Sequence[Case], router: Router, reranker: Reranker) -> Iterator[Lesson]:
    """An answer with what replaced it, if anything did, and with later messages that only seem to."""
    chance = random.Random(0)
    for case in cases:
        pool = case.pool
        if case.example.kind not in ("update", "direct", "paraphrase") or pool.query.is_long or pool.query.speakers:
            continue
        scores, told = score(pool, router), case.evidence + case.stale
        for sort in (case.stale * (1 - case.evidence), case.evidence):
            if not (sort * pool.is_told).any():
                continue
            leader = int(np.where(sort * pool.is_told, scores, -np.inf).argmax())
            rows, found = successor_signals(pool, scores, leader)
            later = rows[1:][np.argsort(-router.successor(found)[1:])].tolist()
            right = [] if case.evidence[leader] else [row for row in later if told[row]][:2]
            wrong = [row for row in later if not told[row]][:NEAR]
            chosen = wrong[:1] + chance.sample(wrong[1:5], bool(right and wrong[1:]))
            # Far more answers stand than change, and a current value is seldom followed by much.
            is_wanted = right or (case.evidence[leader] and chance.random() < (0.3 if case.stale.any() else 0.8))
            if is_wanted and right + chosen:
                texts = {as_read(pool, pool.entries[row]): row in right for row in chosen + right}
                asked = question_about(pool, leader, reranker)
                yield asked, texts
                if pool.query.cues["when"] and SAID.marks(old := asked.partition(THEN)[0])["dated"]:
                    yield old + THEN + STILL_ON, texts
