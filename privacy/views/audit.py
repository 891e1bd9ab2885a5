from functools import partial

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.pages import MemberRequest
from privacy import workspace
from privacy.auditing import chain, listing, wording
from privacy.downloads import download
from privacy.pages import admin_page, query

PAGE = 100


@admin_page
def show(request: MemberRequest) -> HttpResponse:
    wanted, bad = query(request, listing.AuditFilter)
    page = Paginator(wanted.entries(), PAGE).get_page(request.GET.get("page"))
    context = {
        "wanted": wanted,
        "page": page,
        "lines": list(listing.lines(page)),
        "problem": _problem(wanted, bad),
        "projects": workspace.projects(),
        "members": workspace.members(),
        "topics": wording.TOPICS.items(),
    }
    return render(request, "privacy/audit.html", context, status=422 if context["problem"] else 200)


def _problem(wanted: listing.AuditFilter, bad: set[str]) -> str:
    if bad & {"since", "until"}:
        return _("That is no date, so it is left out of the filter. Write one such as 2026-03-31.")
    if bad:
        return _("One of the filters is not valid, so it is left out.")
    if wanted.since and wanted.until and wanted.since > wanted.until:
        return _("The period ends before it begins.")
    return ""


@admin_page
def export(request: MemberRequest) -> HttpResponseBase:
    wanted, bad = query(request, listing.AuditFilter)
    if _problem(wanted, bad):
        return redirect(f"{reverse('admin-audit')}?{request.GET.urlencode()}")
    return download("audit", "csv", partial(listing.write_csv, request.user, wanted))


@admin_page
def verify(request: MemberRequest) -> HttpResponse:
    return render(request, "privacy/_verified.html", {"verdict": chain.verify(request.user.workspace_id)})
