"""How the agenda reaches a member's phone."""

from uuid import UUID

import segno
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.pages import MemberRequest, done, member_page, optional_id, signed_in
from accounts.scope import member_scope
from agenda import addresses, days, ical, notices
from memories import ledger


@require_safe
def feed(request: HttpRequest) -> HttpResponse:
    """The key is in the query, since the log of an error holds the path."""
    member = addresses.admit(request.GET.get("key", ""))
    with member_scope(member):
        entries = ledger.agenda.whole(member, days.everyday_facts())
    return ical.response(entries)


@member_page
def settings_page(request: MemberRequest) -> HttpResponse:
    member, new = request.user, {}
    if request.method == "POST":
        path = f"{reverse('calendar-feed')}?key={addresses.add(member, request.POST.get('label', ''))}"
        url = settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
        subscribe = "webcal:" + url.partition(":")[2]
        new = {"url": url, "subscribe": subscribe, "qr_code": segno.make_qr(subscribe).svg_data_uri(light="white")}
    context = {
        "new": new,
        "addresses": addresses.of(member),
        "services": [(each, notices.destination(each)) for each in notices.services()],
        "chosen": notices.address_of(member),
    }
    return render(request, "agenda/phone.html", context)


@require_POST
@signed_in
def revoke(request: MemberRequest, address_id: UUID) -> HttpResponse:
    addresses.revoke(request.user, address_id)
    return done(request)


@require_POST
@signed_in
def choose_notices(request: MemberRequest) -> HttpResponse:
    form = request.POST
    if "stop" in form:
        notices.stop(request.user)
    else:
        notices.choose(request.user, optional_id(form.get("service")), form.get("to", ""), with_words="words" in form)
        messages.success(request, _("Saved. A trial notice is on its way."))
    return done(request)
