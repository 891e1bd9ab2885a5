"""Legal holds, erasures, restrictions and periods of retention."""

from collections.abc import Collection
from uuid import UUID

from django.utils import translation
from django.utils.translation import gettext as _

from accounts.models import JournalEntry, Member, Project, Workspace
from accounts.scope import scope
from operations.backups.replay.later import Later
from privacy.models import Hold, Period, PrivacyRequest
from privacy.requests import erasure, handover, restriction
from privacy.workspace import members, space_ids

Status = PrivacyRequest.Status


def hold_and_erase(workspace: Workspace, later: Later) -> int:
    """In their own order: a hold keeps what it covers only from an erasure that ran while it stood."""
    count, finished = _without_entries(workspace, later), later.last("erasure.run")
    for entry in later.of("hold.place", "hold.release", "erasure.begin", "erasure.run"):
        if not _is_in(workspace, entry):
            continue
        if entry.action == "hold.place":
            _place(workspace, entry)
        elif entry.action == "hold.release":
            count += _release(workspace, [UUID(entry.details["hold"])])
        elif entry.action == "erasure.begin":
            _begin(workspace, entry)
        if entry.action == "erasure.run" or (entry.action == "erasure.begin" and entry.target_id not in finished):
            count += _erase(workspace, entry)
    return count


def _without_entries(workspace: Workspace, later: Later) -> int:
    """natmem 0.1.0 left only tombstones of a release or an erasure."""
    with scope(workspace.id):
        released = later.marked(Hold.objects.all()) - {UUID(each.details["hold"]) for each in later.of("hold.release")}
    noted = {entry.details["member"] for entry in later.of("erasure.begin", "erasure.run")} - {None}
    count = _release(workspace, released)
    return count + sum(erasure.repeat(member, later.gone) for member in workspace.members.exclude(id__in=noted))


def _release(workspace: Workspace, hold_ids: Collection[UUID]) -> int:
    with scope(workspace.id):
        if count := Hold.objects.filter(id__in=hold_ids).delete()[0]:
            erasure.take_up_held()
    return count


def _erase(workspace: Workspace, entry: JournalEntry) -> bool:
    with scope(workspace.id):
        request = PrivacyRequest.objects.filter(id__in=[entry.target_id]).exclude(started_at=None).first()
    if request:
        erasure.run_at_once(request)
    return bool(request)


def _begin(workspace: Workspace, entry: JournalEntry) -> None:
    with scope(workspace.id), scope(workspace.id, space_ids()):
        if not (request := _request(workspace, entry, PrivacyRequest.Kind.ERASURE)):
            return
        if request.member:
            _hand_over(request.member, entry)
        request.chosen, request.keeps_account = [*map(UUID, entry.details["chosen"])], entry.details["keeps_account"]
        request.status, request.started_at, request.closed_at = Status.ERASING, entry.created_at, None
        request.save()


def _request(workspace: Workspace, entry: JournalEntry, kind: str) -> PrivacyRequest | None:
    """It is filed again if the backup lacks it, unless it is about a member who is newer than the backup too."""
    member, admin = workspace.members.filter(id=entry.details["member"]).first(), _actor(workspace, entry)
    if entry.details["member"] and not member and not entry.details["chosen"]:
        return None
    filed = {"workspace": workspace, "kind": kind, "member": member, "filed_by": admin, "created_at": entry.created_at}
    names = [member.name] if member else []
    request = PrivacyRequest.objects.get_or_create(filed | {"names": names}, id=entry.target_id)[0]
    request.handled_by = admin
    return request


def _place(workspace: Workspace, entry: JournalEntry) -> None:
    with scope(workspace.id):
        member, project = (
            rows.filter(id__in=[entry.target_id]).first() for rows in (workspace.members, Project.objects)
        )
        if entry.target_id and not (member or project):
            return
        admin = _actor(workspace, entry)
        with translation.override(admin.language or "en"):
            reason = _("Placed after the backup that was restored, which holds no reason for it.")
        fields = {"workspace": workspace, "placed_by": admin, "member": member, "project": project}
        Hold.objects.create(id=entry.details["hold"], created_at=entry.created_at, reason=reason, **fields)


def _hand_over(member: Member, entry: JournalEntry) -> None:
    """An heir who is newer than the backup has an admin stand in."""
    others = members().filter(is_active=True).exclude(id=member.id).order_by("-is_admin", "created_at")
    if heir := others.filter(id=entry.details["heir"]).first() or others.first():
        handover.hand_over(
            heir, member, heir, handover.ids(member).intersection(map(UUID, entry.details["handed_over"]))
        )


def restrict(workspace: Workspace, later: Later) -> None:
    lifted = later.last("request.lift")
    for entry in later.of("request.restrict"):
        if _is_in(workspace, entry) and entry.target_id not in lifted:
            with scope(workspace.id), scope(workspace.id, space_ids()):
                if request := _request(workspace, entry, PrivacyRequest.Kind.RESTRICTION):
                    restriction.put_in_force(request, [*map(UUID, entry.details["chosen"])], entry.created_at)


def set_retention(workspace: Workspace, later: Later) -> None:
    """Or a period that was made longer would take, within the hour, what it was meant to keep."""
    policies = {entry.target_id: entry.details for entry in later.of("retention.set") if _is_in(workspace, entry)}
    with scope(workspace.id):
        for project_id, policy in policies.items():
            project = Project.objects.filter(id__in=[project_id]).first()
            if project or project_id is None:
                Period.objects.filter(project=project).delete()
                for kind in policy.keys() & set(Period.Kind.values):
                    Period.objects.create(workspace=workspace, project=project, kind=kind, days=policy[kind])


def _is_in(workspace: Workspace, entry: JournalEntry) -> bool:
    return entry.details["workspace"] == str(workspace.id)


def _actor(workspace: Workspace, entry: JournalEntry) -> Member:
    """An admin who is newer than the backup has the oldest one stand in."""
    actor = workspace.members.filter(id=entry.details["by"]).first()
    return actor or workspace.members.order_by("-is_admin", "created_at")[0]
