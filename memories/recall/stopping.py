"""Where the evidence stops: which of the best candidates a reply is given."""

import numpy as np

from inference.engines import Vectors
from memories.recall.pool import Pool
from memories.recall.router.head import Head

MOST_SHOWN, LONG_LIST = 14, 10
# In logits.
WELL_BEHIND = 2.5


def shown_rows(pool: Pool, scores: Vectors, cover: float, head: Head) -> set[int]:
    rows, signals, asked = best_rows(pool, scores), show_signals(pool, scores, cover), pool.query.cues
    # Whatever has all the question's words belongs to a list, and a long one has no room for anything else.
    listed = asked["several"] * pool.is_told * (1 - pool.other_speaker) * pool.held.all(1) > 0
    if listed.sum() >= LONG_LIST and len(pool.query.words) > 1:
        return set([row for row in np.argsort(-scores).tolist() if listed[row]][:MOST_SHOWN])
    is_needed = (head(signals) >= 0) | listed[rows]
    # Once one thing is asked and answered, a look-alike is only padding, and may be private.
    if cover >= 0.5 and not (asked["several"] or asked["wants_ideas"] or pool.query.is_long or pool.query.periods):
        is_needed &= (signals["words"] > 0) | (signals["behind"] < WELL_BEHIND)
    # An old reply is no testimony, and is given only where it leads or is asked for.
    if not asked["you_said"]:
        is_needed &= pool.is_assistant[rows] == 0
    return {row for row in [int(rows[0]), *rows[is_needed].tolist()] if not pool.only_asks[row]}


def best_rows(pool: Pool, scores: Vectors) -> np.ndarray:
    """An episode only retells what other records hold, so it is given only where it leads."""
    leader, *rest = np.argsort(-scores, kind="stable").tolist()
    return np.array([leader, *(row for row in rest if not pool.retells[row])][:MOST_SHOWN])


def show_signals(pool: Pool, scores: Vectors, cover: float) -> dict[str, Vectors]:
    """For each of the best rows."""
    rows, asked = best_rows(pool, scores), pool.query.cues
    each = np.ones(len(rows), np.float32)
    words = pool.held @ pool.weights
    return {
        "behind": np.minimum(scores[rows[0]] - scores[rows], 10),
        "place": np.log1p(np.arange(len(rows))),
        "answers": pool.answers[rows],
        "expected": pool.expected_meaning[rows],
        "words": words[rows],
        "new_words": (pool.held @ (pool.weights * (1 - pool.held[rows[0]])))[rows],
        "told": pool.is_told[rows],
        "covered": each * cover,
        "several": each * asked["several"],
        "advice": each * asked["wants_ideas"],
    }
