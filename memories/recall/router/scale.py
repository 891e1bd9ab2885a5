"""Puts any reranker on the router's scale, by what it makes of the probes' questions and answers."""

from collections.abc import Sequence

import numpy as np

from inference.engines import Reranker, Vectors
from memories.recall.router.calibration import probes


class ScaledReranker:
    """It gives about 1 to an answer, and 0 to the answer to another question."""

    def __init__(self, reranker: Reranker) -> None:
        self.name, self.is_tuned, self._reranker = reranker.name, reranker.is_tuned, reranker
        # Only the shipped model has this, so it needs no scale.
        self.of_changes = reranker.of_changes
        pairs = [line.split(" | ") for line in probes()["pairs"]][::2]
        scores = np.array([reranker.score(asked, [said, pairs[at - 1][1]]) for at, (asked, said) in enumerate(pairs)])
        # Servers often give chances.
        self._gives_chances = bool(scores.min() >= 0 and scores.max() <= 1)
        answer, self._other = self._logits(scores).mean(0)
        self._spread = max(answer - self._other, 0.1)

    @property
    def tokens_a_second(self) -> float:
        return self._reranker.tokens_a_second

    def score(self, question: str, texts: Sequence[str]) -> Vectors:
        return ((self._logits(self._reranker.score(question, texts)) - self._other) / self._spread).clip(-2, 4)

    def _logits(self, scores: Vectors) -> Vectors:
        chances = scores.clip(1e-6, 1 - 1e-6)
        return np.log(chances / (1 - chances)) if self._gives_chances else scores
