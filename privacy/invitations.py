"""Links by which a newcomer joins, or a member chooses a new password. Only a hash is stored."""

import hashlib
import secrets
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit, members, tokens
from accounts.errors import Refused
from accounts.models import Member
from accounts.scope import scope
from privacy.models import Invitation

TO_JOIN = timedelta(days=7)
TO_RESET = timedelta(days=1)


def invite(admin: Member, *, is_admin: bool = False) -> str:
    with scope(admin.workspace_id):
        invitation, key = _create(admin, TO_JOIN, is_admin=is_admin)
        audit.record("invitation.create", admin, invitation.id, admin=is_admin)
    return key


def reset_password(admin: Member, member: Member) -> str:
    """Whoever has the link can sign in as the member, so the member is shown that it was made."""
    if not member.is_active:
        raise Refused(_("%(name)s is deactivated.") % {"name": member.name})
    with scope(admin.workspace_id):
        Invitation.objects.filter(member=member).delete()
        audit.record("member.reset_link", admin, member.id, of=[member.id])
        return _create(admin, TO_RESET, member=member)[1]


def link(request: HttpRequest, key: str) -> str:
    site = settings.PUBLIC_URL or request.build_absolute_uri("/")
    return site.rstrip("/") + reverse("join", args=[key])


def waiting(workspace_id: UUID) -> QuerySet[Invitation]:
    return _valid().filter(workspace_id=workspace_id).order_by("created_at")


def revoke(admin: Member, invitation_id: UUID) -> None:
    with scope(admin.workspace_id):
        get_object_or_404(waiting(admin.workspace_id), id=invitation_id).delete()
        audit.record("invitation.revoke", admin, invitation_id)


def find(key: str) -> Invitation | None:
    return _valid().filter(digest=_digest(key)).first()


@transaction.atomic
def accept(invitation: Invitation, name: str, password: str, *, revokes_tokens: bool = False) -> Member:
    if not Invitation.objects.filter(id=invitation.id).delete()[0]:
        raise Refused(_("This link has just been used."))
    if invitation.member:
        members.set_password(invitation.member, password, invitation.member)
        if revokes_tokens:
            tokens.revoke_all(invitation.member)
        return invitation.member
    return members.add(invitation.workspace, name, password, is_admin=invitation.is_admin, by=invitation.made_by)


def discard_void() -> None:
    """Call it before a member gains a role or comes back, which would revive their links."""
    Invitation.objects.exclude(id__in=_valid().values("id")).delete()


def _valid() -> QuerySet[Invitation]:
    """A link dies with its maker's role, or a demoted admin could come back through one, and with the password."""
    usable = Invitation.objects.filter(expires_at__gt=timezone.now(), made_by__is_admin=True, made_by__is_active=True)
    resets = Q(member__is_active=True, created_at__gte=F("member__password_set_at"))
    return usable.filter(Q(member=None) | resets).select_related("made_by", "member", "workspace")


def _create(admin: Member, lasts: timedelta, **fields: object) -> tuple[Invitation, str]:
    key, now = secrets.token_urlsafe(24), timezone.now()
    discard_void()
    invitation = Invitation.objects.create(
        workspace_id=admin.workspace_id, digest=_digest(key), made_by=admin, expires_at=now + lasts, **fields
    )
    return invitation, key


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
