"""An admin reads what is not theirs only for a stated reason and a limited time, and its owners are told."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.errors import Refused
from accounts.models import Member, Project, Space
from accounts.scope import member_scope, scope
from accounts.text import checked
from privacy import workspace
from privacy.models import Opening

LASTS = timedelta(minutes=30)
LONGEST_REASON = 2000


def checked_reason(reason: str) -> str:
    return checked(reason, _("The reason"), LONGEST_REASON).strip()


def begin(admin: Member, targets: Iterable[Member | Project], reason: str) -> list[Opening]:
    fields = {"admin": admin, "reason": checked_reason(reason), "ends_at": timezone.now() + LASTS}
    with scope(admin.workspace_id):
        made = Opening.objects.bulk_create(
            Opening(workspace_id=admin.workspace_id, **fields, **naming(target)) for target in targets
        )
        for opening in made:
            audit.record("memory.open", admin, opening.member_id or opening.project_id, opening=opening.id)
    return made


def end(admin: Member, target: Member | Project) -> None:
    with scope(admin.workspace_id):
        if current(admin).filter(**naming(target)).update(ends_at=timezone.now()):
            audit.record("memory.close", admin, target.id)


def naming(target: Member | Project | None) -> dict[str, Member | Project]:
    return {"member" if isinstance(target, Member) else "project": target} if target else {}


def current(admin: Member) -> QuerySet[Opening]:
    return Opening.objects.filter(admin=admin, ends_at__gt=timezone.now()).order_by("-ends_at")


def shown_to(member: Member) -> QuerySet[Opening]:
    theirs = Q(member=member) | Q(project__in=Project.objects.filter(memberships__member=member))
    return Opening.objects.filter(theirs).select_related("admin", "project").order_by("-created_at")


def closed(admin: Member) -> list[Member | Project]:
    """The members and projects whose memory this admin cannot read now."""
    opened = {admin.id, *(each.member_id or each.project_id for each in current(admin))}
    others = workspace.projects().exclude(memberships__member=admin)
    return [*workspace.members().exclude(id__in=opened - {None}), *others.exclude(id__in=opened - {None})]


def spaces_of(target: Member | Project) -> set[UUID]:
    if isinstance(target, Member):
        return workspace.space_ids(member=target)
    return workspace.space_ids(project=target, member=None)


class Lapsed(Refused):
    def __init__(self, owner: Member | Project) -> None:
        super().__init__(
            _("The memory of %(owner)s is no longer open to you. Open it again, with a reason.") % {"owner": owner}
        )
        self.owner = owner


def lapsed(admin: Member) -> list[Member | Project]:
    """What this admin has opened before, and cannot read now."""
    earlier = {each.member_id or each.project_id for each in Opening.objects.filter(admin=admin)}
    return [each for each in closed(admin) if each.id in earlier]


def require_open(admin: Member, owner_ids: Collection[UUID]) -> None:
    """Those that were open when the admin was shown a form."""
    if gone := [each for each in lapsed(admin) if each.id in owner_ids]:
        raise Lapsed(gone[0])


@contextmanager
def reviewing(admin: Member) -> Iterator[None]:
    """What the admin may see as a member, and whatever they have opened."""
    with member_scope(admin):
        now = current(admin)
        opened = Q(member__in=now.values("member")) | Q(member=None, project__in=now.values("project"))
        with audit.crossing(Space.objects.filter(opened).values_list("id", flat=True), "review", admin):
            yield
