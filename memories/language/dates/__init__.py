"""Dates in English and Chinese text, resolved to whole days in the speaker's time zone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from memories.language.dates import chinese, english, tense
from memories.language.dates.days import Rule, Today
from memories.language.script import Span, has_chinese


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
        if tense.is_a_length(match):
            continue
        try:
            days = resolve(match, Today(now.date(), tense.looks_ahead(match) if ahead is None else ahead))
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
    return is_long_ago or not tense.is_over(text, before)


def with_dates(text: str, now: datetime, *, ahead: bool | None = None, only_certain: bool = False) -> str:
    """The text with each relative date spelt out after it, so that it still reads true later."""
    for period in reversed(certain_periods(text, now) if only_certain else find_periods(text, now, ahead=ahead)):
        start, end = period.span
        if not re.search(r"\d{4}", text[start : end + 6]):
            note = f"（{period}）" if has_chinese(text[start:end]) else f" ({period})"
            text = text[:end] + note + text[end:]
    return text


def _midnight(day: date, now: datetime) -> datetime:
    return datetime.combine(day, time(), now.tzinfo)
