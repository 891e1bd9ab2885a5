"""What only an admin does to a member."""

from django.utils.translation import gettext as _

from accounts import roles, second_factor
from accounts.errors import Refused
from accounts.models import Member
from accounts.scope import scope
from privacy import invitations, workspace


def set_admin(admin: Member, member: Member, is_admin: bool) -> None:
    with scope(admin.workspace_id):
        invitations.discard_void()
        roles.set_admin(member, is_admin, admin)


def set_active(admin: Member, member: Member, is_active: bool) -> None:
    with scope(admin.workspace_id):
        if is_active and workspace.closings(member.id).exists():
            raise Refused(_("An erased member cannot come back. Invite them again."))
        invitations.discard_void()
        (roles.reactivate if is_active else roles.deactivate)(member, admin)


def remove_second_factor(admin: Member, member: Member) -> None:
    """For a member who has lost their phone and their recovery codes. They see that it was done."""
    if member == admin:
        raise Refused(_("Remove your own under Settings, in Account."))
    second_factor.remove(member, admin)
