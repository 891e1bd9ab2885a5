"""Times as exports, spreadsheets and people write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from dateutil import parser
from django.utils.translation import gettext as _

from imports.readers.context import Context, Unreadable

_NUMBER = re.compile(r"\d{9,19}(?:\.\d+)?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)[/.-](\d\d?)[/.-](?:\d{4}|\d\d)(?!\d)")
_TAVERN = re.compile(r"(\d{4}-\d\d?-\d\d?) ?@(\d\d?)h ?(\d\d?)m ?(\d\d?)s(?: ?(\d{1,3})ms)?")
_CHINESE = re.compile(r"(\d{4})\s*年\s*(\d\d?)\s*月\s*(\d\d?)\s*[日号]?")
_CHINESE_HALF = re.compile(r"([上下])午\s*([\d:]+)")
_SPREADSHEET_DAY = re.compile(r"[2-6]\d{4}(?:\.\d+)?")
_LAST_SECOND = 32_503_680_000


def moment(value: object, context: Context) -> datetime | None:
    """None for anything that is not a whole date."""
    if isinstance(value, str) and _NUMBER.fullmatch(value := value.strip()):
        value = float(value)
    with suppress(ValueError, OverflowError, OSError, ArithmeticError):
        if isinstance(value, int | float) and not isinstance(value, bool) and 1e8 < value < 1e20:
            # Seconds, milliseconds and so on: only one of them gives a date before the year 3000.
            while value > _LAST_SECOND:
                value /= 1000
            return datetime.fromtimestamp(value, UTC)
        if isinstance(value, str) and 0 < len(value) < 80 and (found := _written(value, context)):
            found = found if found.tzinfo else found.replace(tzinfo=context.zone)
            return found.astimezone(UTC) if 1900 <= found.year < 3000 else None
    return None


def with_date_order(dates: Iterable[tuple[int, str]], context: Context) -> Context:
    """Settle whether 01/02/2024 is in January from the file's other dates, each given with its line."""
    if context.date_order:
        return context
    doubtful = None
    for line, text in dates:
        if found := _DAY_AND_MONTH.search(text):
            first, second = int(found[1]), int(found[2])
            if first > 12 or second > 12:
                return replace(context, date_order="day-first" if first > 12 else "month-first")
            doubtful = doubtful or (first != second and {"line": line, "date": found[0]})
    if doubtful:
        raise Unreadable(
            _(
                "On line %(line)d, %(date)s could have the day or the month first. "
                "Import it again and say which (on the command line, with --dates)."
            )
            % doubtful
        )
    return context


def _written(text: str, context: Context) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if _SPREADSHEET_DAY.fullmatch(text):
        return datetime(1899, 12, 30, tzinfo=context.zone) + timedelta(seconds=round(float(text) * 86400))
    text = _TAVERN.sub(lambda found: "{} {}:{}:{}.{:0>3}".format(*found.groups("0")), text)
    text = _CHINESE.sub(r"\1-\2-\3 ", text)
    text = _CHINESE_HALF.sub(lambda found: f" {found[2]} {'am' if found[1] == '上' else 'pm'}", text)
    day_first = context.date_order == "day-first" and bool(_DAY_AND_MONTH.search(text))
    # The parser fills what is missing from its default, so two defaults agree only on a whole date.
    one, other = (
        parser.parse(text, default=datetime(2000 + n, n, n), dayfirst=day_first, tzinfos=_zone)  # noqa: DTZ001
        for n in (1, 3)
    )
    return one if one == other else None


def _zone(name: str | None, offset: int | None) -> int | None:
    """An abbreviation such as CST names several zones, so the member's own is taken."""
    return offset
