"""Telling Chinese text from English, and cutting either into sentences."""

import re
from collections.abc import Iterator

from opencc import OpenCC

HAN = "\u3400-\u9fff"
Span = tuple[int, int]

_HAN = re.compile(f"[{HAN}]")
_HAN_RUN = re.compile(f"[{HAN}]+")
_TO_SIMPLIFIED = OpenCC("t2s")
_LATIN_WORD = re.compile("[A-Za-z]+")
_SENTENCE_END = re.compile(
    r"[。！？；;\n]+|(?<!\bDr)(?<!\bMr)(?<!\bMs)(?<!\bMrs)(?<!\bSt)(?<!\bProf)(?<!\b[A-Z])(?<!\.[a-z])"
    # The start of a run is no end after "Dr", but its second dot is.
    r"(?<!\.\.)\.++(?=\s|$)"
    rf"|(?<![!?])[!?]++(?=[\s{HAN}]|$)"
)


def has_chinese(text: str) -> bool:
    return _HAN.search(text) is not None


def is_chinese(text: str) -> bool:
    """Whether the text is mostly Chinese. Either language borrows names from the other."""
    return len(_HAN.findall(text)) > len(_LATIN_WORD.findall(text))


def simplified(text: str) -> str:
    """With Traditional Chinese folded to Simplified, so that either finds the other."""
    return _HAN_RUN.sub(lambda run: _TO_SIMPLIFIED.convert(run[0]), text)


def sentences(text: str) -> Iterator[Span]:
    """Where each sentence lies, with its closing mark and without the space around it."""
    start = 0
    for end in (*(mark.end() for mark in _SENTENCE_END.finditer(text)), len(text)):
        piece = text[start:end]
        if piece.strip():
            yield start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
        start = end
