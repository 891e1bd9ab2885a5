"""Applies to a restored database the deletions that came after its backup.

A tombstone is a keyed hash of an id, so every restored id is hashed and looked for.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts import audit
from accounts.errors import Refused
from accounts.models import Membership, Project, Space, Token, Workspace
from accounts.scope import scope
from chat import conversations
from chat.models import Conversation
from imports.models import Import
from memories import forgetting, tombstones
from memories.models import Edge, Record, Source, Tombstone
from personas.models import Persona
from privacy import teams
from privacy.models import Hold
from privacy.requests import erasure
from privacy.retention import enforcing

SPACES_A_PASS = 200

Ids = Collection[UUID]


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
    with scope(workspace.id):
        count = _delete(Token.objects.filter(member__workspace=workspace), later)
        count += _delete(Membership.objects.all(), later)
        if released := _delete(Hold.objects.all(), later):
            erasure.take_up_held()
        count += released + _delete_projects(later)
        spaces = list(Space.objects.values_list("id", flat=True))
    # Before single rows, since only an erasure knows to go round what a hold covers.
    count += sum(erasure.repeat(member, later) for member in workspace.members.all())
    for at in range(0, len(spaces), SPACES_A_PASS):
        with scope(workspace.id, spaces[at : at + SPACES_A_PASS]):
            count += _expire(later) + _forget(later) + _delete_conversations(later)
            count += _delete(Persona.objects.all(), later) + _delete(Import.objects.all(), later)
    return count


def _expire(later: set[str]) -> int:
    expired = _marked(Source.objects.all(), later, enforcing.tombstone_of_expired)
    if expired:
        enforcing.expire_messages(list(Source.objects.filter(id__in=expired)))
    return len(expired)


def _forget(later: set[str]) -> int:
    """The edges are followed too, since the backup can hold what was replaced, with no tombstone, before a deletion."""
    deleted = _marked(Source.objects.all(), later)
    withdrawn = _marked(Source.objects.all(), later, tombstones.of_withdrawn) - deleted
    records = _marked(Record.objects.exclude(kind=Record.Kind.UTTERANCE), later)
    if not (deleted or withdrawn or records):
        return 0
    _spare_copies(records, later)
    _remove(sources=deleted, records=_forgotten_facts(records, withdrawn))
    # Nothing says why the rest were withdrawn, so all their words count as lost.
    _remove(records=set(Record.objects.filter(source_id__in=withdrawn).values_list("id", flat=True)))
    Source.objects.filter(id__in=withdrawn, state=Source.State.LIVE).update(state=Source.State.WITHDRAWN)
    _remove(unlearned=records)
    return len(deleted) + len(withdrawn) + len(records)


def _remove(*, sources: Ids = (), records: Ids = (), unlearned: Ids = ()) -> None:
    """Words that may not return have their tombstones already, and those of an undone import must get none."""
    forgetting.forget(forgetting.Target(sources=sources, records=records, unlearned=unlearned, may_return=True), None)


def _spare_copies(records: set[UUID], later: set[str]) -> None:
    """A shared copy without a tombstone outlived its original: a hold kept it, or retention took only the original."""
    edges = Edge.objects.filter(kind=Edge.Kind.COPY_OF, parent_id__in=records)
    Edge.objects.filter(
        id__in=[edge.id for edge in edges if tombstones.of_deleted(edge.child_id) not in later]
    ).delete()


def _forgotten_facts(records: set[UUID], withdrawn: set[UUID]) -> set[UUID]:
    """Those that went in every version, with all their messages withdrawn. What else those said was kept."""
    facts = Record.objects.filter(kind=Record.Kind.FACT)
    versions = facts.filter(lineage__in=facts.filter(id__in=records).values("lineage"))
    support = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id=OuterRef("id"))
    live = Source.objects.filter(state=Source.State.LIVE).exclude(id__in=withdrawn).values("id")
    standing = versions.filter(~Q(id__in=records) | Q(Exists(support.filter(parent_id__in=live))))
    gone = versions.filter(Exists(support.filter(parent_id__in=withdrawn)))
    return set(gone.exclude(lineage__in=standing.values("lineage")).values_list("id", flat=True))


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
