"""A legal hold keeps what it covers from retention, from erasure, and from its own members' deletions."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from accounts import audit, epochs, events
from accounts.errors import Refused
from accounts.models import Member, Project, Space
from accounts.scope import scope
from memories.forgetting import Fallout, Target
from memories.models import Record, Source
from privacy import openings, workspace
from privacy.models import Hold

# In a shared space, these retell several members' words, and are no one member's.
NARRATIVES = (Record.Kind.EPISODE, Record.Kind.SUMMARY)


@dataclass(frozen=True)
class Held:
    """A hold on a member covers their own spaces, and what they wrote in shared ones."""

    space_ids: frozenset[UUID]
    member_ids: frozenset[UUID]

    @property
    def rows(self) -> Q:
        said = Q(author_id__in=self.member_ids) & ~Q(kind__in=NARRATIVES)
        corrected = Record.objects.filter(editor_id__in=self.member_ids, space__member=None)
        return Q(space_id__in=self.space_ids) | said | Q(id__in=corrected.values("id"))

    def covers(self, row: Source | Record) -> bool:
        said = row.author_id in self.member_ids and row.kind not in NARRATIVES
        corrected = isinstance(row, Record) and row.editor_id in self.member_ids and row.space.member_id is None
        return row.space_id in self.space_ids or said or corrected


def held() -> Held:
    covered = list(Hold.objects.values_list("member_id", "project_id"))
    if not covered:
        return Held(frozenset(), frozenset())
    if (None, None) in covered:
        return Held(frozenset(workspace.space_ids()), frozenset(workspace.members().values_list("id", flat=True)))
    members = frozenset(member for member, _project in covered if member)
    spaces = Space.objects.filter(Q(member__in=members) | Q(project__in=[project for _member, project in covered]))
    return Held(frozenset(spaces.values_list("id", flat=True)), members)


def place(admin: Member, target: Member | Project | None, reason: str) -> Hold:
    reason = openings.checked_reason(reason)
    with scope(admin.workspace_id):
        # Waits for deletions under way, so that none commits after the hold.
        epochs.hold(workspace.space_ids())
        hold = Hold.objects.create(
            workspace_id=admin.workspace_id, placed_by=admin, reason=reason, **openings.naming(target)
        )
        audit.record("hold.place", admin, target.id if target else None, hold=hold.id)
    return hold


def release(admin: Member, hold_id: UUID) -> None:
    with scope(admin.workspace_id):
        hold = get_object_or_404(Hold, id=hold_id)
        audit.record("hold.release", admin, hold.member_id or hold.project_id, hold=hold.id)
        events.deleted(hold.id)
        hold.delete()


def respect(target: Target, fallout: Fallout, by: Member | None) -> None:
    """Called as anything is forgotten. An erasure goes round what is held; a person's deletion of it is refused."""
    if not (target.erasure or by):
        return
    covers = held().covers
    sources = {key: source for key, source in fallout.deleted.items() if covers(source)}
    records = [key for key, record in fallout.records.items() if covers(record)]
    if not target.erasure and (sources or records):
        raise Refused(_("This is under a legal hold, so it cannot be deleted now. An admin can tell you more."))
    for key in sources:
        del fallout.deleted[key]
    for key in records:
        del fallout.records[key]


def require_unheld(space_id: UUID, author_id: UUID | None) -> None:
    """What was moved out from under a hold could then be deleted."""
    covered = held()
    if space_id in covered.space_ids or author_id in covered.member_ids:
        raise Refused(
            _("This is under a legal hold, so it cannot be moved or deleted now. An admin can tell you more.")
        )
