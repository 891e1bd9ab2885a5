"""New facts, in a person's own words."""

from typing import Any

from django.utils.translation import gettext as _

from accounts import audit, epochs
from accounts.errors import Refused
from accounts.models import Member, Space
from accounts.scope import space_scope
from memories.language import rules
from memories.language.dates import find_periods
from memories.language.schedules import facts
from memories.language.script import sentences
from memories.language.timing import due_by
from memories.ledger.writing import LONGEST_FACT, checked_fact, note_conflict, write
from memories.models import Edge, Record, Source


def add(member: Member, space: Space, text: str, **fields: Any) -> Record:
    """A fact, stored as given. If it contradicts another, both stay current, and await review."""
    text = checked_fact(text)
    if fields.get("category", "") not in ("", *Record.Category.values):
        raise Refused(_("That category is not offered."))
    with space_scope(space):
        epochs.hold([space.id])
        given = {name: value for name, value in fields.items() if value}
        fact = Record(space=space, text=text, **{"author": member} | rules.describe(text) | through(member) | given)
        if not (fact.starts_at or fact.due_at):
            facts.date(fact, member.zone)
        if fact.category == Record.Category.PROMISE and not (fact.due_at or fact.starts_at):
            fact.due_at = due_by(find_periods(text, fact.said_at.astimezone(member.zone), ahead=True))
        write(member, fact)
        if not fact.review:
            note_conflict(fact)
        audit.record("memory.add", member, fact.id)
    return fact


def remember(member: Member, space: Space, source: Source, span: tuple[int, int]) -> None:
    """What a message asks to have remembered. If it is too long for one fact it makes several, of whole sentences."""
    start, end = span
    while start < end:
        piece = source.text[start : min(end, start + LONGEST_FACT + 1)]
        if len(piece) > LONGEST_FACT:
            whole = [ends for _begins, ends in sentences(piece)][:-1]
            piece = piece[: whole[-1] if whole else max(piece.rfind(" "), 0) or LONGEST_FACT]
        if text := piece.strip():
            _remember_piece(member, space, source, start + piece.index(text), text)
        start += len(piece)


def _remember_piece(member: Member, space: Space, source: Source, start: int, text: str) -> None:
    """Asked twice, one fact gains a second source."""
    with space_scope(space):
        fact = Record.current_facts().filter(space=space, author=member, speaker=source.speaker, text=text).first()
        if fact is None:
            said = {name: getattr(source, name) for name in ("said_at", "speaker", "conversation_id")}
            fact = Record(space=space, text=text, author=member, **said, **rules.describe(text), **through(member))
            facts.date(fact, member.zone)
            write(member, fact)
            audit.record("memory.add", member, fact.id)
        edge = Edge(kind=Edge.Kind.MADE_FROM, child_id=fact.id, child_space_id=space.id, parent_id=source.id)
        edge.start, edge.end = start, start + len(text)
        Edge.objects.bulk_create([edge], ignore_conflicts=True)


def through(member: Member) -> dict[str, Any]:
    """A program, unlike a person, may be made to ask even about what it is sure of."""
    waiting = {"status": Record.Status.QUARANTINED, "review": Record.Review.ASKED}
    return {"client": member.client, **(waiting if member.client_asks_first else {})}
