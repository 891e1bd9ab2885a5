"""Gives a fact its schedule: from its own words, from the fact that it replaces, or from a correction."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from memories.language.cues import is_one_off
from memories.language.dates import is_planned
from memories.language.dates.days import Today
from memories.language.numerals import ENGLISH_NUMBER, to_number
from memories.language.schedules.days import NUMBER, WEEK, rules_for
from memories.language.schedules.mentions import SPELT_OUT, Mention, mention_in, periods_in
from memories.language.schedules.recurrences import CODES
from memories.language.schedules.schedule import DAY, Schedule

# More of a long fact is a text that holds dates, and no appointment.
LONGEST = 600
WEEK_LONG = timedelta(weeks=1)

_YEARLY = re.compile(
    r"(?i)\b(?:birthday|bday|anniversary|date of birth)(?::| is| falls|$)|\bborn on\b"
    r"|(?:生日|纪念日)(?:[是在：]|$)|出生于"
)
_CALLED_OFF = re.compile(
    r"(?i)\b(?:cancell?ed|called off|postponed|scrapped|skipping|no longer|(?:is|are|'s) off(?=\W*$|[,;]| because)"
    r"|(?:not|\w+n['’]t) (?:be )?(?:going|go|happening|on|doing|coming|attending|attend|running|have|having)"
    r"|(?:has|have|is|['’]s) no)\b|^no |取消|不再|黄了|停[课一]|暂停|没有?课|不[去来上开演办用]"
)
_SET_ANEW = re.compile(
    r"(?i)\b(?:mov|rebook|reschedul|push|postpon|chang)\w+ (?:\w+ )?(?:to|for|until)\b|\binstead\b"
    r"|[改挪推延调][迟期]?[到至在]"
)
_FOR_GOOD = re.compile(
    r"(?i)\b(?:stopp|quit|gave up|given up|any ?more|no more|from now|for good|start|begin|new\b)"
    r"|不再|退|以后|往后|开始|新"
)
_SHIFT = re.compile(
    rf"(?i)\b(?:(?:back|forward|delayed|postponed) (?:by )?(?=\w+ (?:day|week|hour))|(?=\w+ \w+ (?:later|earlier)))"
    rf"(?P<count>an?|\d\d?|{ENGLISH_NUMBER}) (?P<unit>day|week|hour)s?(?: earlier)?"
    rf"|(?:往[前后][错推挪移延]?|推迟|推后|延后|延期|顺延|提前|[晚早])了?(?P<number>{NUMBER})个?(?P<measure>天|小时|{WEEK})"
)


@dataclass(frozen=True)
class Told:
    """A fact, as far as it bears on when."""

    sentence: str
    # In the speaker's zone.
    said_at: datetime
    category: str = ""
    attribute: str = ""
    value: str = ""
    time_words: str = ""
    quote: str = ""

    def mention(self) -> Mention:
        """The day comes from the first wording that names one, and so does the time of day."""
        sentence = SPELT_OUT.sub("", self.sentence)
        ahead = self.category == "promise" or is_planned(sentence, self.said_at, rules_for(self.said_at))
        # The sentence goes first where it has the same words, since it also says whether 7:30 is at dinner.
        wordings = [self.time_words, sentence][:: -1 if self.time_words.lower() in sentence.lower() else 1]
        said = [mention_in(each, self.said_at, ahead=ahead) for each in (*wordings, self.value, self.quote) if each]
        # A quote may run on into another fact's date.
        said = said[:-1] if self.quote and any(each.days or each.rule for each in said[:-1]) else said
        dated = sorted((each for each in said if each.days or each.rule), key=lambda each: not each.rule)
        return replace(dated[0] if dated else Mention(), clock=next((each.clock for each in said if each.clock), None))


def is_called_off(sentence: str, value: str = "") -> bool:
    """Whether a fact says that something will not take place."""
    is_off = value.lower().startswith(("no longer", "不再")) or _CALLED_OFF.search(sentence)
    return bool(is_off and not _SET_ANEW.search(sentence))


def scheduled(told: Told) -> Schedule | None:
    """An event or a promise has whatever date it names. Another fact needs one that clearly lies ahead, or recurs."""
    if told.category in ("preference", "prohibition") or len(told.sentence) > LONGEST:
        return None
    said, today = told.mention(), told.said_at.date()
    if said.days and said.days[0] == said.days[1] and (_YEARLY.search(told.attribute) or _YEARLY.search(told.sentence)):
        return placed(replace(said, rule={"FREQ": "YEARLY"}, clock=None), told.said_at)
    if told.category == "promise" and said.days and not said.rule:
        said = replace(said, days=(said.days[1], said.days[1]))
    if told.category not in ("event", "promise"):
        is_routine = said.rule.get("FREQ") == "DAILY" or said.rule.get("BYDAY", "").count(",") > 2
        is_ahead = said.days and said.days[0] + DAY * bool(said.clock) > today and not said.is_vague
        is_any_week = said.is_a_weekday and told.category and not said.clock
        if (is_routine and (told.category or not said.clock)) or not (said.rule or (is_ahead and not is_any_week)):
            return None
    return placed(said, told.said_at)


def is_exception(told: Told, series: Schedule) -> bool:
    """Whether the fact is about one occasion of a series, or a few weeks of it, and leaves the others as they are."""
    if not series.recurrence or "YEARLY" in series.rule or _FOR_GOOD.search(told.sentence):
        return False
    said = told.mention()
    if said.rule:
        return bool(said.is_start and said.until and not series.until)
    says_so = is_one_off(told.sentence) or is_called_off(told.sentence, told.value)
    is_a_day_of_its_own = told.category in ("event", "promise") and not said.is_a_weekday
    return bool(said.days and not said.is_start and (says_so or is_a_day_of_its_own))


def moved(told: Told, earlier: Schedule) -> Schedule | None:
    """What the new words leave unsaid stays as it was: the month of "the 8th", the time, and that it is weekly."""
    if is_called_off(told.sentence, told.value) or len(told.sentence) > LONGEST:
        return scheduled(told)
    said, now = told.mention(), told.said_at
    is_once = is_exception(told, earlier)
    week = datetime.combine(said.days[0], now.time(), now.tzinfo) if is_once and said.days and said.is_vague else now
    coming = next(earlier.onwards(max(now, week)), earlier) if earlier.recurrence else earlier
    if not (said.days or said.rule) and (shift := _shift(f"{told.time_words} {told.sentence}")):
        coming = replace(coming, starts_at=coming.start + shift, ends_at=coming.end + shift)
    elif not (said.days or said.rule or said.clock):
        return None
    if earlier.recurrence and not (is_once or said.rule):
        rule = dict(part.split("=") for part in earlier.rule.split(";"))
        said = replace(said, rule={name: rule[name] for name in rule if not (said.days and name.startswith("BY"))})
    if not said.rule:
        said = replace(said, days=_days_near(said, coming, now.date()))
    elif not said.days and "FREQ" in said.rule and not any(name.startswith("BY") for name in said.rule):
        said = replace(said, days=coming.days)
    return placed(_with_clock_of(said, coming), now if said.clock else now.astimezone(_zone(coming, now)))


def corrected(current: Schedule, old: str, new: str, now: datetime) -> Schedule | None:
    """Only what the correction changes is read anew, since "tomorrow" in it still means the day that it did."""
    before, after = (mention_in(SPELT_OUT.sub("", text)[:LONGEST], now) for text in (old, new))
    spelt = [each for each in SPELT_OUT.finditer(new) if each[0] not in old and len(each[1]) == len("2030-05-17")]
    if spelt and (periods := periods_in(spelt[0][0], now)):
        after = replace(after, days=(periods[0].start.date(), periods[-1].end.date() - DAY), named=spelt[0][0])
    if (before.days, before.rule, before.until, before.clock) == (after.days, after.rule, after.until, after.clock):
        return current
    if not after.spans:
        return None
    if after.clock == before.clock:
        after, now = _with_clock_of(replace(after, clock=None), current), now.astimezone(_zone(current, now))
    if (before.days, before.rule, before.until) == (after.days, after.rule, after.until):
        rule = f"RRULE:{current.rule}" if current.recurrence else ""
        kept = Schedule.of(*current.days, after.clock, now.tzinfo, rule)
        left_out = [datetime.combine(each, kept.start.timetz()) for each in current.left_out]
        return kept.without(left_out) if left_out else kept
    return placed(after, now)


def without_stale_dates(old: str, new: str, now: datetime) -> str:
    """Whoever changes "7 Jan (2027-01-07)" to "8 Jan" leaves the brackets as they were."""

    def date_before(text: str, end: int) -> str:
        return next((text[slice(*each.span)] for each in periods_in(text[:end], now) if each.span[1] == end), "")

    known = {(each[0], date_before(old, each.start())) for each in SPELT_OUT.finditer(old)}

    def kept(note: re.Match[str]) -> str:
        return note[0] if note[0] not in old or (note[0], date_before(new, note.start())) in known else ""

    return SPELT_OUT.sub(kept, new)


def _zone(schedule: Schedule, now: datetime) -> ZoneInfo:
    return ZoneInfo(schedule.zone or str(now.tzinfo))


def _with_clock_of(said: Mention, earlier: Schedule) -> Mention:
    return said if said.clock or (said.is_vague and not said.rule) else replace(said, clock=earlier.clock)


def _shift(words: str) -> timedelta | None:
    if not (match := _SHIFT.search(words)):
        return None
    written, unit = (match["count"] or match["number"]).lower(), (match["unit"] or match["measure"]).lower()
    hours = {"hour": 1, "小时": 1, "day": 24, "天": 24}.get(unit, 168) * (
        1 if written[0] == "a" else to_number(written)
    )
    return timedelta(hours=-hours if re.search("(?i)earlier|forward|[前早]", match[0]) else hours)


def _days_near(said: Mention, earlier: Schedule, today: date) -> tuple[date, date]:
    """A weekday, or a day of the month, is the one nearest to the date that it replaces."""
    first, last = earlier.days
    if not said.days or (said.is_vague and said.clock and said.days[0] <= first <= said.days[1]):
        return first, last
    day = said.days[0]
    if said.days[1] > day:
        return said.days
    if said.is_a_weekday:
        options = [first + DAY * (day.weekday() - first.weekday()) + WEEK_LONG * n for n in (0, 1)]
    elif said.is_a_day_number:
        options = [Today(first, ahead).nearest_day(day.day)[0] for ahead in (True, False)]
        options.sort(key=lambda each: abs(each - first))
    else:
        options = []
    day = next((each for each in options if each >= today), day)
    return day, day + (last - first)


def placed(said: Mention, now: datetime) -> Schedule | None:
    if said.rule:
        return _series(said, now)
    if not said.days or (said.is_vague and said.days[1] - said.days[0] >= WEEK_LONG):
        return None
    is_unsure = said.is_vague and said.days[1] > said.days[0]
    return Schedule.of(*said.days, None if is_unsure else said.clock, now.tzinfo)


def _series(said: Mention, now: datetime) -> Schedule | None:
    rule, day = dict(said.rule), said.days[0] if said.days else now.date()
    if rule["FREQ"] != "DAILY" and not any(name.startswith("BY") for name in rule):
        if not said.days or said.is_vague:
            return None
        if rule["FREQ"] == "WEEKLY":
            rule["BYDAY"] = CODES[day.weekday()]
        elif rule["FREQ"] == "YEARLY":
            rule |= {"BYMONTH": "2", "BYMONTHDAY": "-1"} if (day.month, day.day) == (2, 29) else {}
    elif not said.is_start and "INTERVAL" not in rule:
        day = now.date()
    if said.until:
        rule["UNTIL"] = f"{said.until:%Y%m%d}T235959"
    # iCalendar counts the start as an occurrence, so it must be one.
    every = Schedule.of(day, day, said.clock, now.tzinfo, _line({k: v for k, v in rule.items() if k != "INTERVAL"}))
    first = next((each for each in every.onwards(every.starts_at) if each.starts_at >= every.starts_at), None)
    return first and replace(first, recurrence=_line(rule))


def _line(rule: dict[str, str]) -> str:
    return "RRULE:" + ";".join(f"{name}={rule[name]}" for name in sorted(rule, key=lambda name: name != "FREQ"))
