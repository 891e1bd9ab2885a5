"""When a car is replaced, what was said of "Ada's Skoda" and its number plate stays, and may answer for the new one."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from memories.language.search_terms import terms, words
from memories.ledger import subjects
from memories.models import Record
from memories.recall.lines import SAID_EARLIER, Line
from memories.recall.ranking import Hit

_OWNED = re.compile(r"(?i)(?:['’]s |\b(?:my|our) |的)(\w{2,30})")


def with_leftovers_in_doubt(lines: Sequence[Line], asked: Collection[str]) -> Iterator[Line]:
    """`asked` are the question's terms. Whoever names the old thing means it."""
    for line in lines:
        fact = line.fact or line.record
        applies = (
            line.shown and not line.dispute and (fact.kind, fact.status) == (Record.Kind.FACT, Record.Status.ACTIVE)
        )
        if not (applies and (change := _change_since(fact, asked))):
            yield line
            continue
        yield replace(line, dispute=SAID_EARLIER)
        if change.status == Record.Status.ACTIVE:
            yield Line(change, link="what has changed since the line above")


def with_overtaken_in_doubt(lines: Sequence[Line], hits: Sequence[Hit]) -> Iterator[Line]:
    """Where no fact was formed, only the ranking can tell that a message has been replaced."""
    overtaken = {hit.entry.id for hit in hits if hit.is_overtaken and hit.entry.kind == Record.Kind.UTTERANCE}
    for line in lines:
        is_unread = line.record.id in overtaken and not (line.fact or line.dispute)
        yield replace(line, dispute=SAID_EARLIER) if is_unread else line


def rests_on_doubt(lines: Sequence[Line], asked: Collection[str]) -> bool:
    """Only a line that may no longer hold has one of the question's words. An episode merely retells it."""
    held: dict[bool, set[str]] = {True: set(), False: set()}
    for line in (each for each in lines if each.record.kind != Record.Kind.EPISODE):
        held[line.dispute == SAID_EARLIER].update(terms(line.record.text))
    return any(len(term) > 1 and term in asked for term in held[True] - held[False])


def _change_since(fact: Record, asked: Collection[str]) -> Record | None:
    """The later value, if the fact is of a thing that an earlier value named and the later one does not."""
    firsts = (word for phrase in _OWNED.findall(fact.text) for word in words(phrase)[:1])
    if not (owned := {terms(word)[0]: word for word in firsts if terms(word)[0] not in asked}):
        return None
    past = subjects.naming_any([*owned.values()]).filter(kind=Record.Kind.FACT, status=Record.Status.SUPERSEDED)
    past = past.filter(subject=fact.subject, author_id=fact.author_id).exclude(superseded_by=fact.id)
    later = Record.objects.filter(id__in=past.values("superseded_by"), said_at__gt=fact.said_at).in_bulk()
    for old in past.filter(superseded_by__in=later) if later else ():
        new = later[old.superseded_by]
        # "Ada's manager" is an attribute, which the later value may only have put in other words.
        if owned.keys() & set(terms(old.text)) - set(terms(f"{new.text} {old.attribute}")):
            return new
    return None
