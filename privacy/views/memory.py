from functools import wraps
from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.pages import MemberRequest, View, back, done, go, optional_id
from accounts.scope import scope
from memories import actions
from memories.actions import decide as decide_review
from memories.models import Record
from privacy import openings, review, workspace
from privacy.pages import admin_only, admin_page, ids, query

PAGE = 50


@admin_page
def owners(request: MemberRequest) -> HttpResponse:
    closed = openings.closed(request.user)
    context = {
        "groups": [
            (_("Private memory"), [(each, each not in closed) for each in workspace.members()]),
            (_("Shared memory"), [(each, each not in closed) for each in workspace.projects()]),
        ]
    }
    return render(request, "privacy/memory_owners.html", context)


@require_POST
@admin_page
def open_with_reason(request: MemberRequest) -> HttpResponse:
    targets = [workspace.member_or_project(each) for each in ids(request, "owner")]
    openings.begin(request.user, targets, request.POST.get("reason", ""))
    return back(request)


@require_POST
@admin_page
def close(request: MemberRequest, owner_id: UUID) -> HttpResponse:
    openings.end(request.user, workspace.member_or_project(owner_id))
    return go(request, reverse("admin-memory"))


@admin_page
def listing(request: MemberRequest, owner_id: UUID) -> HttpResponse:
    owner = workspace.member_or_project(owner_id)
    if owner in openings.closed(request.user):
        return render(request, "privacy/memory_closed.html", {"owner": owner})
    with openings.reviewing(request.user):
        wanted, bad = query(request, review.MemoryFilter)
        context = {
            "owner": owner,
            "opening": openings.current(request.user).filter(**openings.naming(owner)).first(),
            "wanted": wanted,
            "is_invalid": bool(bad),
            "page": Paginator(wanted.records(owner), PAGE).get_page(request.GET.get("page")),
            "kinds": Record.Kind.choices,
            "statuses": Record.Status.choices,
        }
        return render(request, "privacy/memory.html", context)


def _reopening(view: View) -> View:
    """When the opening has run out, asks for a reason again, and then goes on with what was typed."""

    @wraps(view)
    def guarded(request: MemberRequest, record_id: UUID) -> HttpResponseBase:
        with scope(request.user.workspace_id):
            if owner_id := optional_id(request.POST.get("reopen")):
                openings.begin(request.user, [workspace.member_or_project(owner_id)], request.POST.get("reason", ""))
                if "only_asks" in request.POST:
                    return back(request)
            try:
                return view(request, record_id=record_id)
            except openings.Lapsed as lapse:
                response = render(request, "privacy/_reopen.html", {"lapse": lapse})
        response["HX-Retarget"] = "#dialog"
        return response

    return guarded


@admin_only
@_reopening
def correct(request: MemberRequest, record_id: UUID) -> HttpResponse:
    with openings.reviewing(request.user):
        record = review.get(request.user, record_id)
        if request.method != "POST":
            return render(request, "privacy/_correct.html", {"record": record})
        actions.correct(request.user, record, request.POST.get("text", ""), only_if_current=True)
    return done(request)


@admin_only
@_reopening
def forget(request: MemberRequest, record_id: UUID) -> HttpResponse:
    with openings.reviewing(request.user):
        record = review.get(request.user, record_id)
        target = actions.Target(records=[record.id], with_messages="with_messages" in request.POST)
        if request.method != "POST":
            context = {"record": record, "fallout": actions.preview(target, request.user)}
            return render(request, "privacy/_forget.html", context)
        actions.forget(target, request.user)
    return done(request)


@require_POST
@admin_only
@_reopening
def decide(request: MemberRequest, record_id: UUID) -> HttpResponse:
    with openings.reviewing(request.user):
        decide_review(request.user, review.get(request.user, record_id), request.POST.get("choice", ""))
    return back(request)
