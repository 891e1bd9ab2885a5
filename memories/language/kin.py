"""The words for the people and pets around a speaker."""

import re

from memories.language.script import has_chinese

# The first of each is the name that the others are known by.
SYNONYMS = [
    "mother|mum|mom|妈妈|妈|母亲",
    "father|dad|爸爸|爸|父亲",
    "grandmother|grandma",
    "grandfather|grandpa",
    "wife|老婆|妻子",
    "husband|hubby|老公|丈夫",
    *(f"{word * 2}|{word}" for word in "哥姐弟妹"),
]
_OTHERS = (
    "sister|brother|son|daughter|partner|grandson|granddaughter|aunt|uncle|cousin|niece|nephew|friend|girlfriend"
    "|boyfriend|colleague|coworker|boss|manager|supervisor|neighbour|neighbor|flatmate|roommate|dog|cat"
    "|儿子|女儿|爱人|奶奶|爷爷|外婆|外公|婆婆|公公|孙子|孙女|男朋友|女朋友|朋友|同事|同学|室友|老板|导师|邻居|狗狗|狗|猫咪|猫"
)
_WORDS = "|".join([*SYNONYMS, _OTHERS]).split("|")
ENGLISH_KIN = (
    "(?:(?:little|big|older|younger|elder|eldest|youngest|best|new|other) )?"
    f"(?:{'|'.join(word for word in _WORDS if not has_chinese(word))})"
)
CHINESE_KIN = "|".join(filter(has_chinese, _WORDS))
# Its one group is the word itself.
MY_KIN = re.compile(rf"(?:\b(?:my|our) |我们?[的家]?)({ENGLISH_KIN}(?![a-z])|{CHINESE_KIN})", re.IGNORECASE)


def with_synonyms(text: str) -> str:
    """The text, and the other words for each relative in it."""
    named = [names for names in SYNONYMS if re.search(rf"(?<![a-z])(?:{names})s?(?![a-z])", text, re.IGNORECASE)]
    return "\n".join([text, *named])
