"""Ways to name a day that are safe to read only where one is expected: "sat", "the 27th", 8号, "New Year's Eve"."""

import re
from datetime import date, datetime, timedelta
from re import Match

from dateutil.relativedelta import relativedelta

from memories.language.dates.chinese import week_or_weekday
from memories.language.dates.days import Days, Rule, Today, one_day, rule
from memories.language.dates.english import MONTHS, WEEKDAYS
from memories.language.numerals import ENGLISH_NUMBER, to_number

WEEKDAY = rf"(?:{'|'.join(WEEKDAYS)}|mon|tues?|weds?|thu|thurs?|fri|sat|sun)"
NUMBER = r"(?:\d\d?|[一二两三四五六七八九十]{1,3})"
WEEK = "(?:周|星期|礼拜)"
HOLIDAYS = {
    r"new year['’]?s eve|nye|跨年夜?": (12, 31),
    r"new year['’]?s day|元旦": (1, 1),
    r"(?:christmas|xmas) eve|平安夜": (12, 24),
    r"(?:christmas|xmas) day|圣诞节": (12, 25),
    r"boxing day": (12, 26),
    r"hallowe['’]?en|万圣节": (10, 31),
    r"valentine['’]?s day|情人节": (2, 14),
    r"劳动节|(?<![周期拜十])五一(?![起直定])": (5, 1),
    r"儿童节": (6, 1),
    r"国庆节?": (10, 1),
}
_ORDINAL = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)\b"
_MONTH = f"(?:{'|'.join(month[:3] for month in MONTHS)})"
_NO_MONTH = rf"(?! (?:of )?{_MONTH}| of )"
_NUMERIC = r"(?<![\d/])(?P<one>[0-3]?\d)/(?P<other>[0-3]?\d)(?:/(?P<year>(?:20)?\d\d))?(?![\d/])"
_MONTH_FIRST_IN = re.compile(
    r"(?:US|Canada)/|America/(?!Sao_|Argentina|Mexico|Bogota|Lima|Santiago)|Asia/(?:Shang|Tai)"
)

_RULES: list[Rule] = []


def rules_for(now: datetime) -> list[Rule]:
    """5/7 is read as people write it in the speaker's zone."""
    return [*_RULES, _MONTH_FIRST if _MONTH_FIRST_IN.match(str(now.tzinfo)) else _DAY_FIRST]


def _month_of(word: str) -> int:
    return [each[:3] for each in MONTHS].index(word[:3].lower()) + 1


def weekday_of(word: str) -> int:
    if word.isascii():
        return [each[:3] for each in WEEKDAYS].index(word[:3].lower())
    return min("一二三四五六日天".index(word), 6)


@rule(_RULES, r"\b(?:tmrw?|tmw|tomoz|tomo|2moro|2morrow|tomorow|tommorr?ow|(?P<today>tonite|2nite|2day))\b")
def hurried_day(match: Match[str], today: Today) -> Days:
    return today.shifted("day", 0 if match["today"] else 1)


@rule(
    _RULES,
    r"(?:\b(?P<shift>this|next) |(?<=\bon )|(?<=\bto )|(?<=\bby )|(?<=til )|(?<=\bis )|(?<=\bfree )|^"
    r"|\b(?=\w+ (?:at |@ ?)?\d|\w+ (?:morning|afternoon|evening|night)))"
    rf"(?P<weekday>mon|tue|wed|thur?|sat|sun)\b(?!,? (?:the )?\d\d?\w* (?:of )?{_MONTH}|,? {_MONTH}| (?:cream|down))",
)
def short_weekday(match: Match[str], today: Today) -> Days:
    weekday = weekday_of(match["weekday"])
    return today.weekday(weekday, 1) if (match["shift"] or "").lower() == "next" else today.nearest_weekday(weekday)


@rule(_RULES, rf"\b(?:a )?week (?:on|from) (?P<weekday>{WEEKDAY})\b")
def week_on(match: Match[str], today: Today) -> Days:
    return one_day(today.nearest_weekday(weekday_of(match["weekday"]), 1)[0] + timedelta(weeks=1))


@rule(_RULES, rf"\b{WEEKDAY},? (?:the )?{_ORDINAL}{_NO_MONTH}")
@rule(
    _RULES,
    rf"\bthe {_ORDINAL}{_NO_MONTH}"
    r"(?=\s*(?:$|[^\w\s]|\d|(?:at|from|between|same|to|and|for|with|in|until|instead|now|so|but|because|as|is)\b))",
)
@rule(_RULES, rf"(?:^|(?<=[到至在是成于，, 我们他她]))(?P<day>{NUMBER}) ?[号日](?![楼线院门房床厅馆位车机])")
def day_alone(match: Match[str], today: Today) -> Days:
    return today.nearest_day(to_number(match["day"]))


@rule(
    _RULES,
    rf"(?<![\d年历])(?P<month>{NUMBER})月(?P<day>\d\d?)"
    r"(?:[号日]?[到至~～—–-](?P<last>\d\d?)[号日]|(?![\d点号日]| [号日]))",
)
def chinese_days(match: Match[str], today: Today) -> Days:
    last, after = today.on(None, to_number(match["month"]), int(match["last"] or match["day"]))
    return min(last, last.replace(day=int(match["day"]))), after


@rule(
    _RULES,
    rf"(?P<every>每个?)?(?:(?P<shift>上上|下下|上|下|这|本)个?)?{WEEK}(?P<weekday>一)(?=起)",
)
def weekday_before_more(match: Match[str], today: Today) -> Days | None:
    return week_or_weekday(match, today)


@rule(_RULES, rf"元月(?P<day>{NUMBER})[号日]")
def in_january(match: Match[str], today: Today) -> Days:
    return today.on(None, 1, to_number(match["day"]))


@rule(_RULES, rf"(?<![a-z])(?:{'|'.join(HOLIDAYS)})(?![a-z])")
def holiday(match: Match[str], today: Today) -> Days:
    return today.on(None, *next(day for name, day in HOLIDAYS.items() if re.fullmatch(name, match[0].lower())))


@rule(_RULES, rf"\b(?:(?:by|before|at) )?(?:the )?end of (?P<month>{'|'.join(MONTHS)}|sept|{_MONTH})\b(?! \d)")
def end_of_month(match: Match[str], today: Today) -> Days:
    return one_day(today.nearest_months(_month_of(match["month"]))[1] - timedelta(days=1))


@rule(
    _RULES,
    rf"\bbetween (?:the )?(?P<first>[0-3]?\d)(?:st|nd|rd|th)? and (?:the )?(?P<day>[0-3]?\d)(?:st|nd|rd|th)? (?:of )?"
    rf"(?P<month>{'|'.join(MONTHS)}|sept|{_MONTH})\b",
)
def days_between(match: Match[str], today: Today) -> Days:
    last, after = today.on(None, _month_of(match["month"]), int(match["day"]))
    return min(last, last.replace(day=int(match["first"]))), after


@rule(_RULES, rf"\bin (?P<count>an?|\d\d?|{ENGLISH_NUMBER}) (?P<unit>week|month)s?\b")
@rule(_RULES, rf"(?P<count>{NUMBER})个?(?P<unit>{WEEK}|(?<=个)月)[以之]?后")
def so_long_from_today(match: Match[str], today: Today) -> Days:
    count = 1 if match["count"].lower() in ("a", "an") else to_number(match["count"])
    is_months = match["unit"].lower() in ("month", "月")
    return one_day(today.day + (relativedelta(months=count) if is_months else relativedelta(weeks=count)))


@rule(_RULES, r"\b(?:the )?week after(?: next)?\b|\bin a fortnight\b")
def week_after_next(match: Match[str], today: Today) -> Days:
    return today.shifted("week", 2)


@rule(_RULES, rf"\b(?:next|coming) (?P<count>\d\d?|{ENGLISH_NUMBER}|few|couple(?: of)?) (?P<unit>day|week|month)s\b")
@rule(_RULES, rf"(?:接下来|未来|今后|最近|这(?=[几两]))的?(?P<count>{NUMBER}|几) ?个?(?P<unit>天|{WEEK}|月)")
def stretch_ahead(match: Match[str], today: Today) -> Days:
    vague = {"few": 4, "couple": 2, "couple of": 2, "几": 4}
    count = vague.get(match["count"].lower()) or to_number(match["count"])
    days = count * {"day": 1, "天": 1, "month": 31, "月": 31}.get(match["unit"].lower(), 7)
    if today.ahead:
        return today.day, today.day + timedelta(days=days + 1)
    return today.day - timedelta(days=days), today.day + timedelta(days=1)


def _numeric(month_first: bool) -> Rule:
    def resolve(match: Match[str], today: Today) -> Days | None:
        before, after = match.string[: match.start()][-20:], match.string[match.end() :][:8]
        # Or else it may be a fraction or a score.
        is_placed = re.search(rf"(?i)\b(?:on|by|due|until|is|{WEEKDAY}),? $", before) or re.match(r" (?:at )?\d", after)
        if not (match["year"] or is_placed):
            return None
        month, day = int(match["one"]), int(match["other"])
        if month > 12 or (day <= 12 and not month_first):
            month, day = day, month
        return (
            one_day(date(2000 + int(match["year"]) % 100, month, day)) if match["year"] else today.on(None, month, day)
        )

    return re.compile(_NUMERIC), resolve


_MONTH_FIRST, _DAY_FIRST = _numeric(True), _numeric(False)
