"""From a query to ranked candidates and a verdict. It touches no database, so training runs this same code."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inference.engines import Vectors
from memories.language.script import Span
from memories.recall import candidates, hops
from memories.recall.entries import Entry, Index
from memories.recall.pool import Pool
from memories.recall.query import Query
from memories.recall.router import Router
from memories.recall.router.head import softmax
from memories.recall.signals import signals
from memories.recall.succession import newest_first
from memories.recall.verdict import Judgement, judge

MOST_HOPS = 3
WORTH_A_HOP = 0.2
LITERAL_PLACE = 5


@dataclass(frozen=True)
class Hit:
    entry: Entry
    # The clause that matches best.
    focus: Span
    # The hits' chances add up to 1.
    chance: float
    meaning: float
    words: float


@dataclass(frozen=True)
class Ranking:
    hits: Sequence[Hit]
    judgement: Judgement
    # The names that each hop after the first followed.
    followed: Sequence[Sequence[str]] = ()


def rank(query: Query, index: Index, router: Router) -> Ranking:
    pool = candidates.gather(query, index)
    if pool is None:
        return Ranking([], judge(query, None, np.zeros(0, np.float32), router))
    pool, scores, followed = follow(pool, index, router)
    judgement = judge(query, pool, scores, router)
    return Ranking(_hits(pool, _with_literal(pool, newest_first(pool, scores, router.successor))), judgement, followed)


def score(pool: Pool, router: Router) -> Vectors:
    """Importance adds up to half a point either way. That is not learned: the training worlds hold only messages."""
    return router.scorer(signals(pool)) + pool.each([entry.importance - 0.5 for entry in pool.entries])


def follow(pool: Pool, index: Index, router: Router) -> tuple[Pool, Vectors, list[list[str]]]:
    """The first lookup is the first hop. Each further one raises the records that a shared name leads to."""
    scores = score(pool, router)
    leaders = hops.leaders_of(pool, scores)
    path, raised, followed = [next(iter(leaders))], np.zeros_like(scores), []
    for _ in range(MOST_HOPS - 1):
        chance = router.hop.chance(hops.hop_signals(pool, leaders, path))
        if chance < WORTH_A_HOP:
            break
        names = {name for row, share in leaders.items() if share > 0.1 for name in pool.new_names[row]}
        if (wider := candidates.widen(pool, names, index)) is not pool:
            pool, scores, raised = wider, score(wider, router), np.pad(raised, (0, len(wider.entries) - len(raised)))
        raised += router.bridge(hops.bridge_signals(pool, leaders, path))
        if (step := hops.next_step(pool, scores + raised, path)) is None:
            break
        followed.append(sorted(pool.new_names[path[-1]] & pool.entries[step].terms.keys()))
        leaders, path = {step: chance * max(leaders.values())}, [*path, step]
    return pool, hops.with_chain(pool, scores, raised, path), followed


def _with_literal(pool: Pool, scores: Vectors) -> Vectors:
    """In a large space, dozens of records are near in meaning. They must not bury the one that has the very words."""
    literal = pool.held.all(1) * pool.is_told * (1 - pool.other_speaker) > 0
    if len(pool.query.words) < 2 or len(scores) <= LITERAL_PLACE or not literal.any():
        return scores
    best = np.arange(len(scores)) == np.where(literal, scores, -np.inf).argmax()
    return np.where(best, np.maximum(scores, np.sort(scores)[-LITERAL_PLACE - 1]), scores)


def _hits(pool: Pool, scores: Vectors) -> list[Hit]:
    chances, meaning, words = softmax(scores), pool.best_clause(pool.clause_meaning), pool.held @ pool.weights
    return [
        Hit(pool.entries[row], pool.focus_span(row), float(chances[row]), float(meaning[row]), float(words[row]))
        for row in np.argsort(-scores, kind="stable")
    ]
