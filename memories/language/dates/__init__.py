"""Dates in English and Chinese text, resolved to whole days in the speaker's time zone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from memories.language.dates import chinese, english
from memories.language.dates.days import Rule, Today
from memories.language.script import Span, has_chinese

_LOOKS_AHEAD = re.compile(
    r"\b(?:(?:is|are) on|by|until|till|due|will|shall|going to|gonna|upcoming|coming|deadline|plan(?:s|ning)?"
    r"|remind)\b|['’]ll\b"
    r"|要|将|打算|计划|准备|截止|之前|以前|提醒|我会|[一二三四五六日天号底]前",
    re.IGNORECASE,
)
_LOOKS_BACK = re.compile(r"\b(?:did|was|were|had|went)\b|[了过]", re.IGNORECASE)
_TELLS_PAST = re.compile(
    r"\b(?:[a-z]{2,}[a-df-z]ed|ran|saw|got|took|met|won|bought|flew|came|left|gave|sold|broke|lost|fell|began|ate|made)\b"
)
# "The fixed rate" and "her used car" are in no tense.
_DESCRIBES = re.compile(r"(?i)\b(?:the|an?|my|our|his|her|their|(?!s?he['’]|it['’])\w+['’]s) [a-z]+ed\b(?= [a-z]{3})")
_TELLS_PRESENT = re.compile(
    r"\b(?:is|are|will)\b|\b(?:(?:end|start|begin|expire|renew|open|close)s|runs out) (?:on |in )?(?:the )?$"
)
_SET_FOR = re.compile(r"(?:\b(?:for|to|by|until|till|before)(?: the)?|[到在为成定约订]了?) ?$", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[.!?;\n，。！？；]")
_CLAUSE_REACH = 80


@dataclass(frozen=True)
class Period:
    """From `start` up to, but not including, `end`. `span` is where the text names it."""

    start: datetime
    end: datetime
    span: Span

    def __str__(self) -> str:
        first, last = self.start.date(), self.end.date() - timedelta(days=1)
        if first == last:
            return first.isoformat()
        if first.day == self.end.day == 1:
            if (first.year, first.month) == (last.year, last.month):
                return f"{first:%Y-%m}"
            if (first.year, first.month, last.month) == (last.year, 1, 12):
                return str(first.year)
        return f"{first} – {last}"


def find_periods(text: str, now: datetime, *, ahead: bool | None = None, more: Sequence[Rule] = ()) -> list[Period]:
    """The periods that the text names, in its order. `now` is in the speaker's zone.

    "Friday" or "in March" is the last one, unless its clause speaks of the future. `ahead` settles that instead.
    `more` are rules for forms that are dates only where a date is expected.
    """
    rules = english.RULES * bool(english.HINT.search(text.lower())) + chinese.RULES * has_chinese(text)
    matches = [(match, resolve) for pattern, resolve in (*more, *rules) for match in pattern.finditer(text)]
    periods: list[Period] = []
    taken = 0
    for match, resolve in sorted(matches, key=lambda found: (found[0].start(), -found[0].end())):
        if match.start() < taken:
            continue
        taken = match.end()
        try:
            days = resolve(match, Today(now.date(), _looks_ahead(text, match) if ahead is None else ahead))
        except (ValueError, OverflowError):  # "30 February"
            continue
        if days:
            periods.append(Period(_midnight(days[0], now), _midnight(days[1], now), match.span()))
    return periods


def certain_periods(text: str, now: datetime) -> list[Period]:
    """Those that no tense could change. A bare "Tuesday" may be the last one, the next, or every one."""
    later = now + timedelta(days=1)
    # On a Tuesday, "Tuesday" reads the same both ways, so the day after must agree too.
    readings = [[find_periods(text, day, ahead=ahead) for ahead in (False, True)] for day in (now, later)]
    open_to_tense = {period.span for back, ahead in readings for period in set(back) ^ set(ahead)}
    return [period for period in readings[0][0] if period.span not in open_to_tense]


def is_planned(text: str, now: datetime, more: Sequence[Rule] = ()) -> bool:
    """Of words that tell of an event: it lies ahead unless they are in the past tense, and "booked for" is not."""
    period = next(iter(find_periods(text, now, more=more)), None)
    before = text[: period.span[0]] if period else text
    # The 12th of November, said in October, is not the one of eleven months ago.
    is_long_ago = period is not None and now - period.end > timedelta(days=270)
    if is_long_ago or _SET_FOR.search(before) or _TELLS_PRESENT.search(before):
        return True
    return not (_LOOKS_BACK.search(text) or _TELLS_PAST.search(_DESCRIBES.sub("", before)))


def with_dates(text: str, now: datetime, *, ahead: bool | None = None, only_certain: bool = False) -> str:
    """The text with each relative date spelt out after it, so that it still reads true later."""
    for period in reversed(certain_periods(text, now) if only_certain else find_periods(text, now, ahead=ahead)):
        start, end = period.span
        if not re.search(r"\d{4}", text[start : end + 6]):
            note = f"（{period}）" if has_chinese(text[start:end]) else f" ({period})"
            text = text[:end] + note + text[end:]
    return text


def _looks_ahead(text: str, match: re.Match[str]) -> bool:
    before = _CLAUSE_END.split(text[max(0, match.start() - _CLAUSE_REACH) : match.start()])[-1]
    after = _CLAUSE_END.split(text[match.end() : match.end() + _CLAUSE_REACH])[0]
    clause = before + match[0] + after
    return bool(_LOOKS_AHEAD.search(clause)) and not _LOOKS_BACK.search(clause)


def _midnight(day: date, now: datetime) -> datetime:
    return datetime.combine(day, time(), now.tzinfo)
