"""What members have said of allergies, in their own words. No rule or weak model can be relied on to make it a fact.

Nothing is read into the words, so a joke costs a line of the prompt, and an all-clear stands beside what it ends.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime

from accounts.scope import in_force
from memories.language.cues import is_question
from memories.language.phrases import may_ask
from memories.language.script import HAN, sentences
from memories.language.search_terms import terms
from memories.language.voice import borrowed
from memories.models import Posting, Record, Source
from memories.recall.lines import Line, with_facts

WORDS = re.compile("all?erg[iy]|anaphyla|epi-?pen|intoleran|co?eliac|过敏|過敏|不耐受|乳糜泻", re.IGNORECASE)
_INDEXED = "allergy allergies alergic alergy anaphylaxis anaphylactic epipen epi intolerant coeliac celiac 敏 耐 糜"
# In Chinese, a space is a pause.
_PHRASE = re.compile(rf"(?:[^,.;!?，。；！？\n ]|(?<![{HAN}]) )+[?？]?")
_GOES_ON = re.compile(r"(?i)\b(?:so|but|what|which|how)\b|[能该要].{0,4}(?:什么|啥|怎么|哪)")
MESSAGES_READ, MOST_LINES = 60, 8


def names_an_allergy(text: str) -> bool:
    return WORDS.search(text) is not None


def told(before: datetime, unless_among: Collection[Record]) -> list[Line]:
    """The newest first, without those that gave one of these facts."""
    holding = Posting.objects.filter(space_id__in=in_force().space_ids, term__in=terms(_INDEXED))
    said = Record.objects.filter(id__in=holding.values("record_id"), kind=Record.Kind.UTTERANCE, created_at__lt=before)
    said = said.filter(status=Record.Status.ACTIVE, role=Source.Role.USER, speaker="").select_related("author")
    lines = [line for record in said.order_by("-said_at", "id")[:MESSAGES_READ] for line in _telling(record)]
    lines = [line for line in (with_facts(lines) if lines else ()) if line.record.source_id]
    known = [fact for fact in unless_among if names_an_allergy(fact.text)]
    return [_in_whole_sentences(line) for line in lines if line.fact not in known][:MOST_LINES]


def _telling(record: Record) -> Iterator[Line]:
    """From the first phrase that tells of one to the last."""
    lent = borrowed(record.text)
    spans = [
        phrase.span()
        for phrase in _PHRASE.finditer(record.text)
        if names_an_allergy(phrase[0])
        and _tells(phrase[0].strip())
        and not any(start < phrase.end() and phrase.start() < end for start, end in lent)
    ]
    if spans:
        yield Line(record, (spans[0][0], spans[-1][1]))


def _tells(phrase: str) -> bool:
    """A question often starts with what it tells: "theo has a nut allergy so what can i bake?"."""
    named = WORDS.search(phrase)
    assert named
    asks_after = _GOES_ON.search(phrase, named.end()) and not may_ask(phrase[: named.end()])
    return bool(asks_after) or not is_question(phrase)


def _in_whole_sentences(line: Line) -> Line:
    """The rest of them often says whose allergy it is, and to what."""
    assert line.focus
    start, end = line.focus
    whole = [span for span in sentences(line.record.text) if span[0] < end and start < span[1]]
    return line if line.focus_only else replace(line, focus=(whole[0][0], whole[-1][1]), focus_only=True)
