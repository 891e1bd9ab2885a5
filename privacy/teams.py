"""What only an admin does to a project."""

from django.db.models import Q
from django.utils.translation import gettext as _

from accounts import audit, epochs, events, journal, notices, projects, spaces
from accounts.errors import Refused
from accounts.models import Member, Project
from accounts.scope import scope
from accounts.text import checked_name
from chat import rehoming
from jobs.models import Job
from memories import actions, ledger
from memories.models import Record, Source
from privacy import holds, openings, workspace
from privacy.content import content_models, hangs_on


def create(admin: Member, name: str) -> Project:
    """With nobody in it yet."""
    with scope(admin.workspace_id):
        project = Project.objects.create(workspace_id=admin.workspace_id, name=checked_name(name))
        spaces.shared_space(project)
        audit.record("project.create", admin, project.id)
    return project


def needs_reason(admin: Member, project: Project) -> bool:
    """To join a project is to read all that others have shared in it."""
    is_in = project.memberships.filter(member=admin).exists()
    return not is_in and notices.ever_in(project).exclude(id=admin.id).exists()


def add_member(admin: Member, project: Project, member: Member, reason: str = "") -> None:
    """Its members, past and present, are told whom an admin lets in from outside."""
    with scope(admin.workspace_id):
        if project.memberships.filter(member=member).exists():
            return
        if needs_reason(admin, project):
            if member == admin and not reason.strip():
                raise Refused(_("To join a project of others, give a reason. Its members will see it."))
            reason = openings.checked_reason(reason) if reason.strip() else ""
            action = "project.enter" if member == admin else "project.join"
            told = notices.ever_in(project).exclude(id=member.id)
            notices.tell(told, action, admin, project_id=project.id, target_id=member.id, reason=reason)
        projects.join(project, member, admin)


def rename(admin: Member, project: Project, name: str) -> None:
    _require_named(project)
    with scope(admin.workspace_id):
        project.name = checked_name(name)
        project.save(update_fields=["name"])
        audit.record("project.rename", admin, project.id)


def delete(by: Member | None, project: Project) -> None:
    """With all that is shared in it. What its members kept there privately moves to their personal projects."""
    _require_named(project)
    with scope(project.workspace_id), journal.deleting(project.id):
        space_ids = workspace.space_ids(project=project)
        epochs.advance(space_ids)
        if space_ids & holds.held().space_ids:
            raise Refused(_("This is under a legal hold, so it cannot be deleted now."))
        inside = Q(space_id__in=space_ids)
        with audit.crossing(space_ids, "forget", by):
            shared = inside & Q(space__member=None)
            sources = list(Source.objects.filter(shared).values_list("id", flat=True))
            records = list(Record.objects.filter(shared, source=None).values_list("id", flat=True))
            actions.forget(actions.Target(sources=sources, unlearned=records), by)
            rehoming.move_private_spaces(project, by)
            for model in (model for model in content_models() if not hangs_on(model)):
                actions.remove_rows(model._default_manager.filter(inside))
        Job.objects.filter(inside).delete()
        for member_id in project.memberships.values_list("member_id", flat=True):
            events.access_changed(member_id)
        ledger.tombstones.leave([ledger.tombstones.of_deleted(project.id)])
        audit.record("project.delete", by, project.id)
        project.spaces.all().delete()
        project.delete()


def _require_named(project: Project) -> None:
    if project.kind != Project.Kind.NAMED:
        raise Refused(_("%(project)s cannot be renamed or deleted.") % {"project": project})
