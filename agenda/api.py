from datetime import date, timedelta
from uuid import UUID

from django.http import HttpResponse
from django.utils import timezone
from ninja import Field, Query, Router, Schema

from accounts import projects, spaces
from accounts.api import ApiRequest
from accounts.models import Member
from accounts.spaces import Reach
from agenda import ical
from memories import ledger

WEEK = timedelta(days=7)


class Days(Schema):
    first: date | None = Field(None, alias="from", description="By default, today.")
    last: date | None = Field(None, alias="to", description="Included. By default, seven days after `from`.")
    project_id: UUID | None = None


class Occurrence(Schema):
    id: UUID = Field(description="Of the memory.")
    text: str
    start: str = Field(description="A day, or a time in your zone.")
    end: str = Field(description="The last day, or a time. Where no length was said, the same as `start`.")


class Agenda(Schema):
    items: list[Occurrence]


router = Router(tags=["agenda"])


@router.get("/agenda", summary="List each occurrence of each current event and open promise", response=Agenda)
def list_agenda(request: ApiRequest, days: Query[Days]) -> object:
    first = days.first or timezone.localdate(timezone=request.auth.zone)
    with _reach(request.auth, days.project_id).scope():
        entries = ledger.agenda.between(request.auth, first, days.last or min(first, date.max - WEEK) + WEEK)
    return {"items": [entry.as_json() for entry in entries]}


@router.get(
    "/agenda.ics",
    summary="Get the agenda as iCalendar",
    openapi_extra={"responses": {200: {"description": "OK", "content": {"text/calendar": {}}}}},
)
def get_calendar(request: ApiRequest, project_id: UUID | None = None) -> HttpResponse:
    with _reach(request.auth, project_id).scope():
        entries = ledger.agenda.whole(request.auth)
    return ical.response(entries)


def _reach(member: Member, project_id: UUID | None) -> Reach:
    return spaces.reach(member, spaces.own_space(member, projects.get(member, project_id)))
