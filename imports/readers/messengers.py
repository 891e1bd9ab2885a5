"""A log from WhatsApp, Telegram, WeChat or QQ. A date with a time starts a message, whoever sent it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from django.utils.translation import gettext_noop

from imports.items import Item, LeftOut, Message
from imports.readers import date_order, people
from imports.readers.context import Context
from imports.readers.moments import CLOCK, DATE, STAMP
from imports.readers.people import Turn
from imports.readers.talk import Omitted

NAME = gettext_noop("Messenger log")
_LEAD = r"[\s\u200e\u200f\ufeff]{0,8}"
# A phone leaves the year out of what is copied from it.
_TIME = rf"(?P<time>{STAMP}|{CLOCK},? {DATE}|\d\d?[-/.]\d\d?\.?,? {CLOCK})"
_SENDER = r"(?P<name>[^\s:：][^:：]{0,79}?)"
_THEN_TIME = rf"[,:：]? {{1,4}}[\[(（]?{_TIME}[\])）]?[:：]?\s*$"
_DAY = re.compile(rf"\s*[—–-]{{2,20}}\s*({DATE})\s*[—–-]{{2,20}}\s*")
# Each is matched against a line or, if it names no sender, against a line with the one above it.
INLINE = re.compile(
    rf"{_LEAD}(?P<open>\[)?{_TIME}(?(open)\] ?|(?: [-–] |: | ))"
    rf"(?:\*{{0,2}}{_SENDER}\*{{0,2}} ?[:：]\*{{0,2}}(?!//|(?<=\d:)\d\d))?"
)
NAME_AFTER = re.compile(rf"{_LEAD}{_TIME}\s{{1,4}}(?![-–] )(?P<name>[^:：]{{1,80}}?)[:：]?\s*$")
NAME_BEFORE = re.compile(rf"{_LEAD}{_SENDER}{_THEN_TIME}")
NAME_ABOVE = re.compile(rf"{_LEAD}{_TIME}\s*$")
UNDER_DAYS = re.compile(rf"{_LEAD}{_SENDER} {{1,4}}(?P<time>{CLOCK})\s*$")
LAYOUTS = (INLINE, NAME_AFTER, NAME_BEFORE, NAME_ABOVE, UNDER_DAYS)
# Once the layout is known, a name may have a colon too.
_ANY_NAME = {
    NAME_AFTER: re.compile(rf"{_LEAD}{_TIME}\s{{1,4}}(?P<name>.{{1,80}}?)[:：]?\s*$"),
    NAME_BEFORE: re.compile(rf"{_LEAD}(?P<name>\S.{{0,79}}?){_THEN_TIME}"),
}
_QQ_FRAME = re.compile(r"={20,}|消息(?:记录（.*|分组[:：].*|对象[:：](?P<chat>.*))")
_QQ_NOTICE = re.compile(r"系统消息|.*\(10{4}(?:00)?\)$")
_ATTACHED = re.compile(
    r"^\u200e?<[^\W\d][^<>=]{2,90}>$|\u200e<[^<>]{3,90}>|\u200e?\b(?:image|video|audio|sticker|GIF|document) omitted$"
    r"|^\u200e?[^\n]{1,99}\.\w{3,4} \((?:file attached|文件附件|附件檔案)\)$|^null$"
    r"|\[(?:图片|圖片|照片|语音|語音|视频|影片|(?:动画|動畫)?表情|文件|位置|Photo|Video|Voice|Sticker)\]"
    r"|^\[ (?:Photo|Video|Album) \]$"
)
_EDITED = re.compile(r"\s?\u200e?<(?:This message was edited|此消息已编辑|這則訊息已編輯|此訊息已編輯)>$")
_DELETED = re.compile(
    r"\u200e?(?:This message was deleted|You deleted this message"
    r"|[这這此][条則]?[消訊]息已[删刪]除|你已?[删刪]除了?[这這此][条則]?[消訊]息)[.。]?"
)


@dataclass
class Log:
    """What a first pass finds."""

    layout: re.Pattern[str]
    names: Counter[str] = field(default_factory=Counter)
    # The punctuation around the times that start messages.
    shapes: set[str] = field(default_factory=set)
    first_line: int = 0
    is_qq: bool = False


def recognises(entry: str, context: Context) -> bool:
    log = _survey(entry)
    above = [line for line in entry.split("\n")[: log.first_line] if line.strip() and not _QQ_FRAME.match(line)]
    starts = log.names.total()
    if not starts or len(above) > 9:
        return False
    if log.is_qq or log.names.keys() & (people.MEMBER | people.ASSISTANT | {context.member_name.casefold()}):
        return starts > 1 or context.chosen
    # A dated list has a colon in a line or two, and other words after each time.
    timed = sum(bool(INLINE.match(line)) for line in entry.split("\n"))
    recurs = sum(count for count in log.names.values() if count > 1) * 2 >= starts
    is_few = starts > 1 and context.chosen and log.layout is not NAME_ABOVE
    if log.layout is NAME_AFTER:
        is_few = is_few and sum(bool(line.strip()) for line in entry.split("\n")) >= starts * 2
    return (recurs or is_few) and (log.layout is not INLINE or starts * 2 > timed or (recurs and starts > 3))


def has_turns(entry: str) -> bool:
    return bool(_survey(entry).names)


def read(entry: str, context: Context) -> Iterator[Item | LeftOut]:
    layout = _survey(entry[:100_000]).layout
    log = _survey(entry, _ANY_NAME.get(layout, layout))
    times = ((turn.line, turn.time) for _chat, turn in _turns(entry, log) if turn.name)
    context = date_order.settled(times, context, is_log=True)
    for chat, turns in groupby(_turns(entry, log), key=lambda each: each[0]):
        yield from people.in_parts((_message(turn, log, context) for _chat, turn in turns), chat or context.title)


def _survey(text: str, layout: re.Pattern[str] | None = None) -> Log:
    if layout is None:
        return max((_survey(text, each) for each in LAYOUTS), key=lambda log: log.names.total())
    log = Log(layout, is_qq=bool(re.search(r"(?m)^消息对象[:：]", text[:2000])))
    for number, found, name, _time, _rest in _starts(text, layout):
        if found and name:
            log.names[name.casefold()] += 1
            log.shapes.add(_shape(found))
            log.first_line = log.first_line or number
    return log


def _starts(text: str, layout: re.Pattern[str]) -> Iterator[tuple[int, re.Match[str] | None, str, str, str]]:
    """For each line: its number, what matches, the sender and the time if it starts a message, and its words."""
    above = day = ""
    for number, line in people.lines_of(text):
        if layout is UNDER_DAYS and (heading := _DAY.fullmatch(line)):
            day = heading[1]
        elif (found := layout.match(line)) and (day or layout is not UNDER_DAYS):
            name = people.plain_name(above if layout is NAME_ABOVE else found["name"] or "")
            # 'Mei changed the subject to "Re: Saturday"' has a colon too.
            is_name = len(name) <= 80 and name.count('"') % 2 == 0 and name.count("“") == name.count("”")
            yield number, found, name if is_name else "", f"{day} {found['time']}".strip(), line[found.end() :]
        else:
            yield number, None, "", "", line
        above = line


def _shape(found: re.Match[str]) -> str:
    return re.sub(r"[^\[\]/,–-]", "", found.string[: found.end("time") + 2])


def _turns(text: str, log: Log) -> Iterator[tuple[str, Turn]]:
    """Each with the name of its chat, where a file has several. A line above the first comes without a time."""
    chat, turn = "", None
    for number, found, name, time, words in _starts(text, log.layout):
        if log.is_qq and (frame := _QQ_FRAME.fullmatch(words.strip())):
            if turn:
                yield chat, turn
            chat, turn = frame["chat"] or chat, None
        elif found and (name or _shape(found) in log.shapes) and not _is_words(name, turn, log):
            if turn and log.layout is NAME_ABOVE and name:
                del turn.text[-1:]
            if turn:
                yield chat, turn
            turn = Turn(number, name, time, [words.strip()] if log.layout is INLINE else [])
        elif turn:
            turn.text.append((found.string if found else words).rstrip())
        elif words.strip() and not (log.layout is NAME_ABOVE and number == log.first_line - 1):
            yield chat, Turn(number, "", "", [words])
    if turn:
        yield chat, turn


def _is_words(name: str, turn: Turn | None, log: Log) -> bool:
    """A line such as "See you at 19:30" looks like a sender and a time, but stands where a message must."""
    if log.layout in (INLINE, NAME_ABOVE) or log.is_qq or not turn or log.names[name.casefold()] > 1:
        return False
    return not any(line.strip() for line in turn.text)


def _message(turn: Turn, log: Log, context: Context) -> Message | Omitted:
    if not turn.name or _QQ_NOTICE.match(turn.name):
        return Omitted.NOTICE if turn.time else Omitted.OUTSIDE
    written = "\n".join(turn.text).strip()
    if _DELETED.fullmatch(written):
        return Omitted.DELETED
    turn.text = [_ATTACHED.sub("", _EDITED.sub("", line)) for line in turn.text]
    if written and not "".join(turn.text).strip():
        return Omitted.MEDIA
    # An iPhone puts this mark before whatever WhatsApp itself wrote.
    if turn.text and turn.text[0].startswith("\u200e"):
        return Omitted.NOTICE
    return people.message(turn, log.names, context)
