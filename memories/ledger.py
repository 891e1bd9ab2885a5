"""What a person does to a memory. A change of words is a new version; the old one stays as history."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit, epochs, events
from accounts.models import Member, Space
from accounts.scope import member_scope, space_scope
from accounts.text import checked
from memories import index
from memories.engines import models
from memories.models import Edge, Record, Source

LONGEST_FACT = 4000
CARRIED_OVER = (
    *("lineage", "subject", "attribute", "category", "tags", "importance", "lasting", "self_view"),
    *("holds_until", "promise", "due_at", "pinned", "speaker"),
)


def get(member: Member, record_id: UUID) -> Record:
    with member_scope(member):
        return get_object_or_404(Record.objects.select_related("space", "author"), id=record_id)


def add(member: Member, space: Space, text: str, **fields: Any) -> Record:
    """A fact, stored as given."""
    with space_scope(space):
        fact = _write(member, space, checked(text, _("The memory"), LONGEST_FACT), **fields)
        audit.record("memory.add", member, fact.id)
        events.memory_changed(space.id)
    return fact


def remember(member: Member, space: Space, source: Source, span: tuple[int, int]) -> Record:
    """The fact that a message asks to have remembered. Asked twice, one fact gains a second source."""
    text = source.text[span[0] : span[1]][:LONGEST_FACT]
    with space_scope(space):
        known = Record.objects.filter(kind=Record.Kind.FACT, status=Record.Status.ACTIVE, author=member)
        fact = known.filter(text=text, speaker=source.speaker).first() or add(
            member, space, text, said_at=source.said_at, speaker=source.speaker, conversation_id=source.conversation_id
        )
        Edge.objects.create(
            kind=Edge.Kind.MADE_FROM,
            child_id=fact.id,
            child_space_id=space.id,
            parent_id=source.id,
            start=span[0],
            end=span[1],
        )
    return fact


def correct(member: Member, record: Record, text: str) -> Record:
    """Replace whichever version is current. Corrected, another kind of record becomes a fact in the person's words."""
    text = checked(text, _("The memory"), LONGEST_FACT)
    with space_scope(record.space):
        epochs.advance([record.space_id])
        versions = Record.objects.filter(lineage=record.lineage)
        current = versions.filter(status=Record.Status.ACTIVE).first() or get_object_or_404(versions, id=record.id)
        if (current.text, current.status) == (text, Record.Status.ACTIVE):
            return current
        fact = _write(member, record.space, text, **{name: getattr(current, name) for name in CARRIED_OVER})
        versions.filter(id=current.id).update(
            status=Record.Status.SUPERSEDED, superseded_by=fact.id, status_changed_at=timezone.now(), review=""
        )
        audit.record("memory.correct", member, fact.id, replaced=current.id)
        announce_change([record.space_id])
    return fact


def announce_change(space_ids: Collection[UUID]) -> None:
    """After a correction or a deletion: no saved model state, and no open page, may go on showing the old words."""
    transaction.on_commit(models().drop_states)
    for space_id in space_ids:
        events.memory_changed(space_id)


def _write(member: Member, space: Space, text: str, **fields: Any) -> Record:
    person = {"kind": Record.Kind.FACT, "origin": Record.Origin.PERSON, "author": member, "importance": 0.8}
    fact = Record.objects.create(space=space, text=text, **person | fields)
    index.add_records(space, [fact], member.id)
    return fact
