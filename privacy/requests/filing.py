"""Filing a privacy request, and closing one."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.errors import Refused
from accounts.models import Member
from accounts.scope import scope
from accounts.text import checked, checked_name
from privacy.models import PrivacyRequest

LONGEST_NOTE = 10_000
MOST_NAMES = 50
Kind, Status = PrivacyRequest.Kind, PrivacyRequest.Status


def visible_to(member: Member) -> QuerySet[PrivacyRequest]:
    """Open ones first, soonest due first."""
    requests = PrivacyRequest.objects.select_related("member", "filed_by", "handled_by")
    requests = requests.order_by(F("closed_at").desc(nulls_first=True), "created_at")
    return requests if member.is_admin else requests.filter(member=member)


def get(member: Member, request_id: UUID) -> PrivacyRequest:
    with scope(member.workspace_id):
        return get_object_or_404(visible_to(member), id=request_id)


def file(
    by: Member, kind: str, member: Member | None, note: str = "", names: Sequence[str] = (), keeps_account: bool = False
) -> PrivacyRequest:
    """For a member, or without one, for whoever the names stand for."""
    if kind not in Kind.values:
        raise Refused(_("A request is for access, correction, erasure or restriction."))
    if kind == Kind.CORRECTION and not note.strip():
        raise Refused(_("Say what is wrong, and what it should be."))
    with scope(by.workspace_id):
        if member and PrivacyRequest.objects.filter(member=member, kind=kind, closed_at=None).exclude(
            kind=Kind.CORRECTION
        ):
            raise Refused(_("A request of this kind is already waiting."))
        request = PrivacyRequest.objects.create(
            workspace_id=by.workspace_id,
            kind=kind,
            member=member,
            filed_by=by,
            note=checked(note, _("The note"), LONGEST_NOTE, may_be_empty=True).strip(),
            names=_checked_names([member.name, *names] if member else names),
            keeps_account=keeps_account,
        )
        audit.record("request.file", by, request.id, member=request.member_id, **{kind: True})
    return request


def set_names(admin: Member, request: PrivacyRequest, names: Sequence[str]) -> None:
    with scope(admin.workspace_id):
        request = locked(request, Status.OPEN)
        request.names = _checked_names(names)
        request.save(update_fields=["names"])
        audit.record("request.names", admin, request.id, names=len(request.names))


def close(by: Member, request: PrivacyRequest, status: str, answer: str = "") -> None:
    """An erasure or a restriction is done only by carrying it out."""
    if status == Status.DONE and request.kind in (Kind.ERASURE, Kind.RESTRICTION):
        raise Refused(_("This request is done only by carrying it out."))
    if status == Status.DECLINED and not answer.strip():
        raise Refused(_("Say why the request is declined."))
    with scope(by.workspace_id):
        request = locked(request, Status.OPEN)
        request.answer = checked(answer, _("The answer"), LONGEST_NOTE, may_be_empty=True).strip()
        request.status, request.handled_by, request.closed_at = status, by, timezone.now()
        request.save()
        audit.record(f"request.{status}", by, request.id)


def withdraw(member: Member, request: PrivacyRequest) -> None:
    if member.id not in (request.member_id, request.filed_by_id):
        raise Refused(_("Only whoever filed a request, or its subject, can withdraw it."))
    close(member, request, Status.WITHDRAWN)


def locked(request: PrivacyRequest, status: str, kind: str | None = None) -> PrivacyRequest:
    """The request as it now is, so that two admins cannot both act on it."""
    current = PrivacyRequest.objects.select_for_update(no_key=True).get(id=request.id)
    if kind and current.kind != kind:
        raise Refused(_("This request asks for something else."))
    if current.status != status:
        raise Refused(_("This request has been dealt with meanwhile."))
    return current


def _checked_names(names: Sequence[str]) -> list[str]:
    cleaned = list(dict.fromkeys(checked_name(name) for name in names if name.strip()))
    if not 1 <= len(cleaned) <= MOST_NAMES:
        raise Refused(_("Give at least one name, and at most %(most)d.") % {"most": MOST_NAMES})
    return cleaned
