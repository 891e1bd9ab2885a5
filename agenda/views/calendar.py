"""The month, and what can be done to an item where it is listed."""

from datetime import UTC, date, datetime, timedelta
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts import spaces
from accounts.pages import MemberRequest, current_project, done, go, member_page
from accounts.times import YEARS
from agenda import days, wording
from memories import actions

LATER = timedelta(hours=1)


@member_page
def month(request: MemberRequest) -> HttpResponse:
    try:
        first = date.fromisoformat(request.GET.get("month", f"{timezone.localdate():%Y-%m}") + "-01")
    except ValueError:
        raise Http404 from None
    if first.year not in YEARS:
        raise Http404
    return render(request, "agenda/month.html", days.month(request.user, first))


@member_page
def add(request: MemberRequest) -> HttpResponse:
    member, project = request.user, current_project(request)
    if request.method != "POST":
        return render(request, "agenda/_add.html", {"project": project})
    event = actions.events.add(member, spaces.own_space(member, project), request.POST.get("text", "").strip())
    messages.success(request, _("Added, %(when)s.") % {"when": wording.when(event, member.zone)})
    start = timezone.localtime(event.starts_at, member.zone if event.zone else UTC)
    return go(
        request, f"{reverse('agenda')}?month={max(start, timezone.localtime()) if event.recurrence else start:%Y-%m}"
    )


@require_POST
@member_page
def cancel(request: MemberRequest, record_id: UUID) -> HttpResponse:
    actions.events.cancel(request.user, actions.get(request.user, record_id))
    return done(request)


@require_POST
@member_page
def skip(request: MemberRequest, record_id: UUID) -> HttpResponse:
    """`start` is in seconds since 1970. Without it, the skipped days come back."""
    record, seconds = actions.get(request.user, record_id), request.POST.get("start")
    try:
        start = datetime.fromtimestamp(int(seconds), UTC) if seconds else None
    except (ValueError, OverflowError, OSError):
        raise Http404 from None
    actions.events.skip(request.user, record, start)
    return done(request)


@require_POST
@member_page
def put_off_reminder(request: MemberRequest, record_id: UUID) -> HttpResponse:
    member, record, choice = request.user, actions.get(request.user, record_id), request.POST.get("choice")
    actions.events.put_off_reminder(member, record, LATER if choice == "later" else None)
    if choice == "done" and not record.recurrence:
        actions.set_promise(member, record, "kept")
    return HttpResponse(status=204, headers={"HX-Trigger": "natmem:poll, natmem:agenda"})
