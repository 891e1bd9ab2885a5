from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_POST

from accounts.pages import MemberRequest, back, done, go, optional_id
from privacy import openings, workspace
from privacy.downloads import download
from privacy.models import Hold, PrivacyRequest
from privacy.pages import admin_only, admin_page, ids
from privacy.requests import access, erasure, filing, handover, mentions, preview, receipt, restriction

PAGE = 50
Kind, Status = PrivacyRequest.Kind, PrivacyRequest.Status


@admin_page
def listing(request: MemberRequest) -> HttpResponse:
    page = Paginator(filing.visible_to(request.user), PAGE).get_page(request.GET.get("page"))
    return render(request, "privacy/requests.html", {"page": page})


@admin_page
def file(request: MemberRequest) -> HttpResponse:
    form = request.POST
    if request.method != "POST":
        return render(request, "privacy/_file.html", {"members": workspace.members(), "kinds": Kind.choices})
    member = workspace.member(optional_id(form["member"])) if form.get("member") else None
    filed = filing.file(request.user, form.get("kind", ""), member, form.get("note", ""), _names(request))
    return go(request, filed.get_absolute_url())


@admin_page
def show(request: MemberRequest, request_id: UUID) -> HttpResponse:
    filed = filing.get(request.user, request_id)
    if filed.status != Status.OPEN:
        reading = filed.has_receipt and receipt.for_reading(filed.receipt)
        outcome = {"filed": filed, "failure": erasure.failure(filed).first(), "receipt": reading}
        return render(request, "privacy/request.html", outcome)
    covered = preview.of(request.user, filed)
    context = {
        "filed": filed,
        "preview": covered,
        "belongings": receipt.labelled(covered.belongings),
        "is_closed": filed.member in openings.closed(request.user),
        "opened": openings.current(request.user),
        "has_holds": Hold.objects.exists(),
        "heirs": [each for each in workspace.members().filter(is_active=True) if each != filed.member],
    }
    return render(request, "privacy/request_open.html", context)


@admin_page
def progress(request: MemberRequest, request_id: UUID) -> HttpResponse:
    filed = filing.get(request.user, request_id)
    if not filed.is_running:
        return back(request)
    return render(request, "privacy/_progress.html", {"filed": filed, "failure": erasure.failure(filed).first()})


@require_POST
@admin_page
def set_names(request: MemberRequest, request_id: UUID) -> HttpResponse:
    filing.set_names(request.user, filing.get(request.user, request_id), _names(request))
    return back(request)


@require_POST
@admin_only
def carry_out(request: MemberRequest, request_id: UUID) -> HttpResponseBase:
    admin, filed, form = request.user, filing.get(request.user, request_id), request.POST
    with openings.reviewing(admin):
        # Or "all" would be fewer than the admin was shown.
        openings.require_open(admin, ids(request, "opened"))
        chosen = mentions.ids(filed) if "all_mentions" in form else ids(request, "mention")
        handed_over = handover.ids(filed.member) if filed.member and "all_handed" in form else ids(request, "handed")
        heir = workspace.member(optional_id(form["heir"])) if form.get("heir") else None
    if filed.kind == Kind.ACCESS:
        return download("data", "zip", lambda file: access.write_for(admin, filed, chosen, file))
    if filed.kind == Kind.RESTRICTION:
        restriction.impose(admin, filed, chosen)
    else:
        keeps_account = "keeps_account" in form
        erasure.begin(admin, filed, chosen=chosen, handed_over=handed_over, heir=heir, keeps_account=keeps_account)
    return back(request)


@admin_page
def close(request: MemberRequest, request_id: UUID) -> HttpResponse:
    filed, declines = filing.get(request.user, request_id), "decline" in request.GET
    if request.method != "POST":
        return render(request, "privacy/_close.html", {"filed": filed, "declines": declines})
    filing.close(request.user, filed, Status.DECLINED if declines else Status.DONE, request.POST.get("answer", ""))
    return done(request)


@require_POST
@admin_page
def lift(request: MemberRequest, request_id: UUID) -> HttpResponse:
    restriction.lift(request.user, filing.get(request.user, request_id))
    return back(request)


@require_POST
@admin_page
def resume(request: MemberRequest, request_id: UUID) -> HttpResponse:
    erasure.resume(request.user, filing.get(request.user, request_id))
    return back(request)


def _names(request: MemberRequest) -> list[str]:
    return request.POST.get("names", "").splitlines()
