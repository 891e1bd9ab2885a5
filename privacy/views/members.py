from uuid import UUID

import segno
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from accounts import second_factor, sign_in
from accounts.errors import Refused
from accounts.models import Member, Workspace
from accounts.pages import MemberRequest, back, go
from privacy import invitations, staffing, workspace
from privacy.pages import admin_page

Level = Workspace.SecondFactor
LEVELS = {Level.NOBODY: _("Nobody"), Level.ADMINS: _("Admins"), Level.EVERYONE: _("Every member")}


@admin_page
def listing(request: MemberRequest) -> HttpResponse:
    context = {
        "members": workspace.members(),
        "invitations": invitations.waiting(request.user.workspace_id),
        "levels": LEVELS.items(),
    }
    return render(request, "privacy/members.html", context)


@admin_page
def invite(request: MemberRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "privacy/_invite.html")
    return _link(request, invitations.invite(request.user, is_admin="admin" in request.POST), None)


@require_POST
@admin_page
def reset_password(request: MemberRequest, member_id: UUID) -> HttpResponse:
    member = workspace.member(member_id)
    return _link(request, invitations.reset_password(request.user, member), member)


def _link(request: MemberRequest, key: str, member: Member | None) -> HttpResponse:
    link = invitations.link(request, key)
    context = {
        "link": link,
        "member": member,
        "qr_code": segno.make(link).svg_data_uri(light="white"),
        "is_local": any(f"//{host}" in link for host in ("localhost", "127.0.0.1", "[::1]")),
    }
    return render(request, "privacy/_link.html", context)


@require_POST
@admin_page
def revoke(request: MemberRequest, invitation_id: UUID) -> HttpResponse:
    invitations.revoke(request.user, invitation_id)
    return back(request)


@require_POST
@admin_page
def set_role(request: MemberRequest, member_id: UUID) -> HttpResponse:
    staffing.set_admin(request.user, workspace.member(member_id), "admin" in request.POST)
    return go(request, reverse("home" if member_id == request.user.id else "admin-members"))


@require_POST
@admin_page
def set_active(request: MemberRequest, member_id: UUID) -> HttpResponse:
    staffing.set_active(request.user, workspace.member(member_id), "active" in request.POST)
    return back(request)


@require_POST
@admin_page
def remove_second_factor(request: MemberRequest, member_id: UUID) -> HttpResponse:
    staffing.remove_second_factor(request.user, workspace.member(member_id))
    return back(request)


@require_POST
@admin_page
def require_second_factor(request: MemberRequest) -> HttpResponse:
    level = next((each for each in Level if str(each) == request.POST.get("level")), None)
    if level is None:
        raise Refused(_("Choose who must have a second factor."))
    second_factor.require(request.user, level)
    messages.success(request, _("Saved."))
    return back(request)


def join(request: HttpRequest, key: str) -> HttpResponse:
    invitation = invitations.find(key)
    if invitation is None or request.method != "POST":
        return render(request, "privacy/join.html", {"invitation": invitation}, status=200 if invitation else 404)
    name = request.POST.get("username", "")
    try:
        password, revokes = request.POST.get("password", ""), "revoke_tokens" in request.POST
        return sign_in.welcome(request, invitations.accept(invitation, name, password, revokes_tokens=revokes))
    except Refused as refusal:
        context = {"invitation": invitation, "error": refusal, "name": name}
        return render(request, "privacy/join.html", context, status=422)
