"""Fits one head by full-batch Adam, from zero, so that the same data gives the same weights."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from inference.engines import Vectors
from memories.recall.router.head import Head, Signals, table

STEPS = 300
RATE = 0.05
# From the logits, the gradient of the loss with respect to them.
Gradient = Callable[[Vectors], Vectors]


def fit(
    examples: Sequence[Signals],
    gradient: Gradient,
    decay: float,
    against: Collection[str] = (),
    either: Collection[str] = (),
) -> Head:
    """A signal can only speak for a yes, unless it is named as speaking `against` one or `either` way.

    With this little data, a weight on the wrong side of zero is an accident that would not carry over.
    """
    names = list(examples[0])
    rows = np.concatenate([table(signals, names) for signals in examples])
    mean, spread = rows.mean(0), rows.std(0) + 0.1
    rows = np.column_stack([(rows - mean) / spread, np.ones(len(rows), np.float32)])
    sides = np.array([0 if name in either else -1 if name in against else 1 for name in names] + [0])
    decays = np.array([decay] * len(names) + [0], np.float32)
    weights, speed, size = np.zeros((3, len(sides)), np.float32)
    for step in range(1, STEPS + 1):
        slope = rows.T @ gradient(rows @ weights).astype(np.float32) + decays * weights
        speed += 0.1 * (slope - speed)
        size += 0.01 * (slope**2 - size)
        rate = RATE * min(1, 3 * (1 - step / STEPS))
        weights -= rate * speed / (1 - 0.9**step) / (np.sqrt(size / (1 - 0.99**step)) + 1e-4)
        weights[weights * sides < 0] = 0
    plain = weights[:-1] / spread
    rounded = {name: round(float(weight), 3) for name, weight in zip(names, plain, strict=True)}
    return Head(rounded, round(float(weights[-1] - plain @ mean), 3))


def choice(targets: Sequence[Vectors], weights: Sequence[float], offsets: Sequence[Vectors] = ()) -> Gradient:
    """Cross-entropy of a softmax over each example's rows. `offsets` are logits that the head adds to."""
    sizes = [len(each) for each in targets]
    starts, owners = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)
    wanted = np.concatenate([each / each.sum() for each in targets])
    shares, given = (np.array(weights) / sum(weights))[owners], np.concatenate(offsets) if offsets else 0

    def gradient(logits: Vectors) -> Vectors:
        odds = np.exp(logits + given - np.maximum.reduceat(logits + given, starts)[owners])
        return (odds / np.add.reduceat(odds, starts)[owners] - wanted) * shares

    return gradient


def yes_or_no(answers: Sequence[bool], weights: Sequence[float] | None = None) -> Gradient:
    """Logistic loss, with both answers weighing the same in all."""
    wanted, each = np.array(answers, np.float32), np.array(weights or [1.0] * len(answers))
    shares = 0.5 * each / np.where(wanted, each @ wanted, each @ (1 - wanted))
    return lambda logits: (1 / (1 + np.exp(-logits.clip(-30, 30))) - wanted) * shares


def least_squares(wanted: Sequence[float]) -> Gradient:
    targets = np.array(wanted, np.float32)
    return lambda given: (given - targets) / len(targets)
