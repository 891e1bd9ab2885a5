"""How English names dates."""

import re
from datetime import date
from re import Match

from memories.language.dates.days import Days, Rule, Today, last_days, months, one_day, rule
from memories.language.numerals import ENGLISH_NUMBER, to_number

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
RULES: list[Rule] = []

_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_SHIFTS = {"last": -1, "past": -1, "previous": -1, "this": 0, "next": 1, "coming": 1, "this coming": 1, "this past": -1}
_VAGUE = {"a": 1, "an": 1, "a couple of": 2, "a couple": 2, "couple of": 2, "a few": 3, "few": 3, "several": 4}
_NAMED_DAYS = {"day before yesterday": -2, "yesterday": -1, "last night": -1, "tomorrow": 1, "day after tomorrow": 2}

_ANY_MONTH = f"(?:{'|'.join(month[:3] for month in MONTHS)})"
_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|sept|{'|'.join(month[:3] for month in MONTHS)})\b"
_WEEKDAY = rf"(?P<weekday>{'|'.join(WEEKDAYS)}|tues|weds|thurs|fri)\b"
_SEASON = rf"(?P<season>{'|'.join(_SEASONS)})\b"
_SHIFT = rf"(?P<shift>{'|'.join(sorted(_SHIFTS, key=len, reverse=True))})"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b"
_YEAR = r"(?:,? (?:of )?(?:(?P<year>(?:19|20)\d\d)|(?P<years>last|this|next) year)\b)"
_COUNT = rf"(?P<count>\d{{1,3}}|{ENGLISH_NUMBER}|{'|'.join(_VAGUE)})"
_UNIT = r"(?P<unit>day|week|month|year)s?\b"
_PREPOSITION = "in|during|since|from|until|till|by|before|after|of|early|late|mid|around|for|between|through"
# Every rule needs one of these, in lower case. Most texts have none, and are spared the rules.
HINT = re.compile(
    rf"\d|day|week|month|year|night|morrow|morning|noon|evening|{'|'.join(_SEASONS)}|\b{_MONTH}|\b{_WEEKDAY}", re.ASCII
)
# In "Friday 5 May", the date says which Friday.
_DATE_FOLLOWS = re.compile(r",? (?:the )?(?:\d\d?(?:st|nd|rd|th)? (?:of )?M|M\w* \d)".replace("M", _ANY_MONTH), re.I)
_EVERY_WEEK = re.compile(" (?:morning|afternoon|evening|night)s", re.IGNORECASE)


def _month(match: Match[str]) -> int:
    return [month[:3] for month in MONTHS].index(match["month"][:3].lower()) + 1


def _weekday(match: Match[str]) -> int:
    return [weekday[:3] for weekday in WEEKDAYS].index(match["weekday"][:3].lower())


def _shift(match: Match[str]) -> int:
    return _SHIFTS[(match["shift"] or "this").lower()]


def _count(match: Match[str]) -> int:
    return _VAGUE.get(match["count"].lower()) or to_number(match["count"])


def _year(match: Match[str], today: Today) -> int | None:
    if match["years"]:
        return today.day.year + _SHIFTS[match["years"].lower()]
    return int(match["year"]) if match["year"] else None


@rule(RULES, r"(?<![\w-])((?:19|20)\d\d)([-/.])([01]?\d)\2([0-3]?\d)(?![\d-])")
def year_first(match: Match[str], today: Today) -> Days:
    return one_day(date(int(match[1]), int(match[3]), int(match[4])))


@rule(RULES, r"\b([0-3]?\d)([/.])([0-3]?\d)\2((?:19|20)\d\d)\b")
def year_last(match: Match[str], today: Today) -> Days | None:
    """Only when it reads one way: 5/7/2023 is May to some and July to others."""
    month, day = sorted((int(match[1]), int(match[3])))
    return one_day(date(int(match[4]), month, day)) if day > 12 or day == month else None


@rule(RULES, rf"\b{_DAY} (?:of )?{_MONTH}(?! (?:be|have|not)\b){_YEAR}?")
@rule(RULES, rf"\b{_MONTH}\.? (?:the )?{_DAY}(?!:\d){_YEAR}?")
def day_of_month(match: Match[str], today: Today) -> Days:
    return today.on(_year(match, today), _month(match), int(match["day"]))


@rule(RULES, rf"\b(?P<first>[0-3]?\d)(?:st|nd|rd|th)? ?(?:[-–]|to) ?{_DAY} (?:of )?{_MONTH}{_YEAR}?")
@rule(RULES, rf"\b{_MONTH}\.? (?P<first>[0-3]?\d)(?:st|nd|rd|th)?[-–]{_DAY}(?![:.]\d| ?[ap]m){_YEAR}?")
def days_of_month(match: Match[str], today: Today) -> Days:
    last, after = today.on(_year(match, today), _month(match), int(match["day"]))
    return min(last, last.replace(day=int(match["first"]))), after


@rule(RULES, rf"\b{_MONTH}{_YEAR}")
def month_of_year(match: Match[str], today: Today) -> Days:
    return today.on(_year(match, today), _month(match), None)


@rule(RULES, rf"\b(?:{_SHIFT}|{_PREPOSITION})[ -]{_MONTH}(?!\.? (?:the )?[0-3]?\d(?:st|nd|rd|th)?\b|'s){_YEAR}?")
def month_alone(match: Match[str], today: Today) -> Days | None:
    """It needs a word before it, since May, June and April are also people."""
    if match[0].lower().startswith("this may") and match["month"] == "may":
        return None
    if year := _year(match, today) or (match["shift"] and not _shift(match) and today.day.year):
        return months(year, _month(match))
    return today.nearest_months(_month(match), direction=_shift(match))


@rule(RULES, rf"\b(?:{_SHIFT}|in|in the|during the|over the) {_SEASON}{_YEAR}?")
@rule(RULES, rf"\b(?:{_SHIFT} )?{_SEASON}{_YEAR}")
def season(match: Match[str], today: Today) -> Days:
    first = _SEASONS[match["season"].lower()]
    if year := _year(match, today):
        return months(year, first, 3)
    if match["shift"] and not _shift(match):
        return months(today.day.year - (first == 12 and today.day.month < 6), first, 3)
    return today.nearest_months(first, 3, _shift(match))


@rule(RULES, r"\b(?:in|during|since|until|by|before|after) ((?:19|20)\d\d)\b(?![-/.]\d)")
def year_alone(match: Match[str], today: Today) -> Days:
    return months(int(match[1]), 1, 12)


@rule(RULES, rf"\b(?:{'|'.join(_NAMED_DAYS)}|today|tonight|this (?:morning|afternoon|evening))\b")
def named_day(match: Match[str], today: Today) -> Days:
    return today.shifted("day", _NAMED_DAYS.get(match[0].lower(), 0))


@rule(RULES, rf"\b{_SHIFT} (?P<unit>weekend|week|month|year)\b(?! of\b)")
def neighbouring(match: Match[str], today: Today) -> Days:
    unit = match["unit"].lower()
    return (
        today.recent(unit, 1) if match["shift"] == "past" and unit != "weekend" else today.shifted(unit, _shift(match))
    )


@rule(RULES, r"\b(?:at|on|over) the weekend\b")
def weekend(match: Match[str], today: Today) -> Days:
    return today.nearest(lambda n: today.shifted("weekend", n))


@rule(RULES, rf"\bend of (?:the|{_SHIFT}) {_UNIT}")
def end_of(match: Match[str], today: Today) -> Days:
    days = today.shifted(match["unit"].lower(), _shift(match))
    return days if match["unit"].lower() == "day" else last_days(days)


@rule(RULES, rf"\b(?P<every>every |each |every other )?(?:{_SHIFT} )?{_WEEKDAY}")
def weekday_alone(match: Match[str], today: Today) -> Days | None:
    recurs = match["every"] or _EVERY_WEEK.match(match.string, match.end())
    if recurs or _DATE_FOLLOWS.match(match.string, match.end()):
        return None
    if match["shift"] and match["shift"].lower() in ("this", "next"):
        return today.weekday(_weekday(match), _shift(match))
    return today.nearest_weekday(_weekday(match), _shift(match))


@rule(RULES, rf"\b{_WEEKDAY},? (?:of )?{_SHIFT} week\b")
@rule(RULES, rf"\b{_SHIFT} week,? (?:on )?{_WEEKDAY}")
def weekday_of_week(match: Match[str], today: Today) -> Days:
    return today.weekday(_weekday(match), _shift(match))


@rule(RULES, rf"\b{_COUNT} {_UNIT} (?P<side>ago|from now)\b")
def counted(match: Match[str], today: Today) -> Days:
    return today.shifted(match["unit"].lower(), _count(match) * (-1 if match["side"].lower() == "ago" else 1))


@rule(RULES, rf"\bin {_COUNT} {_UNIT}")
def counted_ahead(match: Match[str], today: Today) -> Days:
    return today.shifted(match["unit"].lower(), _count(match))


@rule(RULES, rf"\b(?:last|past) {_COUNT} {_UNIT}")
def recent(match: Match[str], today: Today) -> Days:
    return today.recent(match["unit"].lower(), _count(match))


@rule(
    RULES, rf"\b(?:on|by|until) the (?P<day>[0-3]?\d)(?:st|nd|rd|th)(?: of {_SHIFT} month\b|(?= ?(?:[.,;!?]|at\b|$)))"
)
def day_alone(match: Match[str], today: Today) -> Days:
    if match["shift"]:
        return one_day(today.shifted("month", _shift(match))[0].replace(day=int(match["day"])))
    return today.nearest_day(int(match["day"]))
