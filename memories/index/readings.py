"""What recall needs to know of a record's text. It is worked out once, since a question weighs some 200 records.

The index holds what this file makes: after a change here, or in what it calls, the index must be built again.
"""

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self

from memories.index.chunking import SPACE_FOR_A_COMMA, clauses
from memories.language.cues import is_first_person, is_question
from memories.language.names import names
from memories.language.phrases import SAID
from memories.language.script import HAN, Span, sentences
from memories.language.search_terms import terms, terms_of, with_kinds, words

# So many characters with no mark were dictated, and are several clauses.
DICTATED = 28
_PAUSE = re.compile(f"[,，:：—]| - | (?:so|but|and|because) |{SPACE_FOR_A_COMMA}|[{HAN}]{{{DICTATED}}}")
_CODE = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{1,8}-?\d{2,}[A-Za-z0-9]*")


class Clause(NamedTuple):
    start: int
    end: int
    terms: Sequence[str]
    # A question tells nothing, however well it matches one.
    asks: bool
    is_own: bool

    @property
    def span(self) -> Span:
        return self.start, self.end


class Reading(NamedTuple):
    # Those of the label too.
    terms: dict[str, int]
    clauses: Sequence[Clause]
    # Names and codes, as terms.
    names: frozenset[str]
    # The names of its turns of phrase.
    cues: Sequence[str]
    # A bare question. One with a pause in it often tells something on the way.
    only_asks: bool

    def packed(self) -> str:
        return json.dumps(self, default=sorted, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def unpacked(cls, packed: str) -> Self:
        counts, parts, named, cues, only_asks = json.loads(packed)
        return cls(counts, [Clause(*part) for part in parts], frozenset(named), cues, only_asks)


def read(label: str, text: str) -> Reading:
    parts = [
        Clause(start, end, with_kinds(terms(clause := text[start:end])), is_question(clause), is_first_person(clause))
        for start, end in clauses(text)
    ]
    named = (word for name in [*names(text), *_CODE.findall(text)] for word in words(name) if len(word) > 1)
    return Reading(
        Counter([*terms(label), *(term for part in parts for term in part.terms)]),
        parts,
        frozenset(terms_of(word)[0] for word in named),
        SAID.found_in(text),
        not _PAUSE.search(text) and all(is_question(text[start:end]) for start, end in sentences(text)),
    )
