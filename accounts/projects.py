"""Projects, and who is in them."""

from collections import Counter, defaultdict
from uuid import UUID

from django.db.models import Case, QuerySet, When
from django.db.models.functions import Lower
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from accounts import audit, epochs, events, notices, spaces
from accounts.errors import Refused
from accounts.models import Member, Membership, Project
from accounts.scope import scope
from accounts.text import checked_name


def of(member: Member) -> list[Project]:
    fixed_first = Case(When(kind=Project.Kind.PERSONAL, then=0), When(kind=Project.Kind.EVERYONE, then=1), default=2)
    with scope(member.workspace_id):
        own = list(_open_to(member).order_by(fixed_first, Lower("name"), "created_at"))
        namesakes = defaultdict(list)
        for project in own:
            namesakes[project.title.casefold()].append(project)
        for alike in namesakes.values():
            if len(alike) > 1:
                _tell_apart([each for each in alike if each.name], member)
    return own


def _tell_apart(alike: list[Project], member: Member) -> None:
    """By who else is in each, and where that is the same, by a number."""
    seen: Counter[str] = Counter()
    for project in alike:
        others = project.memberships.exclude(member=member).order_by("created_at")
        names = ", ".join(others.values_list("member__name", flat=True)[:2])
        seen[hint := _("with %(names)s") % {"names": names} if names else _("only you")] += 1
        project.hint = hint if seen[hint] == 1 else f"{hint}, {seen[hint]}"


def get(member: Member, project_id: UUID | None = None) -> Project:
    """One of the member's projects; without an id, that of their token, or else the personal one."""
    project_id = project_id or member.confined_to
    which = {"id": project_id} if project_id else {"kind": Project.Kind.PERSONAL}
    with scope(member.workspace_id):
        return get_object_or_404(_open_to(member), **which)


def named(member: Member, name: str | None) -> Project:
    """By name or id, as a command gives it; without one, the personal project."""
    if name is None:
        return get(member)
    own = of(member)
    found = [each for each in own if name.casefold() in (each.title.casefold(), str(each.id))]
    if len(found) != 1:
        choices = "".join(f"\n  {each.id}  {each}" for each in found or own)
        raise Refused(
            f"{member.name} has {'more than one' if found else 'no'} project named {name}. Choose from:{choices}"
        )
    return found[0]


def _open_to(member: Member) -> QuerySet[Project]:
    joined = Project.objects.filter(memberships__member=member)
    return joined.filter(id=member.confined_to) if member.confined_to else joined


def everyone(workspace_id: UUID) -> Project:
    with scope(workspace_id):
        return Project.objects.get(kind=Project.Kind.EVERYONE)


def create(member: Member, name: str, **fields: UUID) -> Project:
    with scope(member.workspace_id):
        project = Project.objects.create(workspace_id=member.workspace_id, name=checked_name(name), **fields)
        audit.record("project.create", member, project.id)
        join(project, member, by=member)
    return project


def join(project: Project, member: Member, by: Member | None) -> None:
    with scope(project.workspace_id):
        if member.workspace_id != project.workspace_id:
            raise Refused(_("That member is not in this workspace."))
        if project.kind == Project.Kind.PERSONAL and project.memberships.exists():
            raise Refused(_("A personal project cannot be shared."))
        Membership.objects.get_or_create(workspace_id=project.workspace_id, project=project, member=member)
        spaces.own_space(member, project)
        spaces.shared_space(project)
        audit.record("project.join", by, project.id, member=member.id)
        events.access_changed(member.id)


def leave(project: Project, member: Member, by: Member | None) -> None:
    """The member's private space in the project is kept, and is theirs again if they rejoin."""
    if project.kind != Project.Kind.NAMED:
        raise Refused(_("Nobody can leave %(project)s.") % {"project": project})
    with scope(project.workspace_id):
        epochs.advance(project.spaces.values_list("id", flat=True))
        for row in (*project.memberships.filter(member=member), *member.tokens.filter(project=project)):
            events.deleted(row.id)
            row.delete()
        audit.record("project.leave", by, project.id, member=member.id)
        notices.tell([member], "project.leave", by, project_id=project.id)
        events.access_changed(member.id)


def set_reads_personal(member: Member, project: Project, reads: bool) -> None:
    with scope(member.workspace_id):
        epochs.advance([spaces.own_space(member, project).id])
        project.memberships.filter(member=member).update(reads_personal=reads)
        audit.record("project.reads_personal", member, project.id, on=reads)
