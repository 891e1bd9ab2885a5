"""When a series begins and ends, where the words give it a stretch of time: "every day next week", "for 5 days"."""

import re
from collections.abc import Sequence
from datetime import date

from dateutil.relativedelta import relativedelta

from memories.language.numerals import ENGLISH_NUMBER, to_number
from memories.language.schedules.days import NUMBER, WEEK
from memories.language.schedules.schedule import DAY
from memories.language.script import Span

# "Thursdays this year" may mean the school year, and nobody means it to stop on the 31st of December.
LONGEST = 100 * DAY
_SHORTEST = {"DAILY": DAY, "WEEKLY": 7 * DAY, "MONTHLY": 31 * DAY, "YEARLY": 366 * DAY}
_JOINS = re.compile(r"(?i)(?:[\s,，的里]|\b(?:in|during|for|all|over|throughout|of|at|on|from)\b)*+")
_FOR = re.compile(
    rf"(?i)\bfor (?:the next |another )?(?P<count>an?|\d\d?|{ENGLISH_NUMBER}) (?P<unit>day|night|week|month)s?\b"
    rf"|(?:连[续着]|持续|为期|共|接下来|[吃用滴打])(?P<number>{NUMBER})个?(?P<measure>天|晚|月|{WEEK})"
)
BEGINS = re.compile(
    r"(?i)\b(?:start|beg[iau]n|join|enrol|since\b|onwards?\b|(?:t(?:ook|ak\w+)|sign\w*) up\b)"
    r"|开始|报[了名]|起(?![床来])"
)


def length_in(text: str, frequency: str, first: date) -> tuple[date, Span] | None:
    """The last day, and the words. "For two days every month" is how long each occasion is."""
    if not (match := _FOR.search(text)):
        return None
    written, unit = (match["count"] or match["number"]).lower(), (match["unit"] or match["measure"]).lower()
    count = 1 if written in ("a", "an") else to_number(written)
    days = count if unit in ("day", "night", "天", "晚") else 7 * count
    end = first + (relativedelta(months=count) if unit in ("month", "月") else DAY * days)
    return (end - DAY, match.span()) if end - first > _SHORTEST[frequency] else None


def are_one_phrase(text: str, spans: Sequence[Span]) -> bool:
    """As against "Judo is on Thursdays, and we pay next month"."""
    starts, ends = sorted(start for start, _ in spans), sorted(end for _, end in spans)
    return all(_JOINS.fullmatch(text[end:start]) for end, start in zip(ends, starts[1:], strict=False))
