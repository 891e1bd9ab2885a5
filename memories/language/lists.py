"""Commands that change a named list, and questions about one. They have a fixed form, so no model reads them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from memories.language.script import HAN, Span, has_chinese, sentences
from memories.language.words import content_words, is_small_talk

LONGEST_MESSAGE = 4000
LONGEST_SENTENCE = 1000
LONGEST_ITEM = 200

# The first of each is what the others are known by, so that a household shares one list across its languages.
_SAME_LIST = [
    ["shopping", "grocery", "groceries", "food shopping", "购物", "采购", "买菜"],
    ["to-do", "todo", "to do", "task", "待办", "任务"],
    ["packing", "行李", "打包"],
]
SHOPPING = _SAME_LIST[0][0]
_USUAL = "(?:" + "|".join(name for names in _SAME_LIST for name in names) + ")"
_OPENING = (
    r"\s{0,4}+(?:(?:ok(?:ay)?|oh|and|also|then|hey|hi|btw|please|pls|just|assistant|natmem|[@＠]\w+"
    r"|(?:can|could|will|would) (?:you|u))[,:!\s]++){0,5}"
)
_QING = r"\s{0,4}+(?:(?:[@＠]?助手|[@＠]\w+\s|对了|另外|还有|请你?|麻烦你?|帮我|帮忙|给我|再|顺便)[，,：:\s]*+){0,4}"
_END = r"(?:[, ]{1,3}(?:please|pls|too|as well|thanks|thx|for me|now)){0,3}[\s.!?]{0,9}$"
_STOP = r"[\s.!]{0,9}$"
_BA = r"(?:一下)?[吧啊哦啦]?(?:[，,]?谢谢)?[\s。！!]{0,9}$"
_NAME = r"(?P<name>(?:(?!(?:the|my|our|to|on|of|off|from)\s(?!do\b))[\w'’-]+ ){0,3}?)"
_LIST = rf"(?:(?:the|our|(?P<my>my)) )?{_NAME}list"
_QINGDAN = (
    rf"(?:(?P<my>我的)|我们的?|咱们?的?|家里的)?(?P<name>[{HAN}A-Za-z]{{0,8}}?)(?:清单|列表|(?<=购物)单)[里上中]?面?"
)
_WHAT = r"(?P<items>.+?)"
_OFF = "(?:划掉|划了|划去|勾掉|勾上|去掉|删掉|删了|删除|拿掉|移除)了?"
_PUT = "(?:加|添加|加入|放|记|写|列)"

Verb = Literal["add", "tick", "clear"]
_FORMS: list[tuple[Verb, str]] = [
    ("clear", rf"{_OPENING}(?:clear|empty) {_LIST}{_END}"),
    ("clear", rf"{_OPENING}(?:i |we )?(?:got|bought|did) (?:everything|it all) (?:on|from|off) {_LIST}{_END}"),
    ("clear", rf"{_QING}(?:清空{_QINGDAN}){_BA}"),
    ("clear", rf"{_QING}把?{_QINGDAN}(?:的?东西|的)?(?:清空了?|都买[好完齐]?了){_BA}"),
    ("add", rf"{_OPENING}(?:add|put|stick|pop) (?:to|on) {_LIST}[:,]?\s++{_WHAT}{_END}"),
    ("add", rf"{_OPENING}(?:add|put|stick|pop|(?:i |we )?need) {_WHAT} (?:to|on|onto|in) {_LIST}{_END}"),
    (
        "add",
        rf"{_OPENING}(?:(?:start|new) (?:an? )?(?:new )?|for |(?=(?:the |my |our )?{_USUAL}))"
        rf"{_LIST}:\s*+{_WHAT}{_END}",
    ),
    (
        "add",
        rf"{_QING}(?:家里的?)?[把将]?{_WHAT}(?:快?(?:没有?|用完)了[，,\s]*(?:帮我|把它们?)?)?也?{_PUT}[到进入在]{_QINGDAN}{_BA}",
    ),
    ("add", rf"{_QING}[在往给]?{_QINGDAN}再?{_PUT}(?:上|一下|个)?[:：]?\s*+{_WHAT}{_BA}"),
    ("add", rf"{_QING}(?={_USUAL}){_QINGDAN}[:：]\s*+{_WHAT}{_BA}"),
    ("add", rf"{_QING}添?加{_WHAT}[到进]{_QINGDAN}{_BA}"),
    (
        "tick",
        rf"{_OPENING}(?:take|cross|tick|check|scratch|remove|delete)(?: off)? {_WHAT} (?:off|from) {_LIST}{_END}",
    ),
    ("tick", rf"{_OPENING}(?:cross|tick|check|scratch) (?:off|out) {_WHAT}{_END}"),
    ("tick", rf"{_OPENING}(?:cross|tick|check|scratch) {_WHAT} (?:off|out){_END}"),
    (
        "tick",
        rf"{_OPENING}(?:(?:i|we)(?:['’]?ve| have)? )?(?:just |already )?"
        rf"(?:got|bought|picked up|packed) {_WHAT}{_STOP}",
    ),
    ("tick", rf"{_OPENING}{_WHAT}(?:['’]s| is| are)? (?:done|bought|sorted|packed){_STOP}"),
    ("tick", rf"{_QING}把?{_WHAT}从{_QINGDAN}{_OFF}{_BA}"),
    ("tick", rf"{_QING}从{_QINGDAN}{_OFF}{_WHAT}{_BA}"),
    ("tick", rf"{_QING}把?{_QINGDAN}的{_WHAT}{_OFF}{_BA}"),
    ("tick", rf"{_QING}(?:把{_WHAT}[都也给]?{_OFF}){_BA}"),
    ("tick", rf"{_QING}(?:划掉|勾掉|我?(?:已经|刚刚?)?买[好到]?了){_WHAT}了?{_BA}"),
    ("tick", rf"{_QING}{_WHAT}我?(?:已经|都|也|刚){0, 4}(?:买(?:好|到|完|过|回来)?了|划掉|不用买了){_BA}"),
]
_COMPILED = [(verb, re.compile(form, re.IGNORECASE | re.DOTALL)) for verb, form in _FORMS]
_OUT_OF = re.compile(
    r"(?i)(?:(?:we|i)(?:['’]?re|['’]?m|['’]?ve)? )?(?:run |ran |are |nearly |almost ){0,3}"
    r"(?:out of|low on|need(?: more)?) "
    r"(?P<items>[^.,!?]{1,80})[.,!\s]{0,4}$|(?:家里)?(?P<gone>[^，。]{1,30}?)(?:没有?了|用完了|快没了)[，。\s]{0,4}$"
)
_LIST_WORD = re.compile(r"(?i)(?:^| )list$|清单$|列表$")
_MAY_BE_ONE = re.compile(
    r"(?i)\b(?:list|off|out|got|bought|picked|packed|done|sorted)\b|清单|列表|购物单|[买划勾]|去掉|删|拿掉|移除"
)
_IS_NOT_SO = re.compile(r"(?i)[?？]|[吗没不别]$|\b(?:no|not|never|if)\b|n['’]t\b")
_PRONOUN = re.compile(r"(?i)it|that|this|them|those|these|some|more|它们?|这个|那个")
_BETWEEN = re.compile(
    r"(?:[,，、;；\n] {0,4}(?:and |[-*•] )?| and (?!chips\b|tonic\b|vinegar\b)"
    r"| & | \+ |(?<=.)(?:和|跟|还有|以及)(?=.))"
)
_CLAUSE = re.compile(
    r",\s*(?:(?:and|but|so) )?|，| (?:and|but|so) (?=(?:add|put|take|cross|tick|can|got|what|when|how|remind)\b)"
)
_FILLER = re.compile(r"(?i)^(?:[-*•] |(?:the|some|an?|more) )*")
_WHERE_OR_WHEN = re.compile(r"(?i) (?:from|at|on the way|today|already|earlier|yesterday|this \w+|too|btw)\b.*")
_ASKS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_OPENING}(?:(?:what(?:['’]?s| is| was| have (?:i|we) got| do (?:i|we) (?:have|need))?|anything"
        rf"|(?:is|are) .+?|how many \w+ are)(?: else| still| left)* (?:on|in|from)"
        rf"|(?:show|read|give|send|tell)(?: me| out)?|what['’]?s|check) "
        rf"{_LIST}(?: now| today| again| so far)?{_END}",
        rf"{_OPENING}{_LIST}{_END}",
        rf"{_QING}(?:看看|看一?下|念一?下|读一?下)?{_QINGDAN}(?:现在|还|都|有|剩下?|是|些|什么|啥|哪些|东西|没买|要买|的|[呢吗])*[？?。\s]*$",
    )
]
_TO_BUY = re.compile(
    rf"{_OPENING}what (?:else )?do (?:i|we) (?:still )?(?:need|have) (?:to (?:buy|get)|from the \w+){_END}"
    r"|(?:我们?|家里)?还?(?:需?要|得)买(?:些?什么|啥|点啥)(?:东西)?呢?[？?]?$",
    re.IGNORECASE,
)
# These are a programmer's, or are not natmem's to keep.
_OF_ANOTHER_SORT = re.compile(
    r"(?i)\b(?:a|an|this|that|your|python|linked|sorted|empty|same|new|bullet\w*|numbered|above|drop\W?down|mailing"
    r"|waiting|wait|black|white|allow|block|price)\b|这|那|一[个份张]|写|列|做|生成|整理"
)


@dataclass(frozen=True)
class Command:
    verb: Verb
    # As it was typed, without the word "list". Empty where the speaker did not say which.
    name: str
    is_own: bool
    items: tuple[Span, ...]
    span: Span


def key(name: str) -> str:
    name = _LIST_WORD.sub("", " ".join(name.casefold().replace("’", "'").split()))
    return next((names[0] for names in _SAME_LIST if name in names), name)


def title(name: str) -> str:
    name = _LIST_WORD.sub("", name) or name
    return f"{name}清单" if has_chinese(name) else f"{name} list"


def sentence(item: str, list_title: str) -> str:
    return f"{list_title}：{item}" if has_chinese(list_title) else f"{list_title[0].upper()}{list_title[1:]}: {item}"


def commands(text: str) -> list[Command]:
    """A whole message, a sentence or a clause may be one."""
    if len(text) > LONGEST_MESSAGE or "`" in text or not _MAY_BE_ONE.search(text):
        return []
    if "\n" in text.strip() and (whole := _command(text, (0, len(text)))) and whole.verb == "add":
        return [whole]
    return [command for span in sentences(text) for command in _in_sentence(text, span)]


def say_it_all(found: Sequence[Command], text: str) -> bool:
    """Whether the message holds nothing besides."""
    edges = [0, *(edge for command in found for edge in command.span), len(text)]
    return is_small_talk(" ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)))


def is_usual(name: str) -> bool:
    return key(name) in (names[0] for names in _SAME_LIST)


def asked_for(text: str) -> str | None:
    """The name of the list that a question wants. It is empty for "the list"."""
    if len(text) > LONGEST_ITEM:
        return None
    match = next(filter(None, (form.match(text) for form in _ASKS)), None)
    return match["name"].strip() if match else SHOPPING if _TO_BUY.match(text) else None


def items_in(text: str) -> list[str]:
    return [text[start:end] for start, end in _items(text, (0, len(text)))]


def likeness(said: str, item: str) -> int:
    """2 where the words name the item, 1 where they name part of it ("milk", of "2 pints of milk"), and else 0."""
    wanted, held = content_words(_WHERE_OR_WHEN.sub("", said)), content_words(item)
    if said.casefold() == item.casefold() or (wanted and wanted == held):
        return 2
    return int(bool(wanted) and (wanted <= held or (has_chinese(said) and len(said) > 1 and said in item)))


def _in_sentence(text: str, span: Span) -> Iterator[Command]:
    """Commas part items as well as clauses, so the longest stretch that is a command wins."""
    if not _MAY_BE_ONE.search(text, *span) or span[1] - span[0] > LONGEST_SENTENCE:
        return
    marks = list(_CLAUSE.finditer(text, *span))
    # The middle of a long run of commas is items, and starts no command.
    marks = marks if len(marks) <= 8 else marks[:4] + marks[-4:]
    starts, ends = [span[0], *(mark.end() for mark in marks)], [*(mark.start() for mark in marks), span[1]]
    first = 0
    while first < len(starts):
        tries = ((last, _command(text, (starts[first], ends[last]))) for last in range(len(ends) - 1, first - 1, -1))
        for last, command in tries:
            inner = range(first + 1, last + 1)
            if command and not any(_command(text, (starts[each], ends[last]), opens=True) for each in inner):
                yield command
                first = last
                break
        first += 1


def _command(text: str, span: Span, *, opens: bool = False) -> Command | None:
    """With `opens`, only one that begins with its verb, and so cannot be the tail of another."""
    for verb, form in _COMPILED:
        if not (match := form.match(text, *span)):
            continue
        found = match.groupdict()
        name = (found.get("name") or "").strip()
        if opens and not re.match(
            rf"(?i){_OPENING}(?:add|put|stick|pop|take|cross|tick|got)\b|{_QING}[把加]", match[0]
        ):
            continue
        if _OF_ANOTHER_SORT.search(name) or _IS_NOT_SO.search(found.get("items", "") if verb == "tick" else ""):
            return None
        items = tuple(_items(text, match.span("items"))) if "items" in found else ()
        if verb == "add" and re.match("[别不]|(?:先|暂时)[别不]", found["items"]):
            return None
        if len(items) == 1 and _PRONOUN.fullmatch(text[slice(*items[0])]):
            before = _OUT_OF.search(text, max(0, span[0] - LONGEST_ITEM), span[0])
            items = tuple(_items(text, before.span(before.lastgroup or 0))) if before else ()
        if verb == "clear" or (items and all(end - start <= LONGEST_ITEM for start, end in items)):
            return Command(
                verb, name, bool(found.get("my")), items, (min([span[0], *(each[0] for each in items)]), span[1])
            )
    return None


def _items(text: str, span: Span) -> Iterator[Span]:
    start, words = span[0], text[span[0] : span[1]]
    marks = [mark.span() for mark in _BETWEEN.finditer(words)]
    for first, last in zip([0, *(mark[1] for mark in marks)], [*(mark[0] for mark in marks), len(words)], strict=True):
        piece = words[first:last].rstrip(" \r\n.。")
        item = _FILLER.sub("", piece.lstrip())
        if item:
            yield start + first + len(piece) - len(item), start + first + len(piece)
