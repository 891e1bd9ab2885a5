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
_IN_SO_LONG = re.compile(r"(?i)in [\w ]+ (?P<unit>day|week|month|year)s?")
_ITS_TIME = re.compile("['’]? time")
# After "for", a time belongs to the thing that follows: "tickets for the concert in 3 weeks".
_PAUSE = re.compile(r"[.!?;,\n]|: | (?:and|but|so|for) ")
_PREPOSITION = re.compile(r" (?:to|at|about|before|on) ")
_A_LACK = re.compile(r"\b(?:ha(?:ve|s|d)(?:n['’]?t| not)|never)\b")
_COUNT = rf"(?:\d+|\b(?:{ENGLISH_NUMBER})\b)"
# What happens within a length of time: a count, or what can be done.
_FILLS_TIME = re.compile(
    rf"^ ?{_COUNT} [a-z]+s $|\b(?:once|twice|times|(?:first|second|third) (?:time|one)) $|\bhow (?:many|much|do|can)\b"
)
_WAS_DONE = re.compile(
    rf"^ ?(?:i|we|s?he|they|it) {_TELLS_PAST.pattern}"
    rf"|{_TELLS_PAST.pattern} [£$€]?(?!\d+ ?[ap]m|\d+(?:st|nd|rd|th)){_COUNT}"
)
_A_RECORD = re.compile(r"\b(?:best|worst|most|the [a-z]{3,}est)\b")
_ARRANGES = re.compile(r"\b(?:booked|scheduled|arranged|planned|moved|pushed|ordered|promised|agreed|asked|said|got)\b")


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
    """As in "lost 3kg in two weeks". In doubt it is a date, since a missed day costs more than a needless one."""
    if not (length := _IN_SO_LONG.fullmatch(date[0])) or _ITS_TIME.match(date.string, date.end()):
        return False
    clause = _PAUSE.split(_before(date).lower())[-1]
    phrase = _PREPOSITION.split(clause)[-1]
    was_done = _WAS_DONE.search(phrase) and not _ARRANGES.search(phrase)
    is_a_record = length["unit"].lower() == "year" and _A_RECORD.search(clause)
    is_measure = was_done or is_a_record or _FILLS_TIME.search(phrase) or _A_LACK.search(clause)
    return bool(is_measure and not _LOOKS_AHEAD.search(clause))


def _before(date: re.Match[str]) -> str:
    return date.string[max(0, date.start() - _CLAUSE_REACH) : date.start()]
