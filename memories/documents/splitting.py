"""Cuts a section into overlapping passages that fit the embedder's window, at the strongest break in reach."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

# Not taken from memories.language, whose dictionaries would treble the time that a reader's process takes to start.
HAN = "\u3400-\u9fff"
Span = tuple[int, int]

# The default embedder reads 128 tokens, two of them its own. Tokens are estimated, on the high side, so that
# passages do not depend on which embedder is loaded, or on any.
WINDOW = 120
LEAST_OVERLAP, MOST_OVERLAP = 0.1, 0.2
_PIECE = re.compile(rf"(?:[A-Z]?[a-z]{{1,12}}|[A-Z]{{1,4}}|\d{{1,2}}|[{HAN}]|\S)\s*")
# From the weakest to the strongest: a word, a clause, a line, a sentence, a paragraph.
_BREAKS = [
    re.compile(r"\s+"),
    re.compile(r"[,;:]\s+|[，；：、]\s*"),
    re.compile(r"\n\s*"),
    re.compile(r"[.!?][\"'”’)]?\s+|[。！？][”’」』）]?\s*"),
    re.compile(r"\n[^\S\n]*\n\s*"),
]


def tokens(text: str) -> float:
    return sum(_tokens(piece, text) for piece in _PIECE.finditer(text))


def fits_one_passage(paragraphs: Sequence[str]) -> bool:
    return sum(map(len, paragraphs)) <= 10 * WINDOW and sum(map(tokens, paragraphs)) <= WINDOW - 1


def passages(text: str, window: float = WINDOW) -> Iterator[Span]:
    pieces = list(_PIECE.finditer(text))
    edges = [*(piece.start() for piece in pieces), len(text)]
    totals = [0.0, *accumulate(_tokens(piece, text) for piece in pieces)]
    strength = {found.end(): rank for rank, pattern in enumerate(_BREAKS, 1) for found in pattern.finditer(text)}

    def best_break(candidates: range) -> int:
        return max(candidates, key=lambda at: strength.get(edges[at], 0))

    first = 0
    while first < len(pieces):
        last = bisect_right(totals, totals[first] + window) - 1
        if last < len(pieces):
            last = best_break(range(last, first + (last - first) * 3 // 5, -1))
        start, end = edges[first], edges[first] + len(text[edges[first] : edges[last]].rstrip())
        yield start, end
        if last == len(pieces):
            return
        earliest = bisect_left(edges, end - MOST_OVERLAP * (end - start))
        latest = bisect_right(edges, end - LEAST_OVERLAP * (end - start))
        first = best_break(range(earliest, latest) or range(min(earliest, last), last + 1))


def _tokens(piece: re.Match[str], text: str) -> float:
    word = piece.group().rstrip()
    opens_word = piece.start() == 0 or text[piece.start() - 1].isspace()
    if word.isascii() and word.isalpha():
        if word.isupper():
            return 0.5 + len(word) * 0.6
        return max(1.1, len(word) / 3.4) if opens_word and word.islower() else 0.7 + len(word) / 3.4
    # A word's first mark or digit often takes a token more, for the space before it.
    return (1.2 if word.isdigit() else 1) + (0.6 if opens_word else 0)
