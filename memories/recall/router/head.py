"""One head of the router: a weight for each named signal.

Hidden layers were tried. They fitted the training worlds better, and every other history worse.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from inference.engines import Vectors

Signals = Mapping[str, ArrayLike]


@dataclass(frozen=True)
class Head:
    weights: Mapping[str, float]
    bias: float = 0.0

    def __call__(self, signals: Signals) -> Vectors:
        """A logit for each row of the signals."""
        return table(signals, list(self.weights)) @ np.array(list(self.weights.values()), np.float32) + self.bias

    def chance(self, signals: Signals) -> float:
        return float(1 / (1 + np.exp(-self(signals)[0].clip(-30, 30))))


def table(signals: Signals, names: Sequence[str]) -> Vectors:
    return np.column_stack([signals[name] for name in names]).astype(np.float32)


def softmax(logits: Vectors) -> Vectors:
    odds = np.exp(logits - logits.max())
    return odds / odds.sum()
