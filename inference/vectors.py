"""One unit vector for a text, however many parts it was embedded in."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from inference.engines import Vectors

Whole = TypeVar("Whole", str, list[int])


def split_evenly(whole: Whole, limit: int) -> list[Whole]:
    """The fewest parts of at most `limit` items, and at least one. They are even, so that none is a scrap."""
    count = max(1, -(-len(whole) // limit))
    return [whole[len(whole) * part // count : len(whole) * (part + 1) // count] for part in range(count)]


def unit(vectors: Vectors) -> Vectors:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-12))


def join_parts(parts: Vectors, owners: Sequence[int], count: int) -> Vectors:
    """For each of `count` texts, the mean direction of the parts that it owns."""
    sums = np.zeros((count, parts.shape[1]), np.float32)
    np.add.at(sums, list(owners), unit(parts))
    return unit(sums)
