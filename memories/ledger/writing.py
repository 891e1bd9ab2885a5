"""New facts, in a person's own words."""

from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit, epochs, events
from accounts.errors import Refused
from accounts.models import Member, Space
from accounts.scope import space_scope
from accounts.text import checked
from memories import index
from memories.forming import rules
from memories.forming.attributes import attribute_key, rules_out
from memories.forming.timing import due_by
from memories.language.dates import find_periods
from memories.models import Edge, Record, Source

LONGEST_FACT = 4000


def add(member: Member, space: Space, text: str, **fields: Any) -> Record:
    """A fact, stored as given. If it contradicts another, both stay current, and await review."""
    text = checked_fact(text)
    if fields.get("category", "") not in ("", *Record.Category.values):
        raise Refused(_("That category is not offered."))
    with space_scope(space):
        epochs.hold([space.id])
        given = {name: value for name, value in fields.items() if value}
        fact = Record(space=space, text=text, **{"author": member} | rules.describe(text) | _through(member) | given)
        if fact.category == Record.Category.PROMISE and not fact.due_at:
            fact.due_at = due_by(find_periods(text, fact.said_at.astimezone(member.zone), ahead=True))
        write(member, fact)
        if not fact.review:
            note_conflict(fact)
        audit.record("memory.add", member, fact.id)
    return fact


def remember(member: Member, space: Space, source: Source, span: tuple[int, int]) -> Record:
    """The fact that a message asks to have remembered. Asked twice, one fact gains a second source."""
    start, end = span[0], min(span[1], span[0] + LONGEST_FACT)
    text = source.text[start:end]
    with space_scope(space):
        fact = Record.current_facts().filter(space=space, author=member, speaker=source.speaker, text=text).first()
        if fact is None:
            said = {name: getattr(source, name) for name in ("said_at", "speaker", "conversation_id")}
            fact = write(
                member,
                Record(space=space, text=text, author=member, **said, **rules.describe(text), **_through(member)),
            )
            audit.record("memory.add", member, fact.id)
        edge = Edge(kind=Edge.Kind.MADE_FROM, child_id=fact.id, child_space_id=space.id, parent_id=source.id)
        edge.start, edge.end = start, end
        Edge.objects.bulk_create([edge], ignore_conflicts=True)
    return fact


def _through(member: Member) -> dict[str, Any]:
    """A program, unlike a person, may be made to ask even about what it is sure of."""
    waiting = {"status": Record.Status.QUARANTINED, "review": Record.Review.ASKED}
    return {"client": member.client, **(waiting if member.client_asks_first else {})}


def checked_fact(text: str) -> str:
    return checked(text, _("The memory"), LONGEST_FACT)


def write(member: Member, fact: Record) -> Record:
    """Save and index a fact that this member worded."""
    fact.kind, fact.origin, fact.importance = Record.Kind.FACT, Record.Origin.PERSON, max(fact.importance, 0.8)
    fact.editor_id = None if fact.author_id == member.id else member.id
    if fact.due_at or fact.promise or fact.category == Record.Category.PROMISE:
        fact.category, fact.promise = Record.Category.PROMISE, fact.promise or Record.Promise.OPEN
    if fact.expires_at and fact.expires_at <= timezone.now():
        fact.expires_at = None
    fact.save(force_insert=True)
    index.add_records(fact.space, [fact], member.id)
    events.memory_changed(fact.space_id)
    return fact


def note_conflict(fact: Record) -> None:
    if rival := rival_of(fact):
        fact.review, fact.conflicts_with = Record.Review.CONFLICT, rival.id
        fact.save(update_fields=["review", "conflicts_with"])


def rival_of(fact: Record) -> Record | None:
    """The latest current fact about the same subject that cannot hold beside this one."""
    if not (fact.attribute and fact.value and fact.lasting):
        return None
    others = Record.current_facts().exclude(id=fact.id)
    others = others.filter(space=fact.space, subject__iexact=fact.subject, lasting=True)
    if not fact.subject:
        others = others.filter(author_id=fact.author_id, speaker=fact.speaker)
    names = others.values_list("attribute", flat=True).distinct()
    same = [name for name in names if attribute_key(name) == attribute_key(fact.attribute)]
    in_slot = others.filter(attribute__in=same).select_related("space").order_by("-said_at")
    return next((each for each in in_slot if rules_out(fact.attribute, fact.value, each.value)), None)
