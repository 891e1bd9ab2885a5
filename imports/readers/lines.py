"""A list of memories as people type or paste one: a line each, with or without bullets and dates."""

import re
from collections.abc import Iterator
from itertools import pairwise

from django.utils.translation import gettext_noop

from imports.items import Item, LeftOut
from imports.readers.context import Context
from imports.readers.facts import fact
from imports.readers.moments import moment, with_date_order

NAME = gettext_noop("List of memories")
_BULLET = re.compile(r"(?:[-*+]\s+(?:\[[ xX]\]\s+)?|[•·▪◦–]\s*|\d{1,5}[.)]\s+|\d{1,5}[、）]\s*)")
_HEADING = re.compile(r"#{1,6}\s.*|(\*\*?|__?)[^*_]+\1:?|[-=*_`~\s]+|```\w*|[^.!?。:：]{1,60}[:：]")
_DATED = re.compile(r"\[([^\]]{6,40})\][\s.:–—-]*(.+)", re.S)


def recognises(entry: str, context: Context) -> bool:
    """Any text is lines, so this asks whether they look like a list and not like prose, code or a table."""
    lines = [line.strip() for line in entry.splitlines() if line.strip()]
    lines = [line for line in lines if not _HEADING.fullmatch(line)]
    if not context.chosen or not lines or sum('":' in line for line in lines) * 3 > len(lines):
        return False
    if sum(bool(_BULLET.match(line)) for line in lines) * 2 > len(lines):
        return True
    worded = sum(sum(map(str.isalpha, line)) * 2 > len(line) and (" " in line or not line.isascii()) for line in lines)
    wrapped = sum(len(line) > 55 and line[-1] not in ".!?" and after[0].islower() for line, after in pairwise(lines))
    is_short = sum(map(len, lines)) < 300 * len(lines)
    return len(lines) > 1 and worded * 3 >= len(lines) * 2 and wrapped * 4 < len(lines) and is_short


def read(entry: str, context: Context) -> Iterator[Item | LeftOut]:
    dates = ((number, line) for number, line in enumerate(entry.split("\n"), 1) if "[" in line)
    context = with_date_order(((n, found[1]) for n, line in dates if (found := _DATED.search(line))), context)
    for line in statements(entry):
        time = moment(dated[1], context) if (dated := _DATED.fullmatch(line)) else None
        yield fact(dated[2] if dated and time else line, time)


def statements(text: str) -> Iterator[str]:
    """Each line without its bullet, and no headings. An indented line continues the bullet above it."""
    held, is_bulleted = "", False
    for line in text.split("\n"):
        words = line.strip().strip("\ufeff\x1a")
        bullet = _BULLET.match(words)
        if held and is_bulleted and words and line[0].isspace() and not bullet:
            held += f" {words}"
            continue
        if held:
            yield held
        is_bulleted = bool(bullet)
        held = "" if _HEADING.fullmatch(words) and not bullet else words[bullet.end() if bullet else 0 :]
    if held:
        yield held
