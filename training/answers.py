"""Turns questions towards their answers. No head learns from this text, so the heads learn how far to trust it."""

from collections.abc import Iterator

import numpy as np

from inference.engines import Embedder, Vectors
from inference.vectors import unit
from memories.recall.router.calibration import calibrate
from training.lines import pairs
from training.worlds import FOR_TUNING, written_worlds

STEPS, BATCH, RATE, MOMENTUM, DECAY, SHARPNESS = 200, 1000, 0.5, 0.9, 0.006, 15


def fit_answers(embedder: Embedder) -> Vectors:
    """A matrix after which each question picks its own message out of a batch (InfoNCE: van den Oord et al., 2018)."""
    questions, messages = zip(*_answered(), strict=True)
    calibration, chance = calibrate(embedder), np.random.default_rng(0)
    asked = unit(calibration.questions(embedder.embed(questions, queries=True)))
    said = calibration.statements(embedder.embed(messages))
    same = np.eye(embedder.dimensions, dtype=np.float32)
    shift, speed = np.zeros((2, *same.shape), np.float32)
    for step in range(STEPS):
        batch = chance.choice(len(asked), BATCH, replace=False)
        turned = asked[batch] @ (same + shift)
        lengths, turned = np.linalg.norm(turned, axis=1, keepdims=True), unit(turned)
        odds = np.exp(SHARPNESS * turned @ said[batch].T)
        slope = (odds @ said[batch] / odds.sum(1, keepdims=True) - said[batch]) * SHARPNESS / BATCH
        slope = (slope - turned * (slope * turned).sum(1, keepdims=True)) / lengths
        speed = MOMENTUM * speed + asked[batch].T @ slope + DECAY * shift
        shift -= RATE * (1 - step / STEPS) * speed
    return (same + shift).astype(np.float16)


def _answered() -> Iterator[tuple[str, str]]:
    """A long list's answers are too unlike each other to lie in one direction."""
    yield from ((line[0], each) for line in pairs("*") for each in line[1:])
    for world in (each for each in written_worlds(FOR_TUNING) if not each.name.startswith("catchups")):
        for asked in (each for each in world.examples if len(each.evidence) < 3):
            yield from ((asked.text, m.text) for m in world.messages if m.labels & (asked.evidence | asked.stale))
