"""Cuts a message into chunks, each a record, and a record into clauses, each with a vector of its own."""

import itertools
import re
from collections.abc import Iterable, Iterator

from memories.language.blanks import BLANK
from memories.language.script import HAN, Span, sentences
from memories.language.words import is_small_talk

# Sizes are in letters. A Chinese character says about as much as three.
CHUNK_SIZE = 480
LONG_SENTENCE = 70
SHORTEST_CLAUSE = 22
MOST_CLAUSES = 12
LONGEST_STRETCH = 90
_HAN = re.compile(f"[{HAN}]")
# On a phone, Chinese is often typed with spaces for commas.
SPACE_FOR_A_COMMA = rf"(?<=[{HAN}]) (?=[{HAN}])|(?<=[{HAN}]\d)\d{{0,11}} (?=[{HAN}]{{3}})"
_PAUSE = re.compile(rf"[，：]|[,:] | [-–—]+ |——|—| (?=(?:but|because|so) )|{SPACE_FOR_A_COMMA}")


def size(text: str) -> int:
    return len(text) + 2 * len(_HAN.findall(text))


def chunks(text: str) -> list[Span]:
    """Whole sentences where they fit. Together they hold every character but the space between them."""
    spans: list[Span] = []
    for start, end in (piece for sentence in sentences(text) for piece in _within_size(text, *sentence)):
        if spans and size(text[spans[-1][0] : end]) <= CHUNK_SIZE:
            spans[-1] = (spans[-1][0], end)
        else:
            spans.append((start, end))
    return spans


def clauses(text: str) -> list[Span]:
    """People drop a fact in passing, and a vector of the whole message would drown it."""
    pieces = [piece for sentence in sentences(text) for piece in _at_pauses(text, *sentence)]
    return _joined(text, pieces, max(SHORTEST_CLAUSE, size(text) // MOST_CLAUSES)) or [(0, len(text))]


def stretches(text: str) -> Iterator[Span]:
    """Each clause, with as much of the rest of its sentence as fits."""
    whole = list(sentences(text)) or [(0, len(text))]
    spans = clauses(text)
    for start, end in spans:
        first = max((each for each, _ in whole if each <= start), default=0)
        last = min((each for _, each in whole if each >= end), default=len(text))
        for _, later in spans:
            end = later if end < later <= last and size(text[start:later]) <= LONGEST_STRETCH else end
        for earlier, _ in reversed(spans):
            start = earlier if first <= earlier < start and size(text[earlier:end]) <= LONGEST_STRETCH else start
        yield start, end


def trimmed(text: str) -> tuple[int, str]:
    """What is worth finding of a text that has blanks, and where that begins. Without a word, nothing is."""
    if BLANK not in text:
        return 0, text
    rest = text.lstrip(f"{BLANK} \n.,;:!?。，；：！？")
    return len(text) - len(rest), "" if is_small_talk(rest) else rest.rstrip(f"{BLANK} \n")


def _within_size(text: str, start: int, end: int) -> Iterator[Span]:
    while size(window := text[start : min(end, start + CHUNK_SIZE + 1)]) > CHUNK_SIZE:
        room = CHUNK_SIZE // 3 if _HAN.search(window) else CHUNK_SIZE
        cut = max(window.rfind(mark, room // 2, room) for mark in " ，、") + 1 or room
        yield start, start + cut
        start += cut
    yield start, end


def _at_pauses(text: str, start: int, end: int) -> list[Span]:
    if size(text[start:end]) <= LONG_SENTENCE:
        return [(start, end)]
    cuts = [start, *(pause.end() for pause in _PAUSE.finditer(text, start, end)), end]
    return _joined(text, itertools.pairwise(cuts), SHORTEST_CLAUSE)


def _joined(text: str, pieces: Iterable[Span], shortest: int) -> list[Span]:
    """A piece that is too short to mean much joins the next, or at the end the one before."""
    spans: list[Span] = []
    for start, end in pieces:
        if spans and size(text[slice(*spans[-1])]) < shortest:
            start = spans.pop()[0]
        spans.append((start, end))
    if len(spans) > 1 and size(text[slice(*spans[-1])]) < shortest // 2:
        spans[-2:] = [(spans[-2][0], spans[-1][1])]
    return spans
