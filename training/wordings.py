"""Weights on words and pairs of words, for each sort of message that is known by its wording."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from memories.index.chunking import size
from memories.recall.follow_ups import THEN, counted
from memories.recall.query import LONG
from memories.recall.router.calibration import probes
from memories.recall.router.priors import grams
from training.lines import lines, pairs
from training.worlds import FOR_TUNING, written_worlds

LEAST_USES, LEAST_WEIGHT, RIDGE, RIDGE_STEPS = 5, 0.1, 2, 25


def fit_wordings() -> dict[str, dict[str, float]]:
    """On text that no head learns from. The scarcer lines count several times."""
    worlds, facts, (requests, limits) = written_worlds(FOR_TUNING), pairs("facts"), zip(*pairs("requests"), strict=True)
    firsts, changes = [line[1] for line in facts], [later for line in facts for later in line[2:]]
    told = [m.text for w in worlds for m in w.messages if m.labels and not m.fact_label and size(m.text) < LONG]
    examples = [(each.kind, *each.text.rpartition(THEN)[::2]) for world in worlds for each in world.examples]
    following = [text for _, before, text in examples if before]
    general, advice = ([text for kind, _, text in examples if kind == each] for each in ("general", "implicit"))
    asked = [text for kind, before, text in examples if not before and kind not in ("general", "implicit")]
    personal = [*asked, *advice, *(line[0] for line in pairs("*"))]
    return {
        "change": _telling_apart(changes, [*firsts, *requests, *limits]),
        # Something that advice must respect.
        "limit": _telling_apart(limits, [*firsts, *requests, *changes]),
        "personal": _telling_apart([*personal, *following], 5 * [*general, *lines("general")]),
        # For a fact, as against news, a task or a request for advice.
        "asking": _telling_apart(
            [*asked, *following, *(line[0] for line in facts), *2 * lines("asking")],
            [*firsts, *requests, *told, *3 * advice, *4 * lines("telling")],
        ),
        "follow-up": _telling_apart(
            [*map(counted, 3 * [*following, *lines("following")])],
            [*map(counted, [*personal, *general, *2 * lines("alone"), *probes()["needs none"], *lines("general")])],
        ),
    }


def _telling_apart(these: Sequence[str], others: Sequence[str]) -> dict[str, float]:
    """Ridge regression on words and pairs of words, by conjugate gradients."""
    texts = [sorted(grams(text)) for text in (*these, *others)]
    uses = Counter(gram for text in texts for gram in text)
    places = {gram: place for place, gram in enumerate(sorted(gram for gram in uses if uses[gram] >= LEAST_USES))}
    rows, columns = np.array([(row, places[g]) for row, text in enumerate(texts) for g in text if g in places]).T
    values = np.array([len(text) ** -0.5 for text in texts])[rows]

    def by_gram(by_text: np.ndarray) -> np.ndarray:
        return np.bincount(columns, values * by_text[rows], len(places))

    targets = np.where(np.arange(len(texts)) < len(these), 1, -1)
    weights, left = np.zeros(len(places)), by_gram(targets - targets.mean())
    way = left
    for _ in range(RIDGE_STEPS):
        effect = by_gram(np.bincount(rows, values * way[columns], len(texts))) + RIDGE * way
        before = left @ left
        step = before / (way @ effect)
        weights, left = weights + step * way, left - step * effect
        way = left + left @ left / before * way
    return {gram: round(float(w), 2) for gram, w in zip(places, weights, strict=True) if abs(w) >= LEAST_WEIGHT}
