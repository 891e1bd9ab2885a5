"""Workspaces and their members."""

from django.contrib.auth.hashers import check_password
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit, events, journal, passwords, projects
from accounts.errors import Refused
from accounts.models import Member, Project, Workspace
from accounts.scope import scope
from accounts.text import checked, checked_name

DEFAULT_WORKSPACE = "Home"
SHORTEST_PASSWORD = 8
LONGEST_PASSWORD = 1000


def named(name: str) -> Member:
    if member := Member.objects.filter(name__iexact=_sign_in_name(name)).first():
        return member
    raise Refused(_("There is no member named %(name)s.") % {"name": name})


def add(workspace: Workspace, name: str, password: str, *, is_admin: bool = False, by: Member | None = None) -> Member:
    member = Member(workspace=workspace, name=_sign_in_name(name), is_admin=is_admin)
    member.set_password(_checked_password(password))
    with scope(workspace.id):
        try:
            member.save()
        except IntegrityError:
            raise Refused(_("The name %(name)s is taken.") % {"name": member.name}) from None
        audit.record("member.add", by, member.id, admin=is_admin)
        projects.join(Project.objects.create(workspace=workspace, kind=Project.Kind.PERSONAL), member, by)
        projects.join(projects.everyone(workspace.id), member, by)
    return member


@transaction.atomic
def add_to_named_workspace(workspace_name: str | None, name: str, password: str, *, is_admin: bool = False) -> Member:
    return add(_workspace(checked_name(workspace_name or DEFAULT_WORKSPACE)), name, password, is_admin=is_admin)


def rename(member: Member, name: str) -> None:
    """It is also the name that they sign in with."""
    with scope(member.workspace_id):
        try:
            Member.objects.filter(id=member.id).update(name=(name := _sign_in_name(name)))
        except IntegrityError:
            raise Refused(_("The name %(name)s is taken.") % {"name": name}) from None
        member.name = name
        audit.record("member.rename", member, member.id)


def set_password(member: Member, password: str, by: Member | None) -> None:
    """Also ends the member's sign-ins, which are signed with the old password, and any link to reset it."""
    member.set_password(_checked_password(password))
    with scope(member.workspace_id):
        replaced = Member.objects.select_for_update(no_key=True).get(id=member.id).password
        member.password_set_at = timezone.now()
        member.save(update_fields=["password", "password_set_at"])
        journal.note("member.password", member.id, sealed=passwords.seal(member.password, replaced))
        audit.record("member.password", by, member.id, of=[member.id])
        events.access_changed(member.id)


def confirm_password(member: Member, password: str) -> None:
    # The member's own method would store a stronger hash where there is one, and so end this very sign-in.
    if not check_password(password, member.password):
        raise Refused(_("That is not your current password."))


def _workspace(name: str) -> Workspace:
    workspace, is_new = Workspace.objects.get_or_create(name__iexact=name, defaults={"name": name})
    if is_new:
        with scope(workspace.id):
            Project.objects.create(workspace=workspace, kind=Project.Kind.EVERYONE)
            audit.record("workspace.create", None, workspace.id)
    return workspace


def _sign_in_name(name: str) -> str:
    # Normalised as the sign-in form does it, or a name typed in full-width letters could never sign in.
    return checked_name(Member.normalize_username(name))


def _checked_password(password: str) -> str:
    if len(checked(password, _("The password"), LONGEST_PASSWORD)) < SHORTEST_PASSWORD:
        raise Refused(_("The password needs at least %(count)d characters.") % {"count": SHORTEST_PASSWORD})
    return password
