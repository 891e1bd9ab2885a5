"""Looks for a question's words in all that a member has, in reach or not, to tell why something was not recalled."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from django.db.models import Case, Expression, QuerySet, Value, When

from memories.language.search_terms import terms_of, words
from memories.ledger import listing
from memories.models import Record, Source

MOST_WORDS = 8
MOST_FOUND = 5
Obstacle = Literal["", "elsewhere", "not_current", "off_record", "withdrawn"]


@dataclass(frozen=True)
class Mention:
    row: Record | Source
    # Empty if recall could have found it.
    obstacle: Obstacle


def of(question: str, reads: Collection[UUID]) -> list[Mention]:
    """In the spaces in force: the few rows with the most of its words, if they have at least half of them."""
    stems = map(_root, words(question))
    sought = [stem for stem in dict.fromkeys(stems) if len(stem) > 2 or (stem and not stem.isascii())][:MOST_WORDS]
    if not sought:
        return []
    records = listing.worth_showing(Record.objects.exclude(status=Record.Status.RESTRICTED))
    said = Source.objects.filter(kind=Source.Kind.MESSAGE, role=Source.Role.USER)
    unheard = said.filter(off_record=True) | said.filter(state=Source.State.WITHDRAWN)
    rows = [*_best(records.filter(role=Source.Role.USER), sought, question), *_best(unheard, sought, question)]
    most = max((row.held for row in rows), default=0)
    return [Mention(row, _obstacle(row, reads)) for row in rows if row.held == most][:MOST_FOUND]


def _root(word: str) -> str:
    """What a word shares with its stem: "allerg" for "allergic"."""
    stem = terms_of(word)[0]
    return next(word[:length] for length in range(len(word), -1, -1) if stem.startswith(word[:length]))


def _best(rows: QuerySet, sought: list[str], question: str) -> QuerySet:
    """An earlier asking of the same question has all its words, and none of its answer."""
    held: Expression = Value(0)
    for word in sought:
        held += Case(When(text__icontains=word, then=1), default=0)
    rows = rows.annotate(held=held).filter(held__gte=(len(sought) + 1) // 2).exclude(text__iexact=question)
    rows = rows.exclude(text__endswith="?").exclude(text__endswith="？")
    return rows.select_related("space__project").order_by("-held", "-said_at")[:MOST_FOUND]


def _obstacle(row: Record | Source, reads: Collection[UUID]) -> Obstacle:
    if isinstance(row, Source):
        return "withdrawn" if row.state == Source.State.WITHDRAWN else "off_record"
    if row.status != Record.Status.ACTIVE:
        return "not_current"
    return "" if row.space_id in reads else "elsewhere"
