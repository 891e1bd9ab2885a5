"""Who is an admin, and who may sign in."""

from django.contrib.sessions.models import Session
from django.utils.translation import gettext as _

from accounts import audit, epochs, events
from accounts.errors import Refused
from accounts.models import Member, Space, Workspace
from accounts.scope import scope


def set_admin(member: Member, is_admin: bool, by: Member | None) -> None:
    with scope(member.workspace_id):
        if not is_admin:
            keep_an_admin(member)
        member.is_admin = is_admin
        member.save(update_fields=["is_admin"])
        audit.record("member.role", by, member.id, admin=is_admin)


def deactivate(member: Member, by: Member | None) -> None:
    """Their memory stays. Their sign-ins and tokens are deleted, so reactivating revives no lost phone."""
    with scope(member.workspace_id):
        keep_an_admin(member)
        epochs.advance(Space.objects.filter(member=member).values_list("id", flat=True))
        member.is_active = False
        member.save(update_fields=["is_active"])
        end_access(member)
        audit.record("member.deactivate", by, member.id)


def reactivate(member: Member, by: Member | None) -> None:
    if not member.has_usable_password():
        raise Refused(_("An erased member cannot come back. Invite them again."))
    with scope(member.workspace_id):
        member.is_active = True
        member.save(update_fields=["is_active"])
        audit.record("member.reactivate", by, member.id)


def end_access(member: Member) -> None:
    for token in member.tokens.all():
        events.deleted(token.id)
        token.delete()
    end_sign_ins(member)


def end_sign_ins(member: Member, spared_key: str | None = None) -> None:
    sessions = Session.objects.exclude(pk=spared_key).iterator()
    theirs = [each.pk for each in sessions if each.get_decoded().get("_auth_user_id") == str(member.id)]
    Session.objects.filter(pk__in=theirs).delete()
    events.access_changed(member.id)


def keep_an_admin(leaving: Member) -> None:
    # Locked, or two admins could each remove the other at the same moment.
    Workspace.objects.select_for_update(no_key=True).get(id=leaving.workspace_id)
    admins = Member.objects.filter(workspace_id=leaving.workspace_id, is_admin=True, is_active=True)
    if list(admins.values_list("id", flat=True)[:2]) == [leaving.id]:
        raise Refused(_("%(name)s is the last admin. Make someone else an admin first.") % {"name": leaving.name})
