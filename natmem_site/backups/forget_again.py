"""Applies to a restored database the deletions that came after its backup.

A tombstone is a keyed hash of an id, so every restored id is hashed and looked for.
"""

from collections.abc import Callable
from contextlib import suppress
from uuid import UUID

from django.db.models import QuerySet

from accounts import audit
from accounts.errors import Refused
from accounts.models import Member, Membership, Project, Space, Token, Workspace
from accounts.scope import scope
from chat import conversations
from chat.models import Conversation
from imports.models import Import
from memories import forgetting, tombstones
from memories.models import Record, Source, Tombstone
from personas.models import Persona
from privacy import teams
from privacy.models import Hold
from privacy.requests.erasure import erase_at_once

SPACES_A_PASS = 200


def apply(copied: set[str]) -> int:
    """How many things were deleted again."""
    later = copied.difference(Tombstone.objects.values_list("digest", flat=True).iterator())
    Tombstone.objects.bulk_create((Tombstone(digest=each) for each in later), batch_size=10_000)
    total = 0
    for workspace in Workspace.objects.all():
        count = _in_workspace(workspace, later) if later else 0
        with scope(workspace.id):
            audit.record("backup.restore", None, deleted_again=count)
        total += count
    return total


def _in_workspace(workspace: Workspace, later: set[str]) -> int:
    count = 0
    with scope(workspace.id):
        count += _delete(Token.objects.filter(member__workspace=workspace), later)
        count += _delete(Membership.objects.all(), later)
        count += _delete(Hold.objects.all(), later) + _delete_projects(later)
        spaces = list(Space.objects.values_list("id", flat=True))
    for at in range(0, len(spaces), SPACES_A_PASS):
        with scope(workspace.id, spaces[at : at + SPACES_A_PASS]):
            count += _forget(later) + _delete_conversations(later)
            count += _delete(Persona.objects.all(), later) + _delete(Import.objects.all(), later)
    for member in Member.objects.filter(id__in=_marked(workspace.members.all(), later)):
        erase_at_once(member)
        count += 1
    return count


def _forget(later: set[str]) -> int:
    deleted = _marked(Source.objects.all(), later)
    withdrawn = _marked(Source.objects.filter(state=Source.State.LIVE), later, tombstones.of_withdrawn) - deleted
    records = _marked(Record.objects.exclude(kind=Record.Kind.UTTERANCE), later)
    if deleted or withdrawn or records:
        # Forgetting a message's utterances is what withdraws it, with all that came from it.
        spoken = set(Record.objects.filter(source_id__in=withdrawn).values_list("id", flat=True))
        forgetting.forget(forgetting.Target(sources=deleted, records=spoken, unlearned=records), None)
        Source.objects.filter(id__in=withdrawn).update(state=Source.State.WITHDRAWN)
    return len(deleted) + len(withdrawn) + len(records)


def _delete_projects(later: set[str]) -> int:
    gone = _marked(Project.objects.all(), later)
    for project in Project.objects.filter(id__in=gone):
        # One that the backup has under a legal hold stays, and loses its content by that content's own tombstones.
        with suppress(Refused):
            teams.delete(None, project)
    return len(gone)


def _delete_conversations(later: set[str]) -> int:
    gone = _marked(Conversation.objects.all(), later)
    for conversation in Conversation.objects.filter(id__in=gone):
        conversations.delete(None, conversation)
    return len(gone)


def _delete(rows: QuerySet, later: set[str]) -> int:
    gone = _marked(rows, later)
    rows.filter(pk__in=gone).delete()
    return len(gone)


def _marked(rows: QuerySet, later: set[str], mark: Callable[[UUID], str] = tombstones.of_deleted) -> set[UUID]:
    return {row_id for row_id in rows.values_list("pk", flat=True).iterator(10_000) if mark(row_id) in later}
