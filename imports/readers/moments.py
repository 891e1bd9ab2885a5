"""Times as exports, spreadsheets and people write them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from dateutil import parser

from imports.readers import date_order
from imports.readers.context import Context, DateOrder

_MORNING = r"(?i:a\.?\s?m\.?)(?![a-z])|vorm\.|[上早]午|早上|[凌清]晨|半夜|午[夜前]|오전"
_AFTERNOON = r"(?i:p\.?\s?m\.?)(?![a-z])|nachm\.|[下中]午|傍晚|晚上|午後|오후"
_HALF = rf"(?:{_MORNING}|{_AFTERNOON})"
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_OFFSET = r"Z|[+-]\d\d:?\d\d| [+-]\d\d:?\d\d(?=\])"
CLOCK = rf"(?:{_HALF}\s?)?\d\d?[:.]\d\d(?:[:.]\d\d(?:\.\d{{1,9}})?)?(?:\s?{_HALF})?(?:{_OFFSET})?"
DATE = rf"(?:\d{{1,4}}[-/.年] ?\d\d?[-/.月] ?\d{{1,4}}[日.]?|\d\d? {_MONTH} \d{{4}}|{_MONTH} \d\d?, \d{{4}})"
_JOIN = r"(?:,?\s{1,2}(?:(?:at|à|às|um|klo|kl\.|星期\w|[周週]\w)\s)?|T|(?<=日))"
STAMP = rf"{DATE}{_JOIN}{CLOCK}"
_STAMP = re.compile(rf"(?P<date>{DATE}){_JOIN}(?P<clock>{CLOCK})|(?P<first_clock>{CLOCK}),? (?P<last_date>{DATE})")
_CLOCK = re.compile(r"(\d\d?)[:.](\d\d)(?:[:.](\d\d(?:\.\d+)?))?")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)[日.]?")

_NUMBER = re.compile(r"\d{9,19}(?:\.\d+)?")
_TAVERN = re.compile(r"(\d{4}-\d\d?-\d\d?) ?@(\d\d?)h ?(\d\d?)m ?(\d\d?)s(?: ?(\d{1,3})ms)?")
_CHINESE = re.compile(r"(\d{4})\s*年\s*(\d\d?)\s*月\s*(\d\d?)\s*[日号]?")
_SPREADSHEET_DAY = re.compile(rf"([2-6]\d{{4}}(?:\.\d+)?)(?: ({CLOCK}))?")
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


def _written(text: str, context: Context) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if serial := _SPREADSHEET_DAY.fullmatch(text):
        found = datetime(1899, 12, 30, tzinfo=context.zone) + timedelta(seconds=round(float(serial[1]) * 86400))
        return _written(f"{found.date()} {serial[2]}", context) if serial[2] else found
    text = _TAVERN.sub(lambda found: "{} {}:{}:{}.{:0>3}".format(*found.groups("0")), text)
    text = _CHINESE.sub(r"\1-\2-\3 ", text)
    if (unordered := date_order.UNORDERED.search(text)) and (day := _day(unordered, context)):
        text = f"{text[: unordered.start()]}{day}{text[unordered.end() :]}"
    if stamp := _STAMP.fullmatch(text := " ".join(text.split())):
        written = stamp["date"] or stamp["last_date"]
        parts = _YEAR_FIRST.fullmatch(written)
        text = "{}-{:0>2}-{:0>2}".format(*parts.groups()) if parts else written
        text += f" {_on_24_hours(stamp['clock'] or stamp['first_clock'])}"
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    # The parser fills what is missing from its default, so two defaults agree only on a whole date.
    one, other = (
        parser.parse(text, default=datetime(2000 + n, n, n), tzinfos=_zone)  # noqa: DTZ001
        for n in (1, 3)
    )
    return one if one == other else None


def _day(written: re.Match[str], context: Context) -> date | None:
    """A message can quote a log from a phone that has the other order."""
    orders: tuple[DateOrder, ...] = (context.date_order or "month-first", "day-first", "month-first")
    return next(filter(None, (date_order.day(written, order) for order in orders)), None)


def _on_24_hours(clock: str) -> str:
    found = _CLOCK.search(clock)
    assert found
    hour, seconds = int(found[1]), found[3] or "00"
    if re.search(_MORNING, clock) or ("晚上" in clock and hour == 12):
        hour = 0 if hour == 12 else hour
    elif re.search(_AFTERNOON, clock) and hour < (10 if "中午" in clock else 12):
        hour += 12
    return f"{hour:02}:{found[2]}:{seconds}{re.sub(_HALF, '', clock[found.end() :]).strip()}"


def _zone(name: str | None, offset: int | None) -> int | None:
    """An abbreviation such as CST names several zones, so the member's own is taken."""
    return offset
