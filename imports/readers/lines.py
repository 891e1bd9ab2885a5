"""A list of memories as people type or paste one: a line each, with or without headings, bullets and dates."""

import re
from collections.abc import Iterator
from itertools import pairwise

from django.utils.translation import gettext_noop

from imports.items import Item, LeftOut
from imports.readers import date_order, outline, people
from imports.readers.context import Context
from imports.readers.facts import fact
from imports.readers.moments import moment

NAME = gettext_noop("List of memories")
_DATED = re.compile(r"\[([^\]]{6,40})\][\s.:–—-]*(.+)", re.S)


def recognises(entry: str, context: Context) -> bool:
    """Any text is lines, so this asks whether they look like a list and not like prose, code or a table."""
    every = list(outline.lines(entry))
    found = [line for line in every if line.is_bulleted or not line.rank] or every
    lines = [each.text for each in outline.statements(entry) if isinstance(each, outline.Statement)]
    if not context.chosen or not lines or sum('":' in line for line in lines) * 3 > len(lines):
        return False
    if sum(line.is_bulleted for line in found) * 2 > len(found):
        return True
    worded = sum(sum(map(str.isalpha, line)) * 3 > len(line) and (" " in line or not line.isascii()) for line in lines)
    worded = max(worded, sum(bool(re.match(r"[^\W\d][\w /-]{0,30}: \S", line)) for line in lines))
    wrapped = sum(len(line) > 55 and line[-1] not in ".!?" and after[0].islower() for line, after in pairwise(lines))
    is_short = sum(map(len, lines)) < 300 * len(lines)
    return len(every) > 1 and worded * 3 >= len(lines) * 2 and wrapped * 4 < len(lines) and is_short


def read(entry: str, context: Context) -> Iterator[Item | LeftOut]:
    dates = ((number, found[1]) for number, line in people.lines_of(entry) if (found := _DATED.search(line[:60])))
    context = date_order.settled(dates, context)
    own = context.member_name.casefold()
    for each in outline.statements(entry):
        if isinstance(each, LeftOut):
            yield each
            continue
        time = moment(dated[1], context) if (dated := _DATED.fullmatch(each.text)) else None
        yield fact(
            dated[2] if dated and time else each.text,
            time,
            under=[name for name in each.under if name.casefold() != own],
        )
