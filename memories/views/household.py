"""A member's name, and leaving a project."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts import projects
from accounts.models import Member
from accounts.pages import MemberRequest, back, member_page, optional_id
from memories.actions import household

# A form may have a thousand fields.
MOST_OFFERED = 800
MOST_PROMISES = 150


@require_POST
@member_page
def change_name(request: MemberRequest) -> HttpResponse:
    household.change_name(request.user, request.POST.get("name", ""))
    messages.success(request, _("From now on, sign in as %(name)s.") % {"name": request.user.name})
    return back(request)


@member_page
def leave_project(request: MemberRequest, project_id: UUID) -> HttpResponse:
    member, project = request.user, projects.get(request.user, project_id)
    staying = Member.objects.filter(memberships__project=project, is_active=True).exclude(id=member.id)
    facts, promises = household.to_pass_on(member, project), household.open_promises(member, project)
    if request.method != "POST":
        offers = {"facts": facts[:MOST_OFFERED], "more": max(facts.count() - MOST_OFFERED, 0)}
        context = {"project": project, "staying": staying.order_by("name"), "promises": promises[:MOST_PROMISES]}
        return render(request, "memories/_leave.html", context | offers)
    ticked = {optional_id(each) for each in request.POST.getlist("fact")}
    passed = list(facts if "all" in request.POST else facts.filter(id__in=ticked))
    heirs = {
        promise: get_object_or_404(staying, id=heir_id)
        for promise in promises
        if (heir_id := optional_id(request.POST.get(f"heir-{promise.id}")))
    }
    household.leave(member, project, passed, heirs)
    return back(request)
