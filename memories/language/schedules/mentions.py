"""All that some words say about when, before anything is filled in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import TypeVar

from memories.language.dates import Period, find_periods
from memories.language.numerals import ENGLISH_NUMBER, to_number
from memories.language.schedules import runs
from memories.language.schedules.clocks import BLANK, find_clocks, find_wait
from memories.language.schedules.days import HOLIDAYS, NUMBER, WEEK, WEEKDAY, rules_for
from memories.language.schedules.recurrences import CODES, Parts, find_recurrences
from memories.language.schedules.schedule import DAY, Clock
from memories.language.script import Span

# What `dates.with_dates` has put after a date.
SPELT_OUT = re.compile(r" ?[(（](\d{4}(?:-\d\d){0,2})(?: – (\d{4}-\d\d-\d\d))?[)）]")
EARLIEST_HOUR = 8
# Said without a tense, the 27th of December is two days ago, and not in a year less two days.
JUST_PAST = timedelta(days=21)

_T = TypeVar("_T")

_MOVES = re.compile(r"(?i)\b(?:mov|chang|push|reschedul|bump|shift|switch|postpon|brought)\w*|[改挪推调换延]|提前")
_TO = re.compile(r"(?i)\s*(?:[-–—~～]|to|till?|until|through|到|至)\s*(?:the )?")
_AND = re.compile(r"(?i) (?:and|&) (?:on )?|[和跟、]")
_BACK = re.compile(r"(?i)\b(?:returns?|returning|back)(?: on)?(?: the)? $")
_GIVEN_UP = re.compile(
    r"(?i)(?:\b(?:instead of|rather than|not|originally|previously|(?:can['’]?t|cannot) (?:do|make))"
    r"(?: on| at)?(?: the)? |原[定来本][在是的]?|不是)$"
)
_NOW = re.compile(r"(?i)(?<!right )\bnow(?: on)?(?: the)? $")
_IS = re.compile(r"(?i)(?: (?:is|are|was|has|will)|['’]s)\b")
_FROM = re.compile(r"(?i)(?:\b(?:from|starting|beginning|as of|starts|after)(?: on| from)?(?: the)? |从)$")
_UNTIL = re.compile(r"(?i)(?:\b(?:until|till?|through|up to|ending)(?: on)?(?: the)? ?|直到|持续到|上到)$")
_BEFORE = re.compile(r"(?i)\bbefore $")
_LASTS = re.compile(
    rf"(?i)\bfor (?P<count>an?|\d\d?|{ENGLISH_NUMBER}) (?P<unit>day|night|week)s?\b"
    rf"|(?:[玩待住去呆]|为期|出差)(?P<number>{NUMBER})个?(?P<measure>天|晚|{WEEK})"
)
_A_WEEKDAY = re.compile(rf"(?i){WEEKDAY}|{WEEK}[一二三四五六日天]")
_A_DAY_NUMBER = re.compile(rf"(?i)(?:(?:on|by|until) )?the \d+\w\w| ?{NUMBER} ?[号日]")
_FILLED = re.compile(r"\d\D+\d|…")
_A_HOLIDAY = re.compile(f"(?i){'|'.join(HOLIDAYS)}")


@dataclass(frozen=True)
class Mention:
    # The first and the last.
    days: tuple[date, date] | None = None
    # The words for them. An ellipsis stands for the rest of a range.
    named: str = ""
    clock: Clock | None = None
    rule: Parts = field(default_factory=dict)
    # The days are those from which it holds: "from next week".
    is_start: bool = False
    until: date | None = None
    # Where all this was said.
    spans: Sequence[Span] = ()

    @property
    def is_a_weekday(self) -> bool:
        """A bare "Thursday", which may be any."""
        return bool(_A_WEEKDAY.fullmatch(self.named.removesuffix("…")))

    @property
    def is_a_day_number(self) -> bool:
        return bool(_A_DAY_NUMBER.fullmatch(self.named))

    @property
    def is_vague(self) -> bool:
        """A week or a month in which something falls, and not days that it fills."""
        return bool(self.days and self.days[1] - self.days[0] > 2 * DAY and not _FILLED.search(self.named))


def mention_in(text: str, now: datetime, *, ahead: bool = True, earliest: int = EARLIEST_HOUR) -> Mention:
    """`now` is in the speaker's zone."""
    rest = _blanked(text, [each.span() for each in SPELT_OUT.finditer(text)], " ")
    if wait := find_wait(rest):
        moment = datetime.fromtimestamp(int(now.timestamp() + wait[0].total_seconds()), now.tzinfo)
        return Mention((moment.date(), moment.date()), text[slice(*wait[1])], (moment.time(), None), spans=[wait[1]])
    rules = list(find_recurrences(rest))
    spans = [span for _, span in rules]
    periods = periods_in(_blanked(rest, spans, " "), now, ahead=ahead)
    spans += [period.span for period in periods]
    clocks = find_clocks(_blanked(rest, spans, BLANK), text, earliest)
    spans += [span for _, span in clocks]
    rule = _merged([parts for parts, _ in _still_meant(rules, text)])
    ends = [each for each in periods if rule and _is_after(_UNTIL, each, text)]
    days, named, is_start = _days([each for each in periods if each not in ends], text, now)
    clock = next((clock for clock, _ in _still_meant(clocks, text)), None)
    until = _last_day(ends[-1], text) if ends else None
    if len(rules) > 1 and len({each for each, _ in _still_meant(clocks, text)}) > 1:
        # "Mondays at 4 and Fridays at 5": one series has one time, and none is better than a wrong one.
        clock = None
    if not rule and (listed := _listed_days(periods, text)):
        rule = {"FREQ": "WEEKLY", "BYDAY": ",".join(CODES[day.weekday()] for day in listed)}
        days, is_start, until = (listed[0], listed[0]), True, listed[-1]
    if clock and clock[1] and _MOVES.search(text) and re.search(r"(?i)\bfrom \d\S*(?: [ap]m)? to \d", text):
        # "Moved from 3pm to 4pm" is no range.
        clock = clock[1], None
    said = Mention(days, named, clock, rule, is_start, until, sorted(spans))
    return _with_its_run(said, rest, now.date()) if rule and not until else said


def _with_its_run(said: Mention, text: str, today: date) -> Mention:
    first, last = said.days or (today, today)
    if length := runs.length_in(text, said.rule["FREQ"], first):
        return replace(
            said, days=(first, first), is_start=True, until=length[0], spans=sorted([*said.spans, length[1]])
        )
    if first == last:
        return said
    if _FILLED.search(said.named):
        return replace(said, is_start=True, until=last)
    if said.is_start or runs.BEGINS.search(text) or _MOVES.search(text):
        return replace(said, is_start=said.is_start or first > today)
    is_its_run = last - first <= runs.LONGEST and runs.are_one_phrase(text, said.spans)
    return replace(said, is_start=True, until=last) if is_its_run else said


def periods_in(text: str, now: datetime, *, ahead: bool = True) -> list[Period]:
    periods = find_periods(text, now, ahead=ahead, more=rules_for(now))
    behind = {each.span: each for each in find_periods(text, now, ahead=False, more=rules_for(now))} if ahead else {}
    for place, period in enumerate(periods):
        past = behind.get(period.span, period)
        if period.start - past.start > timedelta(days=300) and now - past.end < JUST_PAST:
            periods[place] = past
        elif ahead and period.end <= now and re.fullmatch(rf"(?i)this {WEEKDAY}", text[slice(*period.span)]):
            periods[place] = Period(period.start + 7 * DAY, period.end + 7 * DAY, period.span)
    return periods


def _listed_days(periods: Sequence[Period], text: str) -> list[date]:
    """As in "Tuesday and Thursday", which is kept as a series of one week."""
    are_joined = all(_AND.fullmatch(text[one.span[1] : other.span[0]]) for one, other in pairwise(periods))
    days = sorted({each.start.date() for each in periods if each.end.date() - each.start.date() == DAY})
    return days if are_joined and len(days) == len(periods) > 1 and days[-1] - days[0] < 7 * DAY else []


def _merged(rules: Sequence[Parts]) -> Parts:
    """As in "fortnightly, on Mondays"."""
    rule = {name: value for parts in sorted(rules, key=len) for name, value in parts.items()}
    weekly = [parts["BYDAY"] for parts in rules if parts["FREQ"] == "WEEKLY" and "BYDAY" in parts]
    return rule | ({"BYDAY": ",".join(dict.fromkeys(",".join(weekly).split(",")))} if weekly else {})


def _blanked(text: str, spans: Sequence[Span], blank: str) -> str:
    for start, end in spans:
        text = text[:start] + blank * (end - start) + text[end:]
    return text


def _is_after(cue: re.Pattern[str], period: Period, text: str) -> bool:
    """Some rules take the word before a date into its span."""
    start = period.span[0]
    first_word = re.match(r"[A-Za-z]+ ", text[start : period.span[1]])
    return any(
        cue.search(text[max(0, end - 30) : end]) for end in {start, start + (first_word.end() if first_word else 0)}
    )


def _still_meant(found: list[tuple[_T, Span]], text: str) -> list[tuple[_T, Span]]:
    """Without the old one of a change: "Friday instead of Thursday", "moved from Thursday to Friday"."""
    kept, given_up_at = list[tuple[_T, Span]](), 0
    for each, (start, end) in found:
        ends_its_range = given_up_at > 0 and bool(_TO.fullmatch(text[given_up_at:start]))
        given_up_at = end if ends_its_range or _GIVEN_UP.search(text[max(0, start - 30) : start]) else 0
        kept += [] if given_up_at else [(each, (start, end))]
    if not kept and len(found) > 1 and _MOVES.search(text):
        # The "to" of "moved the one originally on the 15th to the 19th" ends no range.
        return found[-1:]
    if len(kept) > 1 and (move := _MOVES.search(text)):
        to = list(re.finditer(r"(?i)\b(?:to|until|for)\b|[到至为成]", text[move.start() : kept[-1][1][0] + 3]))
        return [each for each in kept if to and each[1][1] > move.start() + to[-1].end()] or kept
    return kept


def _last_day(period: Period, text: str) -> date:
    """ "Before February" ends with January, and "before Friday" is commonly meant to include it."""
    is_before = _is_after(_BEFORE, period, text) or text.startswith(("前", "之前", "以前"), period.span[1])
    is_whole = period.end - period.start >= 7 * DAY and not re.search("(?i)end|[底末]", text[slice(*period.span)])
    return (period.start if is_before and is_whole else period.end).date() - DAY


def _is_the_new_day(period: Period, text: str) -> bool:
    """ "Now the 25th is free" says something else of it."""
    return _is_after(_NOW, period, text) and not _IS.match(text, period.span[1])


def _days(periods: list[Period], text: str, now: datetime) -> tuple[tuple[date, date] | None, str, bool]:
    periods = [period for period, _ in _still_meant([(each, each.span) for each in periods], text)]
    if not periods:
        return None, "", False
    periods = periods[next((at for at, each in enumerate(periods) if _is_the_new_day(each, text)), 0) :]
    for one, other in pairwise(periods):
        is_the_end = any(_is_after(cue, other, text) for cue in (_UNTIL, _BACK)) or text.startswith("回", other.span[1])
        if is_the_end or _TO.fullmatch(SPELT_OUT.sub("", text[one.span[1] : other.span[0]])):
            # The end is the first such day after the start: "Friday to Monday".
            ends = periods_in(text[slice(*other.span)], one.start) if other.end <= one.start else [other]
            if ends and ends[0].end > one.start:
                return (one.start.date(), ends[0].end.date() - DAY), f"{text[slice(*one.span)]}…", False

    def doubt(period: Period) -> tuple[object, ...]:
        words = text[slice(*period.span)]
        is_loose = bool(_A_HOLIDAY.fullmatch(words) or _A_WEEKDAY.fullmatch(words))
        return period.end <= now, period.end - period.start > 6 * DAY, period.start <= now, is_loose

    best = min(periods, key=doubt)
    first, last, named = best.start.date(), _last_day(best, text), text[slice(*best.span)]
    is_start = any(_is_after(_FROM, each, text) or text.startswith(("起", "开始"), each.span[1]) for each in periods)
    if first == last and (lasts := _LASTS.search(text)):
        written, unit = lasts["count"] or lasts["number"], (lasts["unit"] or lasts["measure"]).lower()
        count = 1 if written.lower() in ("a", "an") else to_number(written)
        last += DAY * max(0, count - 1 if unit in ("day", "天") else count if unit in ("night", "晚") else 7 * count)
        named += "…"
    return (min(first, last), last), named, is_start
