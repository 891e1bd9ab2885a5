"""Secret addresses that a phone's calendar subscribes to. Each is shown once."""

import hashlib
import secrets
from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit, events, projects, spaces
from accounts.errors import Refused
from accounts.models import Member
from accounts.scope import member_scope
from accounts.text import checked_name
from agenda.models import CalendarAddress

MOST = 20


def of(member: Member) -> QuerySet[CalendarAddress]:
    return CalendarAddress.objects.filter(space__member=member).order_by("created_at")


def add(member: Member, label: str) -> str:
    """Its key, which begins with the member's id, since nothing in a space can be read before its owner is known."""
    key, space = member.id.hex + secrets.token_hex(24), spaces.own_space(member, projects.get(member))
    with member_scope(member):
        if of(member).count() >= MOST:
            raise Refused(_("You can have %(most)d calendar addresses. Revoke one first.") % {"most": MOST})
        address = CalendarAddress.objects.create(space=space, label=checked_name(label), digest=_digest(key))
        audit.record("calendar.add", member, address.id)
    return key


def revoke(member: Member, address_id: UUID) -> None:
    with member_scope(member):
        address = get_object_or_404(of(member), id=address_id)
        audit.record("calendar.revoke", member, address.id)
        events.deleted(address.id)
        address.delete()


def admit(key: str) -> Member:
    try:
        member = get_object_or_404(Member, id=UUID(key[:32]), is_active=True)
    except ValueError:
        raise Http404 from None
    with member_scope(member):
        if not of(member).filter(digest=_digest(key)).update(used_at=timezone.now()):
            raise Http404
    return member


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
