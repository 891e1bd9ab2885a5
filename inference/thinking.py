"""Keeps a model's thinking out of its reply, for models and servers that think although told not to."""

from collections.abc import Iterable, Iterator

OPEN, CLOSE = "<think>", "</think>"


def without_thinking(pieces: Iterable[str]) -> Iterator[str]:
    """Drops a think block or a lone closing tag at the start, and leading white space. Later tags are just text."""
    pieces = iter(pieces)
    start = ""
    for piece in pieces:
        start = (start + piece).lstrip()
        while start.startswith((OPEN, CLOSE)) and CLOSE in start:
            start = start.partition(CLOSE)[2].lstrip()
        if not (start.startswith(OPEN) or OPEN.startswith(start) or CLOSE.startswith(start)):
            break
    if start and not start.startswith(OPEN):
        yield start
    yield from filter(None, pieces)
