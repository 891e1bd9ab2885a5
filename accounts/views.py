"""A member's own pages: projects, account and API tokens."""

from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts import members, notices, preferences, projects, second_factor, tokens
from accounts.models import Member, Project
from accounts.pages import (
    MemberRequest,
    back,
    choose_project,
    current_project,
    go,
    id_to_create,
    member_page,
    optional_id,
)


@member_page
def project_list(request: MemberRequest) -> HttpResponse:
    member = request.user
    if request.method == "POST":
        made = Project.objects.filter(id=(new_id := id_to_create(request))).first()
        choose_project(request, made or projects.create(member, request.POST.get("name", ""), id=new_id))
        return back(request)
    everyone = Member.objects.filter(workspace_id=member.workspace_id, is_active=True).order_by("name")
    rows = [
        {
            "project": project,
            "membership": project.memberships.get(member=member),
            "members": everyone.filter(memberships__project=project),
            "entries": notices.entries_into(project, member),
            "others": everyone.exclude(memberships__project=project),
        }
        for project in projects.of(member)
    ]
    return render(request, "accounts/projects.html", {"rows": rows})


@require_POST
@member_page
def switch_project(request: MemberRequest) -> HttpResponse:
    choose_project(request, current_project(request))
    return go(request, reverse("memories" if request.POST.get("section") == "memory" else "home"))


@require_POST
@member_page
def set_reads_personal(request: MemberRequest, project_id: UUID) -> HttpResponse:
    projects.set_reads_personal(request.user, projects.get(request.user, project_id), "on" in request.POST)
    return back(request)


@require_POST
@member_page
def add_to_project(request: MemberRequest, project_id: UUID) -> HttpResponse:
    project, member_id = projects.get(request.user, project_id), optional_id(request.POST.get("member"))
    projects.join(project, get_object_or_404(project.workspace.members, id=member_id, is_active=True), request.user)
    return back(request)


@member_page
def account(request: MemberRequest) -> HttpResponse:
    if request.method == "POST":
        preferences.set_locale(request.user, request.POST.get("language", ""), request.POST.get("time_zone", ""))
        preferences.set_theme(request.user, request.POST.get("theme", ""))
        with preferences.in_locale_of(request.user):
            messages.success(request, _("Saved."))
        return back(request)
    context = {
        "languages": settings.LANGUAGES,
        "zones": preferences.time_zones(),
        "has_second_factor": second_factor.is_set_up(request.user),
    }
    return render(request, "accounts/account.html", context)


@require_POST
@member_page
def change_password(request: MemberRequest) -> HttpResponse:
    members.confirm_password(request.user, request.POST.get("current", ""))
    members.set_password(request.user, request.POST.get("new", ""), request.user)
    if "revoke_tokens" in request.POST:
        tokens.revoke_all(request.user)
    update_session_auth_hash(request, request.user)
    messages.success(request, _("Your password is changed, and your other devices are signed out."))
    return back(request)


@require_POST
@member_page
def revoke_token(request: MemberRequest, token_id: UUID) -> HttpResponse:
    tokens.revoke(request.user, get_object_or_404(request.user.tokens, id=token_id).id)
    return go(request, reverse("tokens"))
