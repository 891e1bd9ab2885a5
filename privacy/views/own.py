"""A member's own Privacy tab."""

from functools import partial
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts import projects
from accounts.pages import MemberRequest, back, member_page, signed_in
from memories.models import Record
from privacy import visits
from privacy.downloads import download
from privacy.models import Period, PrivacyRequest
from privacy.requests import access, filing, receipt
from privacy.retention import periods

PAGE = 20


@member_page
def show(request: MemberRequest) -> HttpResponse:
    member, form = request.user, request.POST
    if request.method == "POST":
        filing.file(member, form.get("kind", ""), member, form.get("note", ""), keeps_account="keeps_account" in form)
        messages.success(request, _("Your request is filed. An admin has 30 days to answer it."))
        return back(request)
    policies = periods.stored()
    named = [(None, policies[None]), *((each, policies.get(each.id, {})) for each in projects.of(member))]
    page = Paginator(visits.of(member), PAGE).get_page(request.GET.get("page"))
    shown = visits.described(page)
    context = {
        "requests": filing.visible_to(member).filter(member=member),
        "page": page,
        "visits": shown,
        "still_there": Record.objects.in_bulk([each.record_id for each in shown if each.record_id]).keys(),
        "periods": [
            (project, Period.Kind(kind).label, days)
            for project, policy in named
            for kind, days in policy.items()
            if project or days
        ],
    }
    return render(request, "privacy/own.html", context)


@require_POST
@signed_in
def download_data(request: MemberRequest) -> HttpResponseBase:
    return download("data", "zip", partial(access.write_own, request.user))


@require_POST
@member_page
def withdraw(request: MemberRequest, request_id: UUID) -> HttpResponse:
    filing.withdraw(request.user, filing.get(request.user, request_id))
    return back(request)


@member_page
def show_receipt(request: MemberRequest, request_id: UUID) -> HttpResponse:
    filed: PrivacyRequest = filing.get(request.user, request_id)
    if not filed.has_receipt:
        raise Http404
    return render(request, "privacy/own_receipt.html", {"filed": filed, "receipt": receipt.for_reading(filed.receipt)})
