"""Forgotten words are blanked one character for one, so that offsets into their text still hold."""

import re
from collections.abc import Iterable, Sequence

from memories.language.script import Span

BLANK = "▨"
RUN = re.compile(f"{BLANK}+")


def blanked(text: str, spans: Iterable[Sequence[int]], offset: int = 0) -> str:
    """`offset` is where the text begins in the one that the spans refer to."""
    pieces, done = [], 0
    for start, end in merged((max(start - offset, 0), min(end - offset, len(text))) for start, end in spans):
        pieces += [text[done:start], BLANK * (end - start)]
        done = end
    return "".join([*pieces, text[done:]])


def collapsed(text: str, label: str = "…") -> str:
    return RUN.sub(label, text)


def for_a_model(text: str) -> str:
    return collapsed(text, "[forgotten]")


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order, with none empty and none touching another."""
    joined: list[Span] = []
    for start, end in sorted(span for span in spans if span[0] < span[1]):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def overlaps(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]
