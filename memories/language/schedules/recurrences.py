"""How often something happens, as the parts of an iCalendar RRULE."""

import re
from collections.abc import Callable, Iterator
from re import Match

from memories.language.dates.english import WEEKDAYS
from memories.language.numerals import ENGLISH_NUMBER, to_number
from memories.language.schedules.days import NUMBER, WEEK, WEEKDAY, weekday_of
from memories.language.script import Span

CODES = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"]
Parts = dict[str, str]

_AND = r"(?:,? (?:and|&|\+|to|through) (?:on )?|, ?|[/+&–-])"
_DAYS = rf"{WEEKDAY}s?(?:{_AND}{WEEKDAY}s?)*\b"
_XINGQI = (
    rf"{WEEK}[一二三四五六日天](?![次起直共])(?:[、，,和跟与及到至]?{WEEK}?[一二三四五六日](?![次点起直共个十节]))*"
)
_PLURAL = re.compile(rf"(?i)(?:{'|'.join(WEEKDAYS)}|mon|fri|sat|sun)s\b")
_PLACES = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
_PLACES |= {"last": -1, "最后一": -1, "第一": 1, "第二": 2, "第三": 3, "第四": 4}
_UNITS = {"week": "WEEKLY", "month": "MONTHLY", "月": "MONTHLY", "year": "YEARLY", "annual": "YEARLY", "年": "YEARLY"}
_UNITS |= dict.fromkeys(["周", "星期", "礼拜", "fortnight"], "WEEKLY")

_Reader = Callable[[Match[str]], Parts]
_READERS: list[tuple[re.Pattern[str], _Reader]] = []


def _reads(pattern: str) -> Callable[[_Reader], _Reader]:
    def add(read: _Reader) -> _Reader:
        _READERS.append((re.compile(pattern, re.IGNORECASE | re.ASCII), read))
        return read

    return add


def find_recurrences(text: str) -> Iterator[tuple[Parts, Span]]:
    matches = [
        (match, parts) for pattern, read in _READERS for match in pattern.finditer(text) if (parts := read(match))
    ]
    taken = 0
    for match, parts in sorted(matches, key=lambda found: (found[0].start(), -found[0].end())):
        if match.start() >= taken:
            taken = match.end()
            yield parts, match.span()


def weekdays_in(words: str) -> str:
    """ "Mon to Wed and Fri" is MO,TU,WE,FR."""
    days: list[int] = []
    for link, name in re.findall(rf"(?i)(to |through |[到至–-])?{WEEK}?({WEEKDAY}|[一二三四五六日天])", words):
        day = weekday_of(name)
        days += [each % 7 for each in range(days[-1], day + 7 * (day < days[-1]) + 1)] if link and days else [day]
    return ",".join(CODES[day] for day in sorted(set(days)))


@_reads(
    rf"\b(?P<every>every |each |(?<=day is )|(?<=night is ))?(?P<other>other |second |alternate )?(?P<days>{_DAYS})"
)
def weekdays(match: Match[str]) -> Parts:
    text, days = match.string, match["days"]
    is_habit = _PLURAL.search(days) or re.match(r" (?:morning|afternoon|evening|night)s", text[match.end() :][:12])
    # "Bin day is Wednesday", but not "his first day is Monday".
    is_an_occasion = match["every"] == "" and re.search(
        r"(?i)(?:\w|(?:first|last|moving|big|sports|open|wedding|launch|due) )(?:day|night) is $",
        text[: match.start()][-20:],
    )
    if is_an_occasion or (match["every"] is None and not is_habit):
        return {}
    if re.search(r"(?i)\bfrom $", text[: match.start()][-6:]) and re.search(r"(?i)s to \w+$", days):
        days = days.rpartition(" ")[2]
    return {"FREQ": "WEEKLY", "BYDAY": weekdays_in(days)} | ({"INTERVAL": "2"} if match["other"] else {})


@_reads(rf"(?:每个?|每逢|(?P<other>每?隔一?{WEEK}?|每两{WEEK})的?|每{WEEK}的?)(?P<days>{_XINGQI})")
def chinese_weekdays(match: Match[str]) -> Parts:
    return {"FREQ": "WEEKLY", "BYDAY": weekdays_in(match["days"])} | ({"INTERVAL": "2"} if match["other"] else {})


@_reads(r"\b(?:every week(?:day|end)|(?:on |at )?week(?:day|end)s)\b|每个?(?:工作日|周末)|工作日(?=[早上中下晚每])")
def part_of_week(match: Match[str]) -> Parts:
    return {"FREQ": "WEEKLY", "BYDAY": "SA,SU" if re.search("(?i)end|末", match[0]) else "MO,TU,WE,TH,FR"}


@_reads(rf"\b(?:the )?(?P<place>{'|'.join(_PLACES)}) (?P<day>{WEEKDAY}) (?:of|in) (?:the|every|each) month\b")
@_reads(rf"每个?月的?(?P<place>{'|'.join(_PLACES)})个{WEEK}(?P<day>[一二三四五六日天])")
def weekday_of_month(match: Match[str]) -> Parts:
    return {"FREQ": "MONTHLY", "BYDAY": f"{_PLACES[match['place'].lower()]}{CODES[weekday_of(match['day'])]}"}


@_reads(r"\b(?:the )?(?:(?P<day>[0-3]?\d)(?:st|nd|rd|th)|(?P<first>first)|last day|end) of (?:every|each) month\b")
@_reads(rf"每个?月的?(?:(?P<day>{NUMBER})[号日]|(?P<first>月?初)|月?[底末]|最后一天)")
def day_of_month(match: Match[str]) -> Parts:
    day = to_number(match["day"]) if match["day"] else 1 if match["first"] else 31
    return {"FREQ": "MONTHLY", "BYMONTHDAY": "-1" if day == 31 else str(day)} if 1 <= day <= 31 else {}


@_reads(
    rf"\b(?:every|each) (?:(?P<count>other|\d\d?|{ENGLISH_NUMBER}) )?"
    r"(?P<unit>day|morning|afternoon|evening|night|week|fortnight|month|year)s?\b"
)
@_reads(r"\b(?P<count>)(?P<unit>dai|night|week|fortnight|month|year|annual)ly\b")
@_reads(rf"(?:每|(?=天天))(?P<count>{NUMBER})?个?(?P<unit>天天?|日|晚|{WEEK}|月|年)")
def interval(match: Match[str]) -> Parts:
    unit, count = match["unit"].lower(), (match["count"] or "1").lower()
    every = (2 if count == "other" else to_number(count)) * (2 if unit == "fortnight" else 1)
    return {"FREQ": _UNITS.get(unit, "DAILY")} | ({"INTERVAL": str(every)} if every > 1 else {})
