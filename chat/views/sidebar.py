from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from accounts import projects
from accounts.pages import MemberRequest, current_project, signed_in
from accounts.scope import member_scope
from chat import listing, unread

CONVERSATIONS = 40


@signed_in
def show(request: MemberRequest) -> HttpResponse:
    """As it would be on the page at the path `open`."""
    return render(request, "sidebar.html", context(request, request.GET.get("open", "")))


def context(request: MemberRequest, path: str) -> dict[str, Any]:
    member, project = request.user, current_project(request)
    with member_scope(member):
        latest = list(listing.in_project(member, project)[:CONVERSATIONS])
        return {
            "request": request,
            "projects": projects.of(member),
            "project": project,
            "conversations": latest,
            "unread": {each.id for each in latest if unread.first(member, each) is not None},
            "unread_projects": listing.projects_with_unread(member) - {project.id},
            "path": path,
            "section": path.lstrip("/").partition("/")[0],
        }
