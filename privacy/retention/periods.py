"""How long a workspace, and each of its projects, keeps each kind of thing."""

from collections.abc import Mapping
from uuid import UUID

from django.utils.translation import gettext as _

from accounts import audit
from accounts.errors import Refused
from accounts.models import Member, Project
from accounts.scope import scope
from privacy.models import Period

LONGEST_DAYS = 36_500
# Days by kind, where None is for ever.
Policy = Mapping[str, int | None]
# By project. The workspace's is under None.
Policies = dict[UUID | None, Policy]


def stored() -> Policies:
    policies: dict[UUID | None, dict[str, int | None]] = {None: {}}
    for period in Period.objects.all():
        policies.setdefault(period.project_id, {})[period.kind] = period.days
    return dict(policies)


def kinds(project: Project | None) -> list[Period.Kind]:
    return [kind for kind in Period.Kind if not (project and kind == Period.Kind.AUDIT_LOG)]


def checked(project: Project | None, policy: Policy) -> Policy:
    for kind, days in policy.items():
        if kind not in kinds(project):
            raise Refused(_("A period can be set here only for: %(kinds)s.") % {"kinds": ", ".join(kinds(project))})
        if days is not None and not 1 <= days <= LONGEST_DAYS:
            raise out_of_range()
    return policy


def out_of_range() -> Refused:
    return Refused(_("A period is a whole number of days, from 1 to %(most)s.") % {"most": f"{LONGEST_DAYS:,}"})


def save(admin: Member, project: Project | None, policy: Policy) -> None:
    """Replaces the whole policy. For a kind that is left out, a project follows the workspace."""
    checked(project, policy)
    with scope(admin.workspace_id):
        Period.objects.filter(project=project).delete()
        Period.objects.bulk_create(
            (Period(workspace_id=admin.workspace_id, project=project, kind=k, days=d) for k, d in policy.items()),
            ignore_conflicts=True,
        )
        audit.record("retention.set", admin, project.id if project else None, **policy)
