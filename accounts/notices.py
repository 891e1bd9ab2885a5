"""Nothing happens to a member's data unseen: whoever else corrects, deletes or copies it leaves them a notice."""

from collections.abc import Collection, Iterable
from datetime import timedelta
from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import Member, Notice, Project
from accounts.scope import in_force

SHOWN_IN_PROJECT = timedelta(days=30)
REMOVAL_SHOWN = timedelta(days=14)
_DECIDED = _("%(name)s decided on a memory that awaited review.")
# By the action's name in the audit log.
SENTENCES = {
    "memory.correct": _("%(name)s corrected a memory."),
    "memory.retract": _("%(name)s marked a memory as never true."),
    "memory.restore": _("%(name)s made a memory current again."),
    "memory.expiry": _("%(name)s changed when a memory expires."),
    "memory.forget": _("%(name)s deleted something for good."),
    **dict.fromkeys(("memory.review_keep", "memory.review_replace", "memory.review_drop"), _DECIDED),
    "member.export": _("%(name)s downloaded a copy of your data."),
    "member.reset_link": _("%(name)s made a link to reset your password."),
    "member.password": _("%(name)s set your password."),
    "token.add": _("%(name)s made an API token that acts as you."),
    "second_factor.remove": _("%(name)s removed your second factor."),
    "request.copy": _("%(name)s downloaded passages that name someone who had asked for a copy."),
    "request.restrict": _("%(name)s set some data aside, for a privacy request."),
    "persona.withdraw": _("%(name)s withdrew a shared persona. You keep a copy of it, with your memories."),
    "project.join": _("%(name)s added %(member)s to the project."),
    "project.enter": _("%(name)s joined the project as an admin, and could then read what is shared in it."),
    "project.leave": _("%(name)s removed you from the project."),
}


def tell_owners(action: str, by: Member | None, target_id: UUID | None, owner_ids: Collection[UUID]) -> None:
    """The owners are members and projects. A project's members are told of what an admin does to it from outside."""
    # Without a member, memory is changed by natmem itself, as its owners or a policy have asked.
    if action not in SENTENCES or (by is None and action.startswith("memory.")):
        return
    if not set(owner_ids) - {by.id if by else None}:
        return
    owners = list(Member.objects.filter(id__in=owner_ids))
    tell(owners, action, by, target_id=target_id)
    if by and by.is_admin:
        for project in Project.objects.filter(id__in=owner_ids).exclude(memberships__member=by):
            others = [each for each in ever_in(project) if each not in owners]
            tell(others, action, by, target_id=target_id, project_id=project.id)


def tell(members: Iterable[Member], action: str, by: Member | None, **fields: UUID | str | None) -> None:
    Notice.objects.bulk_create(
        Notice(workspace_id=in_force().workspace_id, member=member, action=action, by=by, **fields)
        for member in members
        if member != by and member.has_usable_password()
    )


def ever_in(project: Project) -> QuerySet[Member]:
    """What a member said in a project stays there when they leave."""
    return Member.objects.filter(spaces__project=project).distinct()


def entries_into(project: Project, member: Member) -> QuerySet[Notice]:
    """Shown in the project for a month, and on the Privacy page for good."""
    recent = member.notices.filter(project_id=project.id, created_at__gt=timezone.now() - SHOWN_IN_PROJECT)
    return recent.filter(action="project.enter").select_related("by").order_by("-created_at")


def removals_of(member: Member) -> QuerySet[Notice]:
    """The projects that someone has lately removed them from, and that they are still out of."""
    recent = member.notices.filter(action="project.leave", created_at__gt=timezone.now() - REMOVAL_SHOWN)
    name = Subquery(Project.objects.filter(id=OuterRef("project_id")).values("name"))
    out = recent.exclude(project_id__in=member.memberships.values("project_id")).annotate(project_name=name)
    return out.exclude(project_name=None).select_related("by").order_by("-created_at")
