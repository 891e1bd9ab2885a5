"""A GGUF's arrays, read in place. The gguf library's reader takes seconds over a vocabulary of this size."""

import math
import mmap
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inference.engines import Vectors

STRING, ARRAY = 8, 9
# The other types of value, by their numbers in the format.
FORMATS = dict(enumerate("BbHhIif?..Qqd"))
LENGTH = struct.Struct("<Q")
ALIGNMENT = 32
Q8_0 = 8
BLOCK = np.dtype([("scale", "<f2"), ("steps", "i1", 32)])


class Stored:
    """Its tensors are in float32 or Q8_0, as inference.conversion writes them."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self._file = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._at = 8
        tensors, keys = self._take("Q"), self._take("Q")
        # Of an array of strings, only their hashes are kept.
        self.values = {self._string().decode(): self._value(self._take("I")) for _ in range(keys)}
        places = [self._place() for _ in range(tensors)]
        start = self._at + -self._at % ALIGNMENT
        self.tensors = {name: self._tensor(shape, kind, start + offset) for name, shape, kind, offset in places}

    def _take(self, form: str) -> Any:
        [value] = struct.unpack_from(f"<{form}", self._file, self._at)
        self._at += struct.calcsize(form)
        return value

    def _string(self) -> bytes:
        return next(self._strings(1))

    def _strings(self, count: int) -> Iterator[bytes]:
        file, length_at = self._file, LENGTH.unpack_from
        for _ in range(count):
            start = self._at + LENGTH.size
            self._at = start + length_at(file, self._at)[0]
            yield file[start : self._at]

    def _value(self, kind: int) -> Any:
        if kind != ARRAY:
            return self._string() if kind == STRING else self._take(FORMATS[kind])
        kind, count = self._take("I"), self._take("Q")
        if kind == STRING:
            return np.fromiter(map(hash, self._strings(count)), np.int64, count)
        numbers = np.frombuffer(self._file, f"<{FORMATS[kind]}", count, self._at)
        self._at += numbers.nbytes
        return numbers

    def _place(self) -> tuple[str, list[int], int, int]:
        name = self._string().decode()
        return name, [self._take("Q") for _ in range(self._take("I"))][::-1], self._take("I"), self._take("Q")

    def _tensor(self, shape: list[int], kind: int, at: int) -> NDArray:
        if kind == Q8_0:
            return np.frombuffer(self._file, BLOCK, math.prod(shape) // 32, at).reshape(shape[0], -1)
        return np.frombuffer(self._file, "<f4", math.prod(shape), at).reshape(shape)


def floats(tensor: NDArray) -> Vectors:
    if tensor.dtype != BLOCK:
        return tensor
    return (tensor["steps"] * tensor["scale"].astype(np.float32)[..., None]).reshape(len(tensor), -1)
