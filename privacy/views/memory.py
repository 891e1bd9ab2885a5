from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.pages import MemberRequest, back, done, go
from memories import forgetting, ledger
from memories.models import Record
from memories.review import decide as decide_review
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
        wanted = query(request, review.MemoryFilter)
        context = {
            "owner": owner,
            "opening": openings.current(request.user).filter(**openings.naming(owner)).first(),
            "wanted": wanted,
            "page": Paginator(wanted.records(owner), PAGE).get_page(request.GET.get("page")),
            "kinds": Record.Kind.choices,
            "statuses": Record.Status.choices,
        }
        return render(request, "privacy/memory.html", context)


@admin_only
def correct(request: MemberRequest, record_id: UUID) -> HttpResponse:
    with openings.reviewing(request.user):
        record = review.get(record_id)
        if request.method != "POST":
            return render(request, "privacy/_correct.html", {"record": record})
        ledger.correct(request.user, record, request.POST.get("text", ""), only_if_current=True)
    return done(request)


@admin_only
def forget(request: MemberRequest, record_id: UUID) -> HttpResponse:
    with openings.reviewing(request.user):
        record = review.get(record_id)
        target = forgetting.Target(records=[record.id], with_messages="with_messages" in request.POST)
        if request.method != "POST":
            context = {"record": record, "fallout": forgetting.preview(target, request.user)}
            return render(request, "privacy/_forget.html", context)
        forgetting.forget(target, request.user)
    return done(request)


@require_POST
@admin_only
def decide(request: MemberRequest, record_id: UUID) -> HttpResponse:
    with openings.reviewing(request.user):
        decide_review(request.user, review.get(record_id), request.POST.get("choice", ""))
    return back(request)
