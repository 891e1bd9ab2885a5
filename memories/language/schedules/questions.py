"""Questions that the agenda answers: some days, and no topic."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from memories.language.schedules.mentions import mention_in, periods_in
from memories.language.schedules.schedule import DAY

LONGEST = 160
SOON = timedelta(days=14)

_IN_FULL = {"nxt": "next", "wk": "week", "wknd": "weekend", "wkend": "weekend", "mth": "month", "appts": "events"}
_ASKS_WHAT_IS_ON = re.compile(
    r"(?i)\b(?:on|any(?:thing)?|plan(?:s|ned)?|happening|schedul\w+|agenda|calendar|diary|free|busy|booked|doing|due|up"
    r"|appointments?|events?|meetings?|commitments?|have|got|look(?:s|ing)?|what['’]?s|need)\b"
    r"|安排|日程|行程|计划|活动|事|空|忙|约|有会|没会|干[嘛啥吗什]|做[啥什]|[啥么]"
)
_SOON = re.compile(
    r"(?i)\b(?:coming up|upcoming|(?:my|our|the) (?:agenda|calendar|diary|schedule|week(?: ahead)?))\b"
    r"|(?:接下来|最近|近期|之后)(?=.{0,80}(?:安排|日程|行程|计划))|我的(?:日程|安排|行程)"
)
_SPAN_OF = re.compile(
    r"(?i)\b(?:(?P<end>weekend)|week) (?:of|(?P<start>commencing|beginning|starting))\b|\bw/c\b"
    r"|(?<=[号日])的?那[一个]{0,2}(?:(?P<末>周末)|周|星期|礼拜)(?![一二三四五六日天])"
)
_ENGLISH_FRAME = frozenset(
    """a about again agenda ahead all am an and any anything anywhere appointment appointments are around at be big
    booked busy calendar can check coming commitment commitments could diary do does doing done due during else event
    events everything evening family for free get give going gonna got happening happens has have hey hi how hows i
    important in is it list like lined look looking looks m me meant meeting meetings morning afternoon much my need
    night of ok okay on or other our over overview plan planned plans please pls quick re remind remember rest run
    rundown s schedule scheduled see should show so something special still stuff summary supposed tell that the then
    there thing things through time to today u up upcoming us ve we week what whats wat wats will with you your
    happen left know ll d day down""".split()  # noqa: SIM905
)
_CHINESE_FRAME = re.compile(
    "安排|日程|行程|计划|活动|事情?儿?|有?空闲?|时间|忙|约|什么|哪些|[啥嘛吗呢呀啊吧么没不的了都还有是要得需干做去哪儿里]|那一?天|那|这"
    "|我们?|咱们?|家里?|俺|帮|给|请|你|看看?|查查?|说说?|列|告诉|一下|[早晚]上?|[上中下]午|上|全天|别|其他|重要|具体|几|些|个|会议?|排|办"
    "|和|跟|到|怎么样?|如何|待办|提醒|来着"
)


@dataclass(frozen=True)
class Asked:
    first: date
    last: date
    # Its other words. They may name a person, or else it is about something.
    rest: list[str]
    # Without this, as in "and Friday?", it asks only what the question before it did.
    says_so: bool


def asked_days(text: str, now: datetime) -> Asked | None:
    """`now` is in the asker's zone. Days that are over are for ranking, which also finds what was done on them."""
    if len(text) > LONGEST:
        return None
    text = re.sub(r"[A-Za-z]+", lambda word: _IN_FULL.get(word[0].lower(), word[0]), text)
    text = re.sub(r"(?i)of the week\b", "this week", text)
    text = re.sub(r"(?i)\b(?:the |this coming )(?=weekend(?! of))", "this ", text)
    widened = _SPAN_OF.search(text)
    text = _SPAN_OF.sub(" ", text) if widened and periods_in(text, now) else text
    periods, today = periods_in(text, now), now.date()
    if periods:
        first, last = min(each.start for each in periods).date(), max(each.end for each in periods).date() - DAY
        if widened and first == last:
            first, last = _around(first, widened)
    elif _SOON.search(text):
        first, last = today, today + SOON
    else:
        return None
    if last < today:
        return None
    rest = text
    for start, end in [*(each.span for each in periods), *mention_in(text, now).spans]:
        rest = rest[:start] + " " * (end - start) + rest[end:]
    says_so = bool(_ASKS_WHAT_IS_ON.search(rest) or _SOON.search(text))
    words = re.findall(r"[a-z0-9]+|[^\W\da-z_]+", _CHINESE_FRAME.sub(" ", _SOON.sub(" ", rest)).lower())
    return Asked(max(first, today), last, [word for word in words if word not in _ENGLISH_FRAME], says_so)


def _around(day: date, named: re.Match[str]) -> tuple[date, date]:
    """To some people the week of a Sunday ends on it, and to others it starts there. They get the days to come."""
    monday = day - day.weekday() * DAY
    if named["end"] or named["末"]:
        return min(day, monday + 5 * DAY), monday + 6 * DAY
    return (day, day + 6 * DAY) if named["start"] or day.weekday() == 6 else (monday, monday + 6 * DAY)
