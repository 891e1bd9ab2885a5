from functools import partial

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render

from accounts.pages import MemberRequest
from privacy import workspace
from privacy.auditing import chain, listing, wording
from privacy.downloads import download
from privacy.pages import admin_page, query

PAGE = 100


@admin_page
def show(request: MemberRequest) -> HttpResponse:
    wanted = query(request, listing.AuditFilter)
    page = Paginator(wanted.entries(), PAGE).get_page(request.GET.get("page"))
    context = {
        "wanted": wanted,
        "page": page,
        "lines": listing.lines(page),
        "members": workspace.members(),
        "topics": wording.TOPICS.items(),
    }
    return render(request, "privacy/audit.html", context)


@admin_page
def export(request: MemberRequest) -> HttpResponseBase:
    return download("audit", "csv", partial(listing.write_csv, request.user, query(request, listing.AuditFilter)))


@admin_page
def verify(request: MemberRequest) -> HttpResponse:
    return render(request, "privacy/_verified.html", {"verdict": chain.verify(request.user.workspace_id)})
