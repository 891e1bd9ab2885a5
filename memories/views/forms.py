"""What the dashboard's forms send."""

from datetime import date, datetime, time
from urllib.parse import urlsplit
from uuid import UUID

from django import forms
from django.urls import Resolver404, resolve
from django.utils.translation import gettext as _

from accounts.errors import Refused
from accounts.pages import MemberRequest, optional_id
from accounts.times import YEARS
from memories import actions
from memories.ledger import listing
from memories.models import Record

ANY = "any"


class FilterForm(forms.Form):
    """A field that makes no sense is left out, and the page says so."""

    q = forms.CharField(required=False, max_length=listing.LONGEST_SEARCH)
    # A project's id, or ANY. Without it, the project that the switcher shows, and what is shared with Everyone.
    where = forms.CharField(required=False)
    persona = forms.UUIDField(required=False)
    kind = forms.ChoiceField(required=False, choices=Record.Kind.choices)
    status = forms.ChoiceField(required=False, choices=[*Record.Status.choices, (ANY, ANY)])
    category = forms.ChoiceField(required=False, choices=Record.Category.choices)
    since = forms.DateField(required=False, input_formats=["%Y-%m-%d"])
    until = forms.DateField(required=False, input_formats=["%Y-%m-%d"])

    def as_filter(self) -> listing.Filter:
        self.is_valid()
        given = self.cleaned_data
        status = given.get("status") or Record.Status.ACTIVE
        return listing.Filter(
            words=given.get("q", ""),
            persona_id=given.get("persona"),
            kind=given.get("kind", ""),
            status="" if status == ANY else status,
            category=given.get("category", ""),
            since=given.get("since"),
            until=given.get("until"),
        )


def chosen(request: MemberRequest) -> list[Record]:
    """The memories that `record` names, in the query string or the form."""
    values = request.GET.getlist("record") or request.POST.getlist("record")
    return actions.get_all(request.user, [each for value in values if (each := optional_id(value))])


def typed(request: MemberRequest) -> str:
    return request.POST.get("text", "").replace("\r\n", "\n").strip()


def end_of_day(request: MemberRequest, field: str) -> datetime | None:
    if not (value := request.POST.get(field)):
        return None
    try:
        day = date.fromisoformat(value)
    except ValueError:
        day = date.min
    if day.year not in YEARS:
        raise Refused(_("That is not a date. Give one such as 2030-05-17."))
    return datetime.combine(day, time(23, 59, 59), request.user.zone)


def current_page(request: MemberRequest) -> tuple[str, UUID | None]:
    """The name of the page that a dialog was opened on, and the memory that it shows, if it is one memory's."""
    try:
        match = resolve(urlsplit(request.headers.get("HX-Current-URL", "")).path)
    except (Resolver404, ValueError):
        return "", None
    return match.url_name or "", match.kwargs.get("record_id")
