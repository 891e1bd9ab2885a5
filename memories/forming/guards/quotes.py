"""Finds the model's quote in the real messages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memories.forming.rules import clauses
from memories.forming.transcript import testimony
from memories.forming.values import Message, Quote
from memories.language.words import share_found

# How many characters on either side of a quote count as its evidence.
CONTEXT = 200

_EDGES = " \n\t.,;:!?\"'“”‘’。，；：！？「」…"
# A model tidies spacing and punctuation as it copies.
_ALIKE = ["'’‘", '"“”', ",，", ":：", ";；", "?？", "!！", "(（", ")）"]


def find(words: str, messages: Sequence[Message]) -> Iterator[Quote]:
    """Each place where the words stand whole: "K-471" is not in "K-4719"."""
    letters = "".join(words.strip(_EDGES).split())
    if not letters:
        return
    body = r"\s*".join(next((f"[{alike}]" for alike in _ALIKE if c in alike), re.escape(c)) for c in letters)
    pattern = re.compile(rf"(?:(?<![a-z\d])|(?![a-z\d])){body}(?:(?![a-z\d])|(?<![a-z\d]))", re.IGNORECASE)
    for message in messages:
        for match in pattern.finditer(message.text):
            yield Quote(message, *match.span())


def clause_about(thing: str, quote: Quote) -> str:
    """Of the whole clauses that the quote touches, the one that names the thing."""
    return max((clause.text for clause in _touched(quote)), key=lambda clause: share_found(thing, clause))


def whole_clauses(quote: Quote) -> str:
    touched = _touched(quote)
    return " ".join(quote.message.own_words_in(touched[0].start, touched[-1].end).split())


def said_around(quote: Quote) -> str:
    """The message around a quote, less any borrowed words, with who said it and when."""
    message = quote.message
    around = message.own_words_in(max(0, quote.start - CONTEXT), quote.end + CONTEXT)
    return testimony([replace(message, text=around, borrowed=(), by_member=True)])


def _touched(quote: Quote) -> list[Quote]:
    return [c for c in clauses(quote.message) if c.start < quote.end and c.end > quote.start] or [quote]
