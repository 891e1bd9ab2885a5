"""The facts that every turn needs, whatever it asks."""

from datetime import datetime

from django.db.models import Q, QuerySet

from accounts.models import Member
from memories.models import Record
from memories.recall.items import items_of
from memories.recall.lines import Line
from memories.recall.values import Item

MOST_ALWAYS = 60
MOST_IDENTITY = 6
BUDGET = 3000
_ALWAYS = Q(pinned=True) | Q(category=Record.Category.PROHIBITION)


def profile(member: Member, before: datetime) -> list[Item]:
    """As the spaces in force stood at `before`, so that a prompt's stable part stays the same bytes.

    A person's correction does change it, and so does a retraction or a deletion.
    """
    made = _facts().filter(created_at__lt=before)
    corrections = _facts().filter(status=Record.Status.ACTIVE, origin=Record.Origin.PERSON, conversation_id=None)
    corrections = corrections.filter(created_at__gte=before, lineage__in=made.values("lineage"))
    held_then = Q(status=Record.Status.ACTIVE) | Q(status=Record.Status.SUPERSEDED, status_changed_at__gte=before)
    facts = made.filter(held_then).exclude(lineage__in=corrections.values("lineage")) | corrections
    always = facts.filter(_ALWAYS).order_by("-pinned", "-created_at")[:MOST_ALWAYS]
    own = facts.filter(category=Record.Category.IDENTITY, author=member, subject="", speaker="").exclude(_ALWAYS)
    chosen = [*always, *own.order_by("-importance", "-created_at")[:MOST_IDENTITY]]
    return items_of([Line(fact) for fact in chosen], len(chosen), BUDGET)


def newer_prohibitions(since: datetime) -> list[Line]:
    """They cannot wait for the next conversation, and may not rewrite this one's profile, so they ride in each turn."""
    new = _facts().filter(_ALWAYS, status=Record.Status.ACTIVE, created_at__gte=since)
    return [Line(fact) for fact in new.order_by("-created_at")[:MOST_ALWAYS]]


def _facts() -> QuerySet[Record]:
    return Record.objects.filter(kind=Record.Kind.FACT).select_related("author")
