"""The dialogs and buttons that change memories."""

from functools import partial
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from accounts import projects, spaces
from accounts.models import Project
from accounts.pages import MemberRequest, current_project, done, go, member_page, optional_id
from memories import actions, ledger
from memories.actions import bulk
from memories.models import Record
from memories.views.forms import chosen, current_page, end_of_day, typed


@member_page
def add(request: MemberRequest) -> HttpResponse:
    member, project = request.user, current_project(request)
    if request.method != "POST":
        context = {"project": project, "categories": Record.topics(), "longest": ledger.LONGEST_FACT}
        return render(request, "memories/_add.html", context)
    is_shared = "shared" in request.POST and project.kind != Project.Kind.PERSONAL
    space = spaces.shared_space(project) if is_shared else spaces.own_space(member, project)
    category = request.POST.get("category", "")
    due_at = end_of_day(request, "due") if category == Record.Category.PROMISE else None
    fact = actions.add(member, space, typed(request), category=category, due_at=due_at)
    if fact.review:
        messages.warning(request, _("Remembered. It seems to contradict another memory: see Review."))
    else:
        messages.success(request, _("Remembered."))
    return go(request, reverse("promises" if fact.promise else "memories"))


@member_page
def correct(request: MemberRequest, record_id: UUID) -> HttpResponse:
    record = actions.get(request.user, record_id)
    if request.method != "POST":
        copies = ledger.copies_of(record)
        context = {"record": record, "text": record.text, "is_shared": copies.filter(text=record.text).exists()}
        return render(request, "memories/_correct.html", context)
    try:
        fact = actions.correct(request.user, record, typed(request), only_if_current=True)
    except actions.Overtaken as overtaken:
        context = {"record": overtaken.current, "text": typed(request), "was_overtaken": True}
        return render(request, "memories/_correct.html", context)
    return go(request, reverse("memory", args=[fact.id])) if current_page(request)[0] == "memory" else done(request)


@require_POST
@member_page
def change(request: MemberRequest) -> HttpResponse:
    records, action = chosen(request), request.POST.get("action", "")
    response = _apply(request, records, bulk.named(action))
    if action == "restore" and current_page(request)[0] == "memory":
        return go(request, reverse("memory", args=[records[0].id]))
    return response


@member_page
def set_expiry(request: MemberRequest) -> HttpResponse:
    records = chosen(request)
    if request.method != "POST":
        return render(request, "memories/_expiry.html", {"records": records})
    return _apply(request, records, partial(actions.set_expiry, expires_at=end_of_day(request, "day")))


@member_page
def share(request: MemberRequest, record_id: UUID | None = None) -> HttpResponse:
    """One memory, which may be worded anew, or several facts as they stand."""
    records = [actions.get(request.user, record_id)] if record_id else chosen(request)
    record = records[0] if len(records) == 1 else None
    if request.method != "POST":
        context = {"records": records, "record": record, "audiences": actions.audiences(request.user)}
        return render(request, "memories/_share.html", context)
    project = projects.get(request.user, optional_id(request.POST.get("audience")))
    action = partial(actions.share, project=project, text=typed(request) if record else None)
    if current_page(request)[0] == "conversation":
        bulk.apply(request.user, records, action)
        return render(request, "memories/_shared.html", {"project": project})
    return _apply(request, records, action, _("Shared with %(project)s.") % {"project": project})


@require_POST
@member_page
def share_at_once(request: MemberRequest, record_id: UUID) -> HttpResponse:
    project = projects.get(request.user, optional_id(request.POST.get("audience")))
    actions.share(request.user, actions.get(request.user, record_id), project)
    return done(request)


def _apply(request: MemberRequest, records: list[Record], action: bulk.Action, notice: str = "") -> HttpResponse:
    if passed_over := len(records) - bulk.apply(request.user, records, action):
        words = ngettext(
            "Done, but %(count)d memory was left as it was: this does not apply to it.",
            "Done, but %(count)d memories were left as they were: this does not apply to them.",
            passed_over,
        )
        messages.warning(request, words % {"count": passed_over})
    else:
        messages.success(request, notice or _("Saved."))
    return done(request)
