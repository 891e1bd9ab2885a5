"""Plain statements, read without a model. A rule must match a whole clause, and passes over whatever is unclear."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from uuid import uuid4

from memories.forming.attributes import topic
from memories.forming.rules import chinese, english
from memories.forming.rules.reading import Reading
from memories.forming.timing import dated
from memories.forming.values import Claim, Message, Quote
from memories.language.cues import is_hedged, is_question, sets_another_time
from memories.language.script import has_chinese, sentences
from memories.language.secrets import holds_secret

LONGEST_CLAUSE = 200

_IMPORTANCE = {"prohibition": 0.9, "identity": 0.7, "relationship": 0.7, "promise": 0.7}
_TAG_QUESTION = re.compile(r"(?:right|correct|yes|no|n.t (?:I|it)|对吧|对吗|是吗|是吧|对不对) ?[?？]$", re.IGNORECASE)
_BREAK = re.compile(
    r"[，,] ?(?=(?:and|but|so) )|，|(?:,|:| [-–—]+) |—|, ?(?=[^\x00-\x7f])|(?<=[^\x00-\x7f]) (?=我)"
    r"| (?=(?:and|but) (?:I|i|[Mm]y|she|he|we|our)\b|(?:so|because|which) )"
)
# A comma does not end "Portland, Oregon", "5 May, 1990" or "nuts, eggs and milk".
_GOES_ON = re.compile(
    r", (?:(?!I\b)[A-Z\d][\w-]*(?: [A-Z\d][\w-]*){0,2}(?=[,.!]|$)"
    r"|(?:[a-z]+(?: [a-z]+)?, ){0,7}(?!(?:and|but|so|i) )[a-z]+(?: [a-z]+)?,? (?:and|or) (?!i\b|my\b)[a-z]+"
    r"(?: [a-z]+)?(?=[.!]|$))"
)


def read(message: Message) -> list[Claim]:
    """The facts that a member's message states in so many words."""
    if not message.by_member:
        return []
    return [
        dated(_claim(quote, reading))
        for quote in clauses(message)
        if len(quote.text) <= LONGEST_CLAUSE
        for reading in (chinese if has_chinese(quote.text) else english).read(quote.text.replace("’", "'"))
        if _is_plain(quote)
    ]


def describe(text: str) -> dict[str, str]:
    """The subject, attribute, value and category of a fact that a person wrote, if it is one plain statement."""
    claims = read(Message(uuid4(), "", text, datetime.now(UTC)))
    if len(claims) != 1 or claims[0].subject.startswith(("'s ", "的")):
        return {"category": claims[0].category} if claims else {}
    return {name: getattr(claims[0], name) for name in ("subject", "attribute", "value", "category")}


def clauses(message: Message) -> Iterator[Quote]:
    """Each clause, without its closing mark or an opening "by the way"."""
    text = message.text
    for start, end in sentences(text):
        resume = start
        for mark in _BREAK.finditer(text, start, end):
            if mark.start() < resume:
                continue
            if _opening(text, start, mark.end()) < mark.end() and (more := _GOES_ON.match(text, mark.start(), end)):
                resume = more.end()
                continue
            yield from _trimmed(message, start, mark.start())
            start = mark.end()
        yield from _trimmed(message, start, end)


def _opening(text: str, start: int, end: int) -> int:
    for language in (english, chinese):
        if match := language.OPENING.match(text, start, end):
            start = match.end()
    return start


def _trimmed(message: Message, start: int, end: int) -> Iterator[Quote]:
    start = _opening(message.text, start, end)
    if clause := message.text[start:end].rstrip(" \n.。!！;；,~～"):
        yield Quote(message, start, start + len(clause))


def _is_plain(quote: Quote) -> bool:
    if quote.is_borrowed or is_question(quote.text):
        return False
    before = quote.sentence.partition(quote.text)[0]
    return not (
        is_hedged(before + quote.text)
        or sets_another_time(before)
        or holds_secret(quote.text)
        or _TAG_QUESTION.search(quote.sentence)
    )


def _claim(quote: Quote, reading: Reading) -> Claim:
    speaker = quote.message.speaker
    relative = f"{speaker}的{reading.relative}" if has_chinese(reading.relative) else f"{speaker}'s {reading.relative}"
    # Each item of a list is a fact of its own, so that it can change or be forgotten alone.
    sentence = (
        quote.text.replace(reading.among, topic(reading.attribute, reading.value)) if reading.among else quote.text
    )
    return Claim(
        quote=quote,
        subject=reading.name or (relative if reading.relative else speaker),
        attribute=reading.attribute,
        value=reading.value,
        sentence=sentence[0].upper() + sentence[1:],
        category=reading.category,
        importance=_IMPORTANCE.get(reading.category, 0.5),
        self_view=reading.self_view,
        one_value=reading.one_value,
    )
