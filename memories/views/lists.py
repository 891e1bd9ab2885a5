"""The dashboard's tabs. Each is the same filters over another arrangement of the records."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import formats, timezone
from django.utils.translation import gettext as _

from accounts import projects
from accounts.models import Project, Space
from accounts.pages import MemberRequest, current_project, optional_id, signed_in
from accounts.scope import in_force, member_scope
from memories.actions import review
from memories.ledger import listing
from memories.models import Record
from memories.recall import Found, search
from memories.views.forms import ANY, FilterForm

PAGE = 50
Arrange = Callable[[QuerySet[Record]], QuerySet[Record]]


@signed_in
def facts(request: MemberRequest) -> HttpResponse:
    def heading(fact: Any) -> str:
        names = {listing.OWN: _("About you"), listing.NOTES: _("Notes")}
        return names.get(fact.group) or fact.about

    return _show(request, "facts", lambda records: listing.facts_by_subject(records, request.user), heading)


@signed_in
def timeline(request: MemberRequest) -> HttpResponse:
    month = partial(_said_on, format_name="YEAR_MONTH_FORMAT")
    return _show(request, "timeline", lambda records: records.filter(kind=Record.Kind.EPISODE), month)


@signed_in
def promises(request: MemberRequest) -> HttpResponse:
    def heading(promise: Record) -> str:
        if promise.promise != Record.Promise.OPEN:
            return _("In the past")
        if promise.due_at is None:
            return _("No date")
        return _("Overdue") if promise.due_at < timezone.now() else _("Coming up")

    return _show(request, "promises", listing.promises_by_due_date, heading)


@signed_in
def said(request: MemberRequest) -> HttpResponse:
    return _show(request, "said", lambda records: records.filter(kind=Record.Kind.UTTERANCE), _said_on)


@signed_in
def everything(request: MemberRequest) -> HttpResponse:
    return _show(request, "all", lambda records: records, _said_on)


def _said_on(record: Record, format_name: str = "DATE_FORMAT") -> str:
    return formats.date_format(timezone.localtime(record.said_at), format_name)


def _show(request: MemberRequest, tab: str, arrange: Arrange, heading: Callable[[Record], str]) -> HttpResponse:
    """A search by words alone also looks beyond the tab, as the sidebar's does."""
    form = FilterForm(request.GET)
    wanted = form.as_filter()
    is_plain = not any(value for name, value in form.cleaned_data.items() if name != "q") and "page" not in request.GET
    found = search(request.user, wanted.words if is_plain else "")
    with member_scope(request.user):
        return _render(request, tab, arrange, heading, form, found)


def _render(
    request: MemberRequest, tab: str, arrange: Arrange, heading: Callable[[Record], str], form: FilterForm, found: Found
) -> HttpResponse:
    wanted = form.as_filter()
    spaces = _spaces(request, form.cleaned_data.get("where", ""))
    records = arrange(listing.worth_showing(listing.matching(spaces, wanted)))
    page = Paginator(records.prefetch_related("space__project", "author"), PAGE).get_page(request.GET.get("page"))
    groups = [list(group) for _key, group in groupby(page, key=lambda record: heading(record).lower())]
    with_memory = set(_in_force().values_list("persona_id", flat=True))
    context = {
        "tab": tab,
        "form": form,
        "page": page,
        "found": replace(found, records=[record for record in found.records if record not in page]),
        "groups": [(heading(group[0]), group) for group in groups],
        "is_filtered": any(value for name, value in form.cleaned_data.items() if name != "q"),
        "project": current_project(request),
        "projects": projects.of(request.user),
        "persona_ids": with_memory,
        "kinds": [each for each in Record.Kind.choices if each[0] != Record.Kind.SUMMARY],
        "statuses": [each for each in Record.Status.choices if each[0] != Record.Status.ACTIVE],
        "categories": Record.Category.choices,
        "to_review": review.waiting().count(),
    }
    return render(request, "memories/list.html", context)


def _spaces(request: MemberRequest, where: str) -> QuerySet[Space]:
    if where == ANY:
        return _in_force()
    if where:
        return _in_force().filter(project=projects.get(request.user, optional_id(where)))
    everyone = Q(project__kind=Project.Kind.EVERYONE, member=None, persona_id=None)
    return _in_force().filter(Q(project=current_project(request)) | everyone)


def _in_force() -> QuerySet[Space]:
    return Space.objects.filter(id__in=in_force().space_ids)
