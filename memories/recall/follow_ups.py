"""Reads a follow-up such as "and hers?" with the turns before it."""

import re
from collections.abc import Sequence

from memories.index.chunking import size
from memories.language.dates.english import MONTHS, WEEKDAYS
from memories.language.names import names
from memories.language.phrases import ASKED, may_ask
from memories.language.search_terms import words
from memories.language.tokens import tokens
from memories.language.words import content_words, is_small_talk
from memories.recall.router.priors import sounds_like

LONGEST_FOLLOW_UP = 80
LOOKED_BACK, NAMES_TAKEN = 300, 2
POINTING_WEIGHT, FOLLOWS = 0.4, 0.7
# Parts the earlier question from the follow-up. The reranker is tuned to read it so.
THEN = " » "
_POINTS_BACK = re.compile(
    r"(?i)\b(?:he|she|him|her|hers|his|they|them|theirs?|its|that one)\b|\b(?:it|that|there)\W*$"
    r"|\b(?:is|was|does|did|has|will) it\b|[他她它]|那[个里儿边]"
)
_WHAT_ABOUT = re.compile(r"(?i)^\W{0,9}(?:\w{1,4} )?(?:what|how) (?:about|abt)\b")
_SORTS_OF_ANSWER = ("when", "amount", "name", "why")
# "You said on 3 May:", where a reply opens with a quote.
_BEFORE_A_QUOTE = re.compile(r"(?m)^[^“\n]{0,80}[:：] ?“…?")
_DATE = re.compile(
    rf"(?i)\b(?:{'|'.join(WEEKDAYS)})s?\b|\b(?:{'|'.join(each[:3] for each in WEEKDAYS)})(?=,? \d)"
    rf"|\b(?:(?:in|of|since|\d\w{{0,3}}) MONTH|MONTH \d)".replace(
        "MONTH", rf"(?:{'|'.join(f'{each[:3]}(?:{each[3:]})?' for each in MONTHS)})\b"
    )
)


def in_context(text: str, earlier_turns: Sequence[str]) -> str:
    """The text, with what it leaves unsaid put before it. The turns alternate, and end with the assistant's."""
    if not (earlier_turns and is_follow_up(text)):
        return text
    before = in_context(earlier_turns[-2:][0][-LOOKED_BACK:], earlier_turns[:-2])
    return joined(before, earlier_turns[-1][:LOOKED_BACK], text)


def is_follow_up(text: str) -> bool:
    """By its wording, since many have no pronoun: "which days", "whats the rent"."""
    # A bare noun is a search of its own.
    if size(text) > LONGEST_FOLLOW_UP or len(words(text)) == len([*tokens(text)]):
        return False
    if content_words(text) and is_small_talk(text) and not may_ask(text):
        return False
    points_back = bool(_POINTS_BACK.search(text)) and not _names(text)
    return sounds_like(counted(text), "follow-up") + POINTING_WEIGHT * points_back > FOLLOWS


def own_cues(asked: str) -> dict[str, float]:
    """What sort of answer a follow-up wants. Empty if it only names something else to ask the same about."""
    own = ASKED.marks(_WHAT_ABOUT.sub("", newest(asked)))
    asks = own["unpunctuated"] or any(own[name] for name in _SORTS_OF_ANSWER)
    return {name: own[name] for name in (*_SORTS_OF_ANSWER, "several", "earlier", "promise") if asks}


def newest(asked: str) -> str:
    return asked.rpartition(THEN)[2]


def counted(text: str) -> str:
    """With a last word that tells how many telling words it has. "How much" has too few to stand alone."""
    return f"{text} qq{'q' * min(len(words(text)), 3)}"


def joined(before: str, reply: str, text: str) -> str:
    if _names(text):
        # "And Tom's?" asks the same about somebody else.
        for name in () if _POINTS_BACK.search(text) else set(_names(before)):
            before = re.sub(rf"{re.escape(name)}(?:['’]s|的)?", "", before)
        return before + THEN + text
    given = dict.fromkeys(_names(_BEFORE_A_QUOTE.sub("", reply)))
    named = [name for name in given if name.casefold() not in before.casefold()]
    return " ".join([before, *named[: NAMES_TAKEN * bool(_POINTS_BACK.search(text))]]) + THEN + text


def _names(text: str) -> list[str]:
    """A day or a month has a capital too, and "she" never means it."""
    return list(names(_DATE.sub("then", text)))
