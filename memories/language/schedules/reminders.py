"""Requests for a reminder: "Remind me tomorrow at 8 to ring the vet", 明早8点提醒我给兽医打电话."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta

from memories.language.schedules.clocks import BLANK
from memories.language.schedules.mentions import Mention, mention_in
from memories.language.schedules.placing import LONGEST, placed
from memories.language.schedules.schedule import DAY, Schedule
from memories.language.script import Span, sentences
from memories.language.voice import borrowed

# People set reminders for six in the morning more often than they make appointments then.
EARLIEST_HOUR = 6
USUAL_HOUR = 9
_HOURS = {r"(?i)afternoon|下午": 14, r"(?i)evening|ni(?:ght|te)|晚": 19, r"(?i)lunch|中午": 12}

_ASKS = re.compile(
    r"(?i)\b(?:remind me|(?:set|add|make|create|give me|need)(?: me| up)? (?:an? )?reminder)\b"
    r"|提醒一?下?我(?!们?[了过的])们?(?:一下)?|(?<=[点半分后])叫我|[设定加][置个]?一?个?提醒"
)
_LEADS_IN = re.compile(
    r"(?i)(?:@\w+|[\W_]|\b(?:assistant|natmem|ok|oh|and|also|hey|hi|btw|please|pls|plz|can|could|will|would|you|u|just"
    r"|i)\b|请|麻烦|你|能不能|能|可以|帮我|记得|别忘了|对了|另外|还有|助手|到时候?)*+"
)
_FILLS = re.compile(
    rf"(?i)(?:[\W_{BLANK}]|\b(?:at|on|in|by|for|the|from|until|starting|around|morning|afternoon|evening|night|lunchtime"
    r"|please|pls|thanks|thx)\b|的?时候|[在从起吧哦啊吗]|开始|左右|早[上晨]?|上午|中午|下午|晚上?|上|谢谢)*+"
)
_TASK = re.compile(r"(?i)(?:^|\s)(?P<link>to|about|that|of)\s+|\s{0,4}[:：](?!\d)\s*")
_WANTS_AN_ANSWER = re.compile(
    r"(?i)^\W*(?:again )?(?:of |about )?(?:what|when|where|who|how|why|which)|什么|哪|几[点号]|多少"
)


@dataclass(frozen=True)
class Request:
    task: str
    # None if it names no time, or one that has passed.
    schedule: Schedule | None
    span: Span
    # The message says nothing else.
    is_alone: bool


def requests_in(text: str, now: datetime) -> list[Request]:
    """`now` is in the speaker's zone."""
    if len(text) > 4 * LONGEST or not _ASKS.search(text):
        return []
    spans, pasted = list(sentences(text)), borrowed(text)
    own = [span for span in spans if not any(start <= span[0] < end for start, end in pasted)]
    found = [(span, read) for span in own if (read := _read(text[slice(*span)], now))]
    is_alone = len(found) == len(spans) and all(is_whole for _, (*_, is_whole) in found)
    return [Request(task, schedule, span, is_alone) for span, (task, schedule, _) in found]


def is_a_time(text: str, now: datetime) -> bool:
    """And nothing else, as an answer to "When?" is."""
    return len(text) < 80 and _is_only_time(text, now)


def at_time(request: Request, text: str, now: datetime) -> Request:
    return replace(request, schedule=_schedule(text, now), is_alone=True)


def _read(sentence: str, now: datetime) -> tuple[str, Schedule | None, bool] | None:
    if len(sentence) > LONGEST or not (asks := _ASKS.search(sentence)):
        return None
    head, rest = sentence[: asks.start()], sentence[asks.end() :].rstrip(".。!！?？ ")
    earlier, _, head = re.sub(r"[,，]\s*+(?=\S)(?![^,，\n]*+[,，])", BLANK, head).rpartition(BLANK)
    if not (_is_only_time(head, now) or _LEADS_IN.fullmatch(head)) or _WANTS_AN_ANSWER.search(rest):
        return None
    is_english = asks[0].isascii()
    when, task, link = _english_parts(rest, now) if is_english else _chinese_parts(rest, now)
    if _is_only_time(earlier, now):
        head, earlier = f"{earlier} {head}", ""
    if not _mention(when := f"{head} {when}", now).spans:
        when, task = _time_at_the_end(task, now)
    elif not _mention(when, now).clock and (last := _time_at_the_end(task, now))[1] != task:
        # "Tomorrow to ring the vet at 8". With a day of its own, that time is part of the task.
        when, task = (when, task) if _mention(last[0], now).days else (f"{when} at {last[0]}", last[1])
    task = re.sub(r"(?i)^\W+|[\W吧哦啊吗]{0,20}(?:\b(?:please|pls|thanks)|谢谢|好吗)?[\s,，.。]{0,20}+$", "", task)
    has_time = bool(_mention(when, now).spans)
    task = task or sentence * has_time
    # Without a time, "remind me about the dentist" asks to be told now.
    if not task or not (has_time or link == "to" or not is_english):
        return None
    return task[0].upper() + task[1:], _schedule(when, now) if has_time else None, bool(_LEADS_IN.fullmatch(earlier))


def _english_parts(rest: str, now: datetime) -> tuple[str, str, str]:
    for link in _TASK.finditer(rest):
        when = rest[: link.start()]
        if (_FILLS.fullmatch(when) or _is_only_time(when, now)) and not re.search(r"(?i)quarter$", when):
            return when, rest[link.end() :], (link["link"] or "to").lower()
    # "After lunch to ring the vet" names a time that code cannot tell.
    if unread := re.match(r"(?i) (?:the|before|after|later|once|as soon)\b.{0,60}? to ", rest):
        return "", rest[unread.end() :], "to"
    return (*_chinese_parts(rest, now)[:2], "")


def _chinese_parts(rest: str, now: datetime) -> tuple[str, str, str]:
    ends = [end for _, end in _mention(rest, now).spans if _is_only_time(rest[:end], now)]
    end = max(ends, default=0)
    if end and (
        filler := re.match("(?i) (?:morning|afternoon|evening|night)|的时候|左右|[早晚]?上|[上中下]午", rest[end:])
    ):
        end += filler.end()
    return rest[:end], rest[end:], ""


def _time_at_the_end(task: str, now: datetime) -> tuple[str, str]:
    """A time in the middle of the task stays there."""
    spans = _mention(task, now).spans
    if (start := next((start for start, _ in spans if _is_only_time(task[start:], now)), None)) is not None:
        return task[start:], re.sub(r"(?i)(?: (?:at|on|in|by|for|the)){1,4} ?$", "", task[:start])
    return "" if any(task.startswith(("'s", "’s"), end) for _, end in spans) else task, task


def _mention(text: str, now: datetime) -> Mention:
    return mention_in(text, now, earliest=EARLIEST_HOUR)


def _is_only_time(text: str, now: datetime) -> bool:
    spans = _mention(text, now).spans
    for start, end in spans:
        text = text[:start] + BLANK * (end - start) + text[end:]
    return bool(spans) and any(_FILLS.fullmatch(each) for each in (text, _LEADS_IN.sub("", text, count=1)))


def _schedule(when: str, now: datetime) -> Schedule | None:
    said, today = _mention(when, now), now.date()
    usual = next((hour for words, hour in _HOURS.items() if re.search(words, when)), USUAL_HOUR)
    hours = [said.clock[0] if said.clock else time(usual)]
    if said.rule:
        return placed(replace(said, clock=(hours[0], None)), now)
    # "At 8", said at noon, is this evening.
    if said.clock and (late := mention_in(when, now, earliest=13).clock):
        hours.append(late[0])
    first = max(said.days[0], today) if said.days and said.days[1] >= today else today
    if said.days and said.days[1] < today:
        return None
    days = [first, first + (7 * DAY if said.is_a_weekday else DAY)][: 1 if said.days and not said.is_a_weekday else 2]
    options = [datetime.combine(day, hour, now.tzinfo) for day in days for hour in hours]
    if not said.clock and first == today:
        options.insert(1, (now + timedelta(hours=1)).replace(second=0, microsecond=0))
    moment = next((each for each in options if each > now), None)
    return Schedule(moment, moment, str(now.tzinfo)) if moment else None
