"""Plain statements, read without a model. Rules match a whole sentence or nothing: any part may qualify the rest."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from uuid import uuid4

from memories.language.attributes import topic
from memories.language.cues import is_hedged, is_question
from memories.language.rules import chinese, english
from memories.language.rules.finding import Finding
from memories.language.script import Span, has_chinese
from memories.language.secrets import holds_secret
from memories.language.statements import Claim, Message, Quote
from memories.language.timing import dated

LONGEST_CLAUSE = 200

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
    claims = []
    for sentence in message.sentences if message.by_member else ():
        quotes = list(clauses(message, [sentence]))
        if all(map(_is_plain, quotes)) and all(found := [read_clause(quote) for quote in quotes]):
            claims += [claim for each in found for claim in each]
    return claims


def read_clause(quote: Quote) -> list[Claim]:
    language = chinese if has_chinese(quote.text) else english
    findings = language.read(quote.text.replace("’", "'")) if len(quote.text) <= LONGEST_CLAUSE else []
    return [dated(_claim(quote, finding)) for finding in findings]


def describe(text: str) -> dict[str, str]:
    """The subject, attribute, value and category of a fact that a person wrote, if it is one plain statement."""
    claims = read(Message(uuid4(), "", text, datetime.now(UTC)))
    if len(claims) != 1 or claims[0].subject.startswith(("'s ", "的")):
        return {"category": claims[0].category} if claims else {}
    return {name: getattr(claims[0], name) for name in ("subject", "attribute", "value", "category")}


def clauses(message: Message, sentences: Sequence[Span]) -> Iterator[Quote]:
    """Each clause of these sentences, without its closing mark or an opening "by the way"."""
    text = message.text
    for start, end in sentences:
        resume = start
        for mark in _BREAK.finditer(text, start, end):
            if mark.start() < resume:
                continue
            if _opening(text, start, mark.end()) < mark.end():
                if more := _GOES_ON.match(text, mark.start(), end):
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
    return not (quote.is_borrowed or is_question(quote.text) or is_hedged(quote.text) or holds_secret(quote.text))


def _claim(quote: Quote, finding: Finding) -> Claim:
    speaker = quote.message.speaker
    relative = f"{speaker}的{finding.relative}" if has_chinese(finding.relative) else f"{speaker}'s {finding.relative}"
    # Each item of a list is a fact of its own, so that it can change or be forgotten alone.
    sentence = (
        quote.text.replace(finding.among, topic(finding.attribute, finding.value)) if finding.among else quote.text
    )
    return Claim(
        quote=quote,
        subject=finding.name or (relative if finding.relative else speaker),
        attribute=finding.attribute,
        value=finding.value,
        sentence=sentence[0].upper() + sentence[1:],
        category=finding.category,
        self_view=finding.self_view,
        one_value=finding.one_value,
        by_rule=True,
    )
