"""Whether the words around a date look back or ahead."""

import re

from memories.language.numerals import ENGLISH_NUMBER

_LOOKS_AHEAD = re.compile(
    r"\b(?:(?:is|are) on|by|until|till|due|will|shall|going to|gonna|upcoming|coming|deadline|plan(?:s|ning)?"
    r"|remind)\b|['’]ll\b"
    r"|要|将|打算|计划|准备|截止|之前|以前|提醒|我会|[一二三四五六日天号底]前",
    re.IGNORECASE,
)
_LOOKS_BACK = re.compile(r"\b(?:did|was|were|had|went)\b|[了过]", re.IGNORECASE)
_TELLS_PAST = re.compile(
    r"\b(?:[a-z]{2,}[a-df-z]ed|ran|saw|got|took|met|won|bought|flew|came|left|gave|sold|broke|lost|fell|began|ate|made)\b"
)
# "The fixed rate" and "her used car" are in no tense.
_DESCRIBES = re.compile(r"(?i)\b(?:the|an?|my|our|his|her|their|(?!s?he['’]|it['’])\w+['’]s) [a-z]+ed\b(?= [a-z]{3})")
_TELLS_PRESENT = re.compile(
    r"\b(?:is|are|will)\b|\b(?:(?:end|start|begin|expire|renew|open|close)s|runs out) (?:on |in )?(?:the )?$"
)
_SET_FOR = re.compile(r"(?:\b(?:for|to|by|until|till|before)(?: the)?|[到在为成定约订]了?) ?$", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[.!?;\n，。！？；]")
_CLAUSE_REACH = 80
_IN_SO_LONG = re.compile(r"(?i)in (?P<count>[\w ]+) (?P<unit>day|week|month|year)s?")
_PAUSE = re.compile(r"[.!?;,\n]|: | (?:and|but|so) ")
# What happens within a length of time: a count, a lack, or what can be done.
_FILLS_TIME = re.compile(
    rf"(?i)^ ?(?:not )?(?:\d+|{ENGLISH_NUMBER}) (?![ap]m\b)|\b(?:once|twice|times|(?:first|second|third) (?:time|one)"
    r"|ha(?:ve|s|d)(?:n['’]?t| not)|never|how (?:many|much|do|can|to)|what (?:can|could))\b"
)
_A_RECORD = re.compile(r"(?i)\b(?:first|best|worst|most|the [a-z]{3,}est)\b")
_ARRANGES = re.compile(
    r"(?i)\b(?:booked|scheduled|arranged|planned|moved|pushed|ordered|promised|agreed|asked|said|told|got|is|are|am)\b"
    r"|['’](?:m|re)\b|\bto [a-z]|[a-z]{3}ing\b"
)


def looks_ahead(date: re.Match[str]) -> bool:
    after = _CLAUSE_END.split(date.string[date.end() : date.end() + _CLAUSE_REACH])[0]
    clause = _CLAUSE_END.split(_before(date))[-1] + date[0] + after
    return bool(_LOOKS_AHEAD.search(clause)) and not _LOOKS_BACK.search(clause)


def is_over(text: str, before: str) -> bool:
    """`before` is the text up to its date."""
    if _SET_FOR.search(before) or _TELLS_PRESENT.search(before):
        return False
    return bool(_LOOKS_BACK.search(text) or _TELLS_PAST.search(_DESCRIBES.sub("", before)))


def is_a_length(date: re.Match[str]) -> bool:
    """As in "lost 3kg in two weeks", which names no day. For one day ahead, people say "tomorrow"."""
    if not (length := _IN_SO_LONG.fullmatch(date[0])) or re.match(
        "['’]? time", date.string[date.end() : date.end() + 6]
    ):
        return False
    before, unit = _PAUSE.split(_before(date))[-1].lower(), length["unit"].lower()
    if _LOOKS_AHEAD.search(before):
        return False
    is_one_day = unit == "day" and length["count"].lower() in ("a", "one", "1")
    was_done = is_over(before, before) and not _ARRANGES.search(before)
    return bool(is_one_day or was_done or _FILLS_TIME.search(before) or (unit == "year" and _A_RECORD.search(before)))


def _before(date: re.Match[str]) -> str:
    return date.string[max(0, date.start() - _CLAUSE_REACH) : date.start()]
