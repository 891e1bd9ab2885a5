"""The learned part of recall, after Natural Memory (wpy, 2026). `python -m training` writes its weights."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from memories.recall.router.head import Head

WEIGHTS = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Router:
    scorer: Head
    # For a long message of several sentences.
    reminder: Head
    # What the reranker would say of a candidate.
    stand_in: Head
    rescorer: Head
    hop: Head
    bridge: Head
    successor: Head
    # In its place, for the likeliest successors, once the reranker has read them.
    checked_successor: Head
    # These five say yes at a chance of one half or more.
    need: Head
    related: Head
    cover: Head
    # In its place, where the tuned reranker has not read the candidates.
    rough_cover: Head
    show: Head


@cache
def trained() -> Router:
    return Router(**{name: Head(**head) for name, head in json.loads(WEIGHTS.read_text()).items()})
