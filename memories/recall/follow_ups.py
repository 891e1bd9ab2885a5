"""Reads a follow-up such as "and hers?" with the turns before it."""

import re
from collections.abc import Sequence

from memories.index.chunking import size
from memories.language.dates.english import MONTHS, WEEKDAYS
from memories.language.names import names
from memories.language.search_terms import words

LONGEST_FOLLOW_UP = 80
LOOKED_BACK = 300
_GOES_ON = re.compile(r"(?i)^\W*(?:and|what about|how about|same for)\b|^那|^还有|^[^什哪谁怎几多]{1,8}呢\W*$")
_POINTS_BACK = re.compile(
    r"(?i)\b(?:he|she|him|her|hers|his|they|them|theirs?|its|that one)\b|\b(?:it|that|there)\W*$"
    r"|\b(?:is|was|does|did|has|will) it\b|[他她它]|那[个里儿边]"
)
_OF_A_THING = re.compile(r"(?i)\b(?:its?|that(?: one)?)\b|它|[那这]个")
_DATE = re.compile(
    rf"(?i)\b(?:{'|'.join(WEEKDAYS)})s?\b|\b(?:(?:in|of|since|\d\w{{0,3}}) MONTH|MONTH \d)".replace(
        "MONTH", rf"(?:{'|'.join(f'{each[:3]}(?:{each[3:]})?' for each in MONTHS)})\b"
    )
)
_ONLY_ASKS = re.compile(
    r"(?i)\W*(?:(?:since )?when|where|who|why|which one|how (?:much|many|long)"
    r"|什么时候|在?哪[里儿]|谁|为什么|多少钱?)\W*"
)


def in_context(text: str, earlier_turns: Sequence[str]) -> str:
    """The text, with what it leaves unsaid put before it. The turns alternate, and end with the assistant's."""
    if not earlier_turns or size(text) > LONGEST_FOLLOW_UP:
        return text
    goes_on, own_names = bool(_GOES_ON.search(text) or _ONLY_ASKS.fullmatch(text)), set(_names(text))
    points_back = bool(_POINTS_BACK.search(text)) and not own_names
    if not (goes_on or points_back):
        return text
    before = in_context(earlier_turns[-2:][0][-LOOKED_BACK:], earlier_turns[:-2])
    if own_names:
        # "And Tom's?" asks the same about somebody else.
        for name in set(_names(before)):
            before = re.sub(rf"{re.escape(name)}(?:['’]s|的)?", "", before)
        return f"{before} {text}"
    named = list(dict.fromkeys([*_names(before), *_names(earlier_turns[-1][:LOOKED_BACK])]))[:3]
    # "It" is a thing, which often has no name, and is then whatever the last question was about.
    if points_back and named and words(text) and not _OF_A_THING.search(text):
        return f"{' '.join(named)}: {text}"
    return " ".join([before, *(name for name in named if points_back and name not in before), text])


def _names(text: str) -> list[str]:
    """A day or a month has a capital too, and "she" never means it."""
    return list(names(_DATE.sub("then", text)))
