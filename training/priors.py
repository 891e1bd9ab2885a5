"""Fits the router's priors on pairs/. No world is among them, so the heads learn how far to trust them on new text."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from inference.engines import Embedder, Vectors
from inference.vectors import unit
from memories.recall.router.calibration import calibrate
from memories.recall.router.priors import grams

FOLDER = Path(__file__).parent / "pairs"
LEAST_USES, LEAST_WEIGHT, RIDGE, RIDGE_STEPS = 5, 0.1, 2, 25
STEPS, BATCH, RATE, MOMENTUM, DECAY, SHARPNESS = 120, 1000, 0.5, 0.9, 0.01, 15


def lines(sort: str) -> list[list[str]]:
    files = sorted(FOLDER.glob(f"{sort}-*.txt"))
    return [line.split(" | ") for file in files for line in file.read_text(encoding="utf-8").splitlines()]


def fit_wordings() -> dict[str, dict[str, float]]:
    facts, (requests, limits) = lines("facts"), zip(*lines("requests"), strict=True)
    firsts, changes = [line[1] for line in facts], [later for line in facts for later in line[2:]]
    return {
        "change": _telling_apart(changes, [*firsts, *requests, *limits]),
        "limit": _telling_apart(limits, [*firsts, *requests, *changes]),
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


def fit_answers(embedder: Embedder) -> Vectors:
    """A matrix after which each question picks its own message out of a batch (InfoNCE: van den Oord et al., 2018)."""
    questions, messages = zip(*((line[0], each) for line in lines("*") for each in line[1:]), strict=True)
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
