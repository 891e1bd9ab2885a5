"""From a query to ranked candidates and a verdict. It touches no database, so training runs this same code."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from inference.engines import Reranker, Vectors
from memories.language.script import Span
from memories.recall import candidates, hops, reminding, reranking, stopping
from memories.recall.entries import Entry, Index
from memories.recall.pool import Pool
from memories.recall.query import Query
from memories.recall.router import Router
from memories.recall.router.head import softmax
from memories.recall.signals import signals
from memories.recall.succession import newest_first
from memories.recall.verdict import Judgement, judge, may_need_memory

MOST_HOPS = 3
WORTH_A_HOP = 0.2
LITERAL_PLACE = 5
EPISODE_BEHIND = 3.0


@dataclass(frozen=True)
class Hit:
    entry: Entry
    # The clause that matches best.
    focus: Span
    # The hits' chances add up to 1.
    chance: float
    meaning: float
    words: float
    # Whether a reply is given it.
    shown: bool
    # Something that was said later has probably replaced it.
    is_overtaken: bool


@dataclass(frozen=True)
class Ranking:
    hits: Sequence[Hit]
    judgement: Judgement
    # The names that each hop after the first followed.
    followed: Sequence[Sequence[str]] = ()


def rank(query: Query, index: Index, router: Router, reranker: Reranker | None = None, depth: int = 0) -> Ranking:
    pool = candidates.gather(query, index, depth)
    if pool is None:
        return Ranking([], judge(query, None, np.zeros(0, np.float32), router))
    scores = score(pool, router)
    if reranker and may_need_memory(pool, router):
        reranking.read(pool, scores, reranker)
    if not (reranker and reranker.is_tuned and pool.reranked):
        router = replace(router, cover=router.rough_cover)
    pool, scores, followed = follow(pool, index, router)
    judgement = judge(query, pool, scores, router)
    may_check = pool.reranked and judgement.verdict != "none"
    scores, overtaken = newest_first(pool, scores, router, reranker if may_check else None)
    scores = _with_literal(pool, scores)
    shown = stopping.shown_rows(pool, scores, judgement.cover, router.show)
    return Ranking(_hits(pool, scores, shown, overtaken), judgement, followed)


def score(pool: Pool, router: Router) -> Vectors:
    """Importance adds up to half a point either way, and an episode suits only a question about what happened.

    Neither is learned: the training worlds have none.
    """
    first, expected = first_scores(pool, router)
    again = router.rescorer(reranking.second_signals(pool, first, expected))
    retelling = EPISODE_BEHIND / (3 if pool.query.cues["past"] or pool.query.periods else 1)
    return again + pool.each([e.importance - 0.5 for e in pool.entries]) - retelling * pool.retells


def first_scores(pool: Pool, router: Router) -> tuple[Vectors, Vectors]:
    """By the signals alone, and what the reranker is expected to say. It sets the pool's `answers`."""
    found = signals(pool)
    expected = router.stand_in(found)
    pool.answers = pool.each([pool.reranked.get(e.id, guess) for e, guess in zip(pool.entries, expected, strict=True)])
    if reminding.applies(pool):
        reminded = router.reminder(reminding.reminder_signals(pool, found))
        return router.scorer(reminding.of_voice(found)) + reminded, expected
    return router.scorer(found), expected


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


def _hits(pool: Pool, scores: Vectors, shown: Collection[int], overtaken: Collection[int]) -> list[Hit]:
    chances, meaning, words = softmax(scores), pool.best_clause(pool.clause_meaning), pool.held @ pool.weights
    return [
        Hit(
            pool.entries[row],
            pool.focus_span(row),
            float(chances[row]),
            float(meaning[row]),
            float(words[row]),
            row in shown,
            row in overtaken,
        )
        for row in np.argsort(-scores, kind="stable").tolist()
    ]
