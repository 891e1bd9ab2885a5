"""Puts any embedder on the router's scale, by what it makes of a bundled set of probes."""

import re
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inference.engines import Embedder, Vectors
from inference.vectors import unit
from memories.recall.router.priors import grams

PROBES = Path(__file__).with_name("probes.txt")
WORDING_SLOTS = 4096
RIDGE = 0.5
NEEDS = ("needs memory", "needs none")


@dataclass(frozen=True)
class Calibration:
    # What all questions share, and all statements. Some embedders put every text in one narrow cone.
    question_centre: Vectors
    statement_centre: Vectors
    # The usual cosine of a question with its answer, once the centres are taken out. With any other it is near 0.
    answer_cosine: Vectors
    # A direction among vectors and wordings: towards requests that need memory, away from those that need none.
    need: Vectors
    # Another, among vectors alone: towards clauses that tell of a change.
    changing: Vectors
    # A third, like the first: towards asking for a dose, or whether something is safe to take or eat.
    risk: Vectors
    # And towards asking what to cook, pack or order.
    meal: Vectors

    def questions(self, vectors: Vectors) -> Vectors:
        """Scaled so that the dot product with a statement is about 1 for an answer."""
        return unit(vectors - self.question_centre) / self.answer_cosine

    def statements(self, vectors: Vectors) -> Vectors:
        return unit(vectors - self.statement_centre)

    def need_of(self, text: str, vector: Vectors) -> float:
        return self._along(self.need, text, vector)

    def risk_of(self, text: str, vector: Vectors) -> float:
        return self._along(self.risk, text, vector)

    def meal_of(self, text: str, vector: Vectors) -> float:
        return self._along(self.meal, text, vector)

    def _along(self, direction: Vectors, text: str, vector: Vectors) -> float:
        return float(_described([text], unit(vector - self.question_centre)[None])[0] @ direction)


def probes() -> dict[str, list[str]]:
    sections = re.split(r"^\[(.+)\]\n", PROBES.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return {name: lines.splitlines() for name, lines in zip(sections[1::2], sections[2::2], strict=True)}


def calibrate(embedder: Embedder, without: Collection[str] = ()) -> Calibration:
    """`without` holds requests out, so that training can see how `need` does on ones that are new to it."""
    sections = probes()
    questions, answers = zip(*(line.split(" | ") for line in sections["pairs"]), strict=True)
    personal, general = ([each for each in sections[name] if each not in without] for name in NEEDS)
    asked = embedder.embed([*questions, *personal, *general], queries=True)
    said, changes = embedder.embed([*answers, *sections["statements"]]), embedder.embed(sections["changes"])
    question_centre, statement_centre = asked.mean(0), said.mean(0)
    asked, said, pairs = unit(asked - question_centre), unit(said - statement_centre), len(questions)
    risky, alike = sections["asks what is safe"], sections["only sounds so"]
    of_risk = np.concatenate([unit(embedder.embed(risky + alike, queries=True) - question_centre), asked[pairs:]])
    meals, near = sections["asks what to eat"], sections["only near a meal"]
    of_meals = unit(embedder.embed(meals + near, queries=True) - question_centre)
    return Calibration(
        question_centre,
        statement_centre,
        answer_cosine=np.maximum((asked[:pairs] * said[:pairs]).sum(1).mean(), np.float32(0.05)),
        need=_direction(_described(personal + general, asked[pairs:]), len(personal)),
        changing=_direction(np.concatenate([unit(changes - statement_centre), said]), len(changes)),
        risk=_direction(_described(risky + alike + personal + general, of_risk), len(risky)),
        meal=_direction(_described(meals + near, of_meals), len(meals)),
    )


def _direction(rows: Vectors, positives: int) -> Vectors:
    """Ridge regression to 1 for the first rows and -1 for the rest."""
    targets = np.where(np.arange(len(rows)) < positives, 1, -1)
    return (rows.T @ np.linalg.solve(rows @ rows.T + RIDGE * np.eye(len(rows)), targets)).astype(np.float32)


def _described(texts: Sequence[str], vectors: Vectors) -> Vectors:
    """Each vector beside its text's hashed words and pairs of words: the small words say whom a request is about."""
    wordings = np.zeros((len(texts), WORDING_SLOTS), np.float32)
    for row, text in enumerate(texts):
        for gram in grams(text):
            wordings[row, zlib.crc32(gram.encode()) % WORDING_SLOTS] = 1
    return np.hstack([0.7 * vectors, unit(wordings)])
