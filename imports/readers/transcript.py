"""A plain transcript: `Name: text`, perhaps with a date or a time before or after the name."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise

from django.utils.translation import gettext_noop

from imports.items import Item, LeftOut
from imports.readers import date_order, people, talk
from imports.readers.context import Context
from imports.readers.moments import CLOCK, DATE, STAMP
from imports.readers.people import ASSISTANT, MEMBER, UNSEEN, Turn

NAME = gettext_noop("Transcript")
# These begin a line inside a message, or above the first.
NOT_NAMES = {"note", "ps", "p.s.", "example", "tip", "title", "date", "subject", "participants", "注意", "标题", "日期"}

_EMOJI = "\u200d\u2190-\u2bff\ufe0f\U0001f000-\U0001faff"
_NAME = (
    rf"(?:~\s?)?(?:[^\W\d_]|[{_EMOJI}])[\w.'’{_EMOJI}-]{{0,29}}(?: [\w.'’{_EMOJI}-]{{1,20}}){{0,2}}"
    r"|\u202a?\+\d[\d ()\u2011-]{6,20}\u202c?"
)
_TURN = re.compile(
    rf"[\s\u200e\ufeff]{{0,8}}"
    rf"(?:\[(?P<bracketed>[^\]]{{4,40}})\] ?|(?P<before>{STAMP}|{DATE}|{CLOCK})(?: - | ))?"
    rf"\*{{0,2}}(?P<name>{_NAME})\*{{0,2}}"
    r"(?: ?[(\[（](?P<after>[^)\]）]{4,40})[)\]）])? ?"
    r"(?::\*{0,2}(?:\s+|$|(?=[^\x00-\x7f]))|：\*{0,2}|(?<![\x00-\x7f]):|:(?=[^\W\d_]))"
)
_SPOKEN = re.compile(r"(?i)\b(?:your?|hi|hello|hey|yes|ok|okay|thanks|bye)\b|[?!？！你吗嗎呢吧啊]")


def recognises(entry: str, context: Context) -> bool:
    """`Allergy: nuts` also has a name and a colon. In talk, an assistant answers, or people speak as people do."""
    turns = list(_turns(entry))
    if not turns or _above(entry, turns[0]) > 8:
        return False
    names = Counter(turn.name.casefold() for turn in turns)
    if names.keys() & ASSISTANT:
        return len(turns) > 1 or context.chosen
    said = [" ".join(turn.text).strip() for turn in turns]
    # "Mei:" above bullets heads a list.
    if sum(words.startswith(("- ", "* ", "• ")) for words in said) * 2 > len(turns):
        return False
    spoken = sum(people.is_first_person(words) or bool(_SPOKEN.search(words)) for words in said)
    recurring = sum(count for count in names.values() if count > 1)
    if names.keys() & (MEMBER | {context.member_name.casefold()}) and (spoken or recurring or len(turns) == 1):
        return len(turns) > 1 or context.chosen
    is_talk = (spoken * 4 >= len(turns) or recurring >= 4 * len(names)) and len(names) > 1
    return is_talk and (recurring * 2 >= len(turns) or len(names) == 2) and (context.chosen or recurring > 2)


def has_turns(entry: str) -> bool:
    return any(_turns(entry))


def read(entry: str, context: Context) -> Iterator[Item | LeftOut]:
    context = date_order.settled(((turn.line, turn.time) for turn in _turns(entry)), context, is_log=True)
    names = {turn.name.casefold() for turn in _turns(entry)}
    above = [talk.Omitted.OUTSIDE] * _above(entry, next(_turns(entry)))
    said = (people.message(turn, names, context) for turn in _turns(entry))
    yield from people.in_parts(chain(above, said), context.title)


def _above(text: str, first: Turn) -> int:
    return sum(bool(line.strip()) for line in text.split("\n", first.line)[: first.line - 1])


def _turns(text: str) -> Iterator[Turn]:
    found_in = (_TURN.match(line) for _number, line in people.lines_of(text))
    labels = [(_name(found).casefold(), bool(_time(found))) for found in found_in if found and not _is_tight(found)]
    speakers = _speakers([name for name, _is_timed in labels])
    is_timed = sum(is_timed for _name, is_timed in labels) * 2 > len(labels)
    fences = [number for number, line in people.lines_of(text) if _is_fence(line)]
    closes, turn, code_ends = dict(pairwise(fences)), None, 0
    for number, line in people.lines_of(text):
        found = None if number <= code_ends else _TURN.match(line)
        if found and (_time(found) if is_timed else _name(found).casefold() in speakers):
            if turn:
                yield turn
            turn = Turn(number, _name(found), _time(found), [line[found.end() :].rstrip()])
        elif turn:
            turn.text.append(line.rstrip())
        if number > code_ends and closes.get(number, number + 500) < number + 500:
            code_ends = closes[number]
    if turn:
        yield turn


def _is_fence(line: str) -> bool:
    if line.count("```") != 1:
        return False
    found = _TURN.match(line)
    return line[found.end() if found else 0 :].strip().startswith("```")


def _is_tight(found: re.Match[str]) -> bool:
    """`mailto:x` names no speaker, but `Mei:Yes` is Mei's if she speaks elsewhere."""
    return (
        found[0].endswith(":")
        and found.string[found.end() - 2 : found.end() + 1].isascii()
        and bool(found.string[found.end() :])
    )


def _speakers(labels: list[str]) -> set[str]:
    order = [name for name in labels if name not in NOT_NAMES]
    names = Counter(order)
    if not names.keys() & ASSISTANT:
        return set(names)
    # An assistant's replies are full of lines such as "Step 1: …", but whoever it talks to speaks just before it.
    roles = names.keys() & (MEMBER | ASSISTANT | UNSEEN)
    answered = {name for name, after in pairwise(order) if after in ASSISTANT}
    if roles & MEMBER:
        return roles | {name for name in answered if names[name] > 1}
    return roles | answered | set(order[:1])


def _name(found: re.Match[str]) -> str:
    return people.plain_name(found["name"])


def _time(found: re.Match[str]) -> str:
    written = found["bracketed"] or found["before"] or found["after"] or ""
    return written if re.search(r"\d[-/.:年]\d|\d{4}", written) else ""
