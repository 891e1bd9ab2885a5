"""Requests that code answers, with no model: "Remember that ..." and "Forget my ..."."""

import re

LONGEST_FORGET_REQUEST = 400
LONGEST_AFTERTHOUGHT = 4000

# In a group, a message must open by naming the assistant to get an answer.
_NAME = r"(?i:[@＠]?(?:assistant|natmem|project partner|助手|项目搭档)|[@＠]\w{1,40})"
_OPENING = rf"\s*(?:(?:ok(?:ay)?|oh|and|also|hey|hi|hello|btw|by the way|please|pls|{_NAME})[,:!.\s]+){{0,4}}"
_POLITE = r"(?:can|could|will|would) you (?:please )?"
_PLEASE = rf"{_OPENING}(?:{_POLITE}|i(?: want| need|[’']d like| would like) you to )?"
_CALLING = rf"(?:{_NAME}[，,：:\s]+|[@＠](?:助手|项目搭档))?"
_QING = rf"\s*{_CALLING}(?:(?:对了|另外|还有|你好)[，,！!])?(?:请你?|麻烦你?|你要?)?(?:帮我|给我)?"
_KEEP = r"(?:remember|don[’']?t forget|do not forget|keep in mind|make a note)"
_JIZHU = r"(?:记住|記住|记一下|記一下|记下来?|别忘了|別忘了)"

_REMEMBER = [
    re.compile(rf"(?is){_PLEASE}{_KEEP}(?: that\s+|(?: this)?\s*[:,]\s*)(.+)"),
    re.compile(rf"(?is){_PLEASE}{_KEEP} ((?:i|my|we|our|to)\b.+)"),
    # In lower case after "the", since "Remember the Titans is a good film" asks nothing.
    re.compile(rf"(?s)(?i:{_PLEASE}{_KEEP}) ((?:the (?!time\b)[a-z]+|[A-Z]\w+[’']s)(?: [\w-]+){{0,4}} (?:is|are) .+)"),
    re.compile(rf"(?s){_QING}{_JIZHU}(?![了吗嗎没沒的]|单词|單詞)(?:这个|一下)?[\s:：,，]*(.+)"),
]
_AFTERTHOUGHTS = [
    re.compile(r"(?is)\s*+([^?]+[.!])\s++(?:please )?remember (?:that|this)(?:,? please)?[.!]*+\s*+$"),
    re.compile(r"(?s)\s*+([^?？]+)[，,。](?:请你?|你要?)?(?:帮我)?(?:记住|記住|记一下)[啊哦呀]?[。！!]*\s*$"),
]
_STATES = re.compile(r"(?i)\b(?:i|we|is|are|am|was|were|has|have|likes?|needs?|lives?|works?|to)\b|[’'](?:m|re)\b")

# One short clause, since "Forget the budget, just plan the trip" asks for something else.
_CLAUSE = r"([^,;，；。\n]+?)"
_END = r"(?:,? please|吧)?[.!?。！\s]{0,40}$"
_TOLD = r"(?:what|everything|all|anything)(?: that)?(?: i said| i told you| you know| you remember)? about "
_FORGET = [
    re.compile(rf"(?i){_PLEASE}forget (?:{_TOLD}|about |that ){_CLAUSE}{_END}"),
    re.compile(rf"(?i){_PLEASE}forget (?=my |our |where |\w+[’']s |the (?!previous|above|last|rest)){_CLAUSE}{_END}"),
    re.compile(rf"(?i){_PLEASE}(?:delete|erase|remove) {_CLAUSE} from (?:your )?memory{_END}"),
    re.compile(rf"(?i){_PLEASE}(?:delete|erase) {_TOLD}{_CLAUSE}{_END}"),
    re.compile(rf"{_QING}(?:忘掉|(?:忘记|忘記|忘了)(?=我|关于))(?!.*(?:怎么|吗|哪|[?？]|了[。！!]*+$)){_CLAUSE}{_END}"),
    re.compile(rf"{_QING}把{_CLAUSE}给?(?:忘掉|忘了(?=吧)|忘记|从记忆[里中]删[掉除]){_END}"),
    re.compile(rf"{_QING}(?:删除|删掉|清除)(?:关于)?{_CLAUSE}的记忆{_END}"),
]
_NOTHING = re.compile(r"(?i)(?:it|that|this|about it|吧|它|这个|那个)?吧?[\s.!。！]*")


def to_remember(text: str) -> tuple[int, int] | None:
    """Where the words to remember stand in a message, if it asks for that."""
    span = _subject(_REMEMBER + (_AFTERTHOUGHTS if len(text) <= LONGEST_AFTERTHOUGHT else []), text)
    if span and text.rstrip().endswith(("?", "？", "吗")):
        # "Remember that trip to Rome?" reminisces, and "Can you remember my code?" asks for it.
        is_polite = re.match(rf"(?i){_OPENING}{_POLITE}", text)
        return span if is_polite and _STATES.search(text, *span) else None
    return span


def to_forget(text: str) -> str:
    span = _subject(_FORGET, text) if len(text) <= LONGEST_FORGET_REQUEST else None
    return text[span[0] : span[1]] if span else ""


def _subject(patterns: list[re.Pattern[str]], text: str) -> tuple[int, int] | None:
    for pattern in patterns:
        if (match := pattern.match(text)) and not _NOTHING.fullmatch(match[1]):
            return match.start(1), match.start(1) + len(match[1].rstrip(" \n\t?"))
    return None
