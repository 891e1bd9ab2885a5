"""Settles how to read a date like 01/02/24 from the file's other dates, or asks."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise

from django.utils.translation import gettext as _

from imports.readers.context import Context, DateOrder, Unreadable

UNORDERED = re.compile(r"(?<![\d:./-])(\d\d?)([/.-])(\d\d?)[/.-](\d{4}|\d\d)(?!\d)")
Days = list[date | None]


def day(found: re.Match[str], order: DateOrder) -> date | None:
    first, second, third = found[1], found[3], found[4]
    year, month, of_month = {"year-first": (first, second, third), "month-first": (third, first, second)}.get(
        order, (third, second, first)
    )
    with suppress(ValueError):
        century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
        return date(century + int(year), int(month), int(of_month)) if len(year) > 1 else None
    return None


def settled(dates: Iterable[tuple[int, str]], context: Context, *, is_log: bool = False) -> Context:
    """Each date comes with its line. A log runs forwards in time, which rules out many readings."""
    if context.date_order:
        return context
    found: list[tuple[int, re.Match[str]]] = []
    for line, text in dates:
        if (written := UNORDERED.search(text)) and not (found and found[-1][1][0] == written[0]):
            found.append((line, written))
    if not found:
        return context
    by_day, by_month, by_year = (
        [day(written, order) for _line, written in found] for order in ("day-first", "month-first", "year-first")
    )
    day_faults, month_faults = _faults(by_day, is_log), _faults(by_month, is_log)
    # No messenger writes the month first between dots.
    is_day_first = day_faults < month_faults or (is_log and day_faults == month_faults and found[0][1][2] == ".")
    best = by_day if is_day_first else by_month
    if None not in by_year and _is_likelier(by_year, best):
        raise _question(_("On line %(line)d, %(date)s could have the year first or last."), *found[0])
    if not is_day_first and day_faults == month_faults:
        for (line, written), one, other in zip(found, by_day, by_month, strict=True):
            if one != other:
                raise _question(_("On line %(line)d, %(date)s could have the day or the month first."), line, written)
    return replace(context, date_order="day-first" if is_day_first else "month-first")


def _faults(days: Days, is_log: bool) -> tuple[int, int]:
    backwards = sum(later < earlier for earlier, later in pairwise(filter(None, days)))
    return days.count(None), backwards + _in_future(days) if is_log else 0


def _in_future(days: Days) -> int:
    tomorrow = datetime.now(UTC).date() + timedelta(days=1)
    return sum(each > tomorrow for each in filter(None, days))


def _is_likelier(one: Days, other: Days) -> bool:
    """Read wrongly, dates fall in the future, or days apart become years apart."""

    def strain(days: Days) -> tuple[int, int, timedelta]:
        known = [each for each in days if each] or [date.min]
        return days.count(None), _in_future(days), max(known) - min(known)

    return strain(one) < strain(other)


def _question(doubt: str, line: int, written: re.Match[str]) -> Unreadable:
    advice = _("Say how to read dates (on the command line, with --dates).")
    return Unreadable(f"{doubt % {'line': line, 'date': written[0]}} {advice}")
