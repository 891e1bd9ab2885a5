"""Finds the model's quote in the real messages."""

import re
from collections.abc import Iterator, Sequence

from memories.language.rules import clauses
from memories.language.statements import Message, Quote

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


def whole_clauses(quote: Quote) -> str:
    around = clauses(quote.message, [span for span in quote.message.sentences if quote.overlaps(span)])
    touched = [clause for clause in around if quote.overlaps((clause.start, clause.end))] or [quote]
    return " ".join(quote.message.text[touched[0].start : touched[-1].end].split())
