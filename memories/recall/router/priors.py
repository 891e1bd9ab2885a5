"""What the router has learned from thousands of invented questions and messages, before it sees any history."""

import itertools
import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from inference.catalogue import MINILM
from inference.engines import Vectors
from memories.language.script import HAN, simplified

WORDINGS = Path(__file__).with_name("wordings.json")
ANSWERS = Path(__file__).with_name("answers.npy")
_TOKEN = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")


def grams(text: str) -> set[str]:
    """Its words, or Chinese characters, and each pair of them. All numbers are alike."""
    tokens = ["^", *_TOKEN.findall(re.sub(r"\d+", "0", simplified(text).casefold()))]
    return {*tokens, *map(" ".join, itertools.pairwise(tokens))}


def sounds_like(text: str, sort: str) -> float:
    """How far its wording is of that sort: above 0 is more so than not. training/wordings.py has the sorts."""
    found, weights = grams(text), _wordings()[sort]
    return sum(weights[gram] for gram in sorted(found & weights.keys())) / len(found) ** 0.5


def towards_answers(embedder: str) -> Vectors | None:
    """Turns "what do I play?" towards "my cello". It suits only the default embedder's vectors."""
    return _answers() if MINILM.name in embedder.lower() else None


@cache
def _wordings() -> Mapping[str, Mapping[str, float]]:
    return json.loads(WORDINGS.read_text(encoding="utf-8"))


@cache
def _answers() -> Vectors:
    return np.load(ANSWERS).astype(np.float32)
