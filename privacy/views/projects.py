from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts import projects
from accounts.errors import Refused
from accounts.models import Project
from accounts.pages import MemberRequest, back, done, optional_id
from privacy import teams, workspace
from privacy.pages import admin_page


@admin_page
def listing(request: MemberRequest) -> HttpResponse:
    if request.method == "POST":
        teams.create(request.user, request.POST.get("name", ""))
        return back(request)
    everyone = workspace.members()
    rows = [
        {
            "project": project,
            "members": everyone.filter(memberships__project=project),
            "others": everyone.filter(is_active=True).exclude(memberships__project=project),
        }
        for project in workspace.projects().filter(kind=Project.Kind.NAMED)
    ]
    return render(request, "privacy/projects.html", {"rows": rows})


@admin_page
def rename(request: MemberRequest, project_id: UUID) -> HttpResponse:
    project = workspace.project(project_id)
    if request.method != "POST":
        return render(request, "privacy/_rename_project.html", {"project": project})
    teams.rename(request.user, project, request.POST.get("name", ""))
    return done(request)


@admin_page
def delete(request: MemberRequest, project_id: UUID) -> HttpResponse:
    project = workspace.project(project_id)
    if request.method != "POST":
        return render(request, "privacy/_delete_project.html", {"project": project})
    if request.POST.get("name", "").strip() != project.name:
        raise Refused(_("That is not the project's name."))
    teams.delete(request.user, project)
    return done(request)


@require_POST
@admin_page
def add_member(request: MemberRequest, project_id: UUID) -> HttpResponse:
    project, member = workspace.project(project_id), workspace.member(optional_id(request.POST.get("member")))
    if member == request.user and "reason" not in request.POST and teams.needs_reason(member, project):
        return render(request, "privacy/_join_project.html", {"project": project})
    teams.add_member(request.user, project, member, request.POST.get("reason", ""))
    return back(request)


@require_POST
@admin_page
def remove_member(request: MemberRequest, project_id: UUID, member_id: UUID) -> HttpResponse:
    projects.leave(workspace.project(project_id), workspace.member(member_id), request.user)
    return back(request)
