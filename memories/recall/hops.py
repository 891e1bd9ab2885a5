"""Follows a name from one record to the next: "my supervisor", then her name, then her office."""

from collections.abc import Mapping, Sequence

import numpy as np

from inference.engines import Vectors
from memories.language.search_terms import terms_of
from memories.recall.aim import aim_of
from memories.recall.links import links_to
from memories.recall.pool import Pool
from memories.recall.router.head import softmax

LEADERS = 3
# A share of the question's words.
CLEARLY_MORE = 0.2
# In logits.
CHAIN_BONUS = 1.0
BEHIND_THE_BEST = 0.001


def leaders_of(pool: Pool, scores: Vectors) -> dict[int, float]:
    """Where a chain may start, the likeliest first: the best records, and the best that names the question's owner."""
    chances = softmax(scores)
    leaders = {int(row): float(chances[row]) for row in np.argsort(-scores)[:LEADERS]}
    owner = {terms_of(word)[0] for word in aim_of(pool.query.text, pool.query.words).owner}
    naming = [
        row
        for row, entry in enumerate(pool.entries)
        if owner and owner <= entry.terms.keys() and pool.new_names[row] and not pool.is_assistant[row]
    ]
    if naming and not pool.entries[int(scores.argmax())].terms.keys() >= owner:
        start = max(naming, key=lambda row: scores[row])
        leaders[start] = max(leaders.get(start, 0), 0.5)
    return dict(sorted(leaders.items(), key=lambda leader: -leader[1]))


def hop_signals(pool: Pool, leaders: Mapping[int, float], path: Sequence[int]) -> dict[str, float]:
    """For the head that says whether to hop: do the records so far name something, and leave the question open?"""
    asked = pool.query.cues
    return {
        "open_words": float((1 - pool.held[list(path)].max(0)) @ pool.weights),
        "names_something": sum(chance for row, chance in leaders.items() if pool.new_names[row]),
        "words": np.log1p(min(len(pool.query.words), 5)),
        "about_a_speaker": bool(pool.query.speakers),
        "long": pool.query.is_long,
        "dated": bool(pool.query.periods),
        "mine": float(asked["mine"]),
    }


def bridge_signals(pool: Pool, leaders: Mapping[int, float], path: Sequence[int]) -> dict[str, Vectors]:
    """For the head that raises scores: does a candidate share a name with a leader, and hold what the leader lacks?"""
    found = np.zeros((3, len(pool.entries)), np.float32)
    for leader, chance in leaders.items():
        links = links_to(pool, leader)
        open_words = pool.held @ ((1 - pool.held[[*path[:-1], leader]].max(0)) * pool.weights)
        bridge = np.maximum(links.name, links.word / 2)
        found += chance * np.stack([links.name, links.word, bridge * open_words])
    # What a hop finds must not lift the records that led to it.
    found[:, list(path)] = 0
    return dict(zip(("name", "word", "open_words"), found, strict=True))


def next_step(pool: Pool, scores: Vectors, path: Sequence[int]) -> int | None:
    """The best record that shares a name with the last one."""
    linked = links_to(pool, path[-1]).name > 0
    linked[list(path)] = False
    return int(np.where(linked, scores, -np.inf).argmax()) if linked.any() else None


def with_chain(pool: Pool, scores: Vectors, raised: Vectors, path: Sequence[int]) -> Vectors:
    """A hop brings the rest of the answer, and leaves the best match first.

    A chain that ends in more of the question's words than it began with is only of use whole, so it stays together.
    If it holds clearly more of them than the best match does, it comes right after that.
    """
    total = scores + raised
    covered = np.maximum.accumulate(pool.held[list(path)]) @ pool.weights
    if covered[-1] > covered[0]:
        chain = list(path[: int(covered.argmax()) + 1])
        total[chain] = np.maximum(total[chain] + CHAIN_BONUS, total[chain].max() + CHAIN_BONUS / 2)
        if path[0] != scores.argmax() and covered[-1] > pool.held[scores.argmax()] @ pool.weights + CLEARLY_MORE:
            total[chain] = np.maximum(total[chain], scores.max())
    # The last term keeps the order of those that are held back.
    return np.minimum(total, np.maximum(scores, scores.max() - BEHIND_THE_BEST + (total - total.max()) / 1000))
