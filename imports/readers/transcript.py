"""A plain transcript: `Name: text`, perhaps with a time before or after the name, as messengers export it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from django.utils.translation import gettext_noop

from imports.items import Item, LeftOut, Message
from imports.readers import talk
from imports.readers.context import Context
from imports.readers.moments import moment, with_date_order

NAME = gettext_noop("Transcript")
MEMBER = {"user", "human", "me", "you", "我", "用户"}
ASSISTANT = {"assistant", "ai", "bot", "chatgpt", "gpt", "claude", "gemini", "qwen", "natmem", "助手", "助理", "机器人"}
UNSEEN = {"system", "tool", "系统"}
# These begin a line inside a message, or above the first.
NOT_NAMES = {"note", "ps", "p.s.", "example", "tip", "title", "date", "subject", "participants", "注意", "标题", "日期"}

_CLOCK = r"(?:[上下]午 ?)?\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\s?[AaPp]\.?[Mm]\.?)?(?:Z| ?[+-]\d\d:?\d\d)?"
_DATE = r"\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}日?"
_TURN = re.compile(
    rf"[\s\u200e\ufeff]{{0,8}}"
    rf"(?:\[(?P<bracketed>[^\]]{{4,40}})\] ?|(?P<before>{_DATE}(?:,?[ T]{_CLOCK})?|{_CLOCK})(?: - | ))?"
    r"\*{0,2}(?P<name>[^\W\d_][\w.'’-]{0,29}(?: [\w.'’-]{1,20}){0,2})\*{0,2}"
    r"(?: ?[(\[（](?P<after>[^)\]）]{4,40})[)\]）])? ?"
    r"(?::\*{0,2}(?:\s+|$|(?=[^\x00-\x7f]))|：\*{0,2}|(?<![\x00-\x7f]):)"
)


@dataclass
class Turn:
    line: int
    name: str
    time: str
    text: list[str]


def recognises(entry: str, context: Context) -> bool:
    """`Allergy: nuts` also has a name and a colon. In talk, speakers come back, or are known by their role."""
    turns = _turns(entry)
    if not turns or sum(bool(line.strip()) for line in entry.split("\n")[: turns[0].line]) > 8:
        return False
    names = Counter(turn.name.casefold() for turn in turns)
    if names.keys() & (MEMBER | ASSISTANT | {context.member_name.casefold()}):
        return len(turns) > 1 or context.chosen
    recurring = sum(count for count in names.values() if count > 1)
    return len(names) > 1 and (recurring * 2 >= len(turns) or len(names) == 2) and (context.chosen or recurring > 2)


def read(entry: str, context: Context) -> Iterator[Item | LeftOut]:
    turns = _turns(entry)
    context = with_date_order(((turn.line, turn.time) for turn in turns), context)
    yield talk.conversation((_message(turn, context) for turn in turns), context.title)


def _turns(text: str) -> list[Turn]:
    lines = text.rstrip("\x1a").split("\n")
    matches = {number: found for number, line in enumerate(lines) if (found := _TURN.match(line))}
    speakers = _speakers(list(matches.values()))
    is_timed = sum(bool(_time(found)) for found in matches.values()) * 2 > len(matches)
    turns: list[Turn] = []
    in_code = False
    for number, line in enumerate(lines):
        found = None if in_code else matches.get(number)
        if found and (_time(found) if is_timed else found["name"].casefold() in speakers):
            line = line[found.end() :].rstrip()
            turns.append(Turn(number + 1, found["name"], _time(found), [line]))
        elif turns:
            turns[-1].text.append(line.rstrip())
        if line.strip().startswith("```") and line.count("```") == 1:
            in_code = not in_code and any("```" in later for later in lines[number + 1 : number + 500])
    return turns


def _speakers(matches: list[re.Match[str]]) -> set[str]:
    names = Counter(found["name"].casefold() for found in matches)
    if not names.keys() & ASSISTANT:
        return names.keys() - NOT_NAMES
    # An assistant's replies are full of lines such as "Step 1: …", but whoever it talks to speaks just before it.
    order = [found["name"].casefold() for found in matches if found["name"].casefold() not in NOT_NAMES]
    roles = names.keys() & (MEMBER | ASSISTANT | UNSEEN)
    answered = {name for name, after in pairwise(order) if after in ASSISTANT}
    return roles if roles & MEMBER else roles | answered | set(order[:1])


def _time(found: re.Match[str]) -> str:
    written = found["bracketed"] or found["before"] or found["after"] or ""
    return written if re.search(r"\d[-/.:年]\d|\d{4}", written) else ""


def _message(turn: Turn, context: Context) -> Message | None:
    name = turn.name.casefold()
    role = "assistant" if name in ASSISTANT else "system" if name in UNSEEN else "user"
    is_other = role == "user" and name not in MEMBER and name != context.member_name.casefold()
    return talk.message(role, "\n".join(turn.text), moment(turn.time, context), speaker=turn.name if is_other else "")
