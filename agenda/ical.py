"""The agenda as iCalendar (RFC 5545)."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Any

from django.http import HttpResponse
from django.utils import timezone

from memories.language import REMINDER, Schedule
from memories.ledger import Entry

ALARM_BEFORE = timedelta(minutes=30)
# Counted from midnight: what lasts all day is announced at six the evening before, and a promise at nine on its day.
ALARM_FOR_A_DAY = timedelta(hours=-6)
ALARM_FOR_A_PROMISE = timedelta(hours=9)
REFRESH = timedelta(hours=1)
ZONE_RULES_AHEAD = timedelta(days=3660)


def response(entries: Sequence[Entry]) -> HttpResponse:
    # It takes a moment to import, and most installations never need it.
    from icalendar import Alarm, Calendar, Event, vText

    class Text(vText):
        def to_ical(self) -> bytes:
            # The library's own would turn the backslash and N of "C:\New" into a new line.
            return re.sub(r"([\\;,])", r"\\\1", self).encode()

    calendar = Calendar()
    for name, value in {"version": "2.0", "prodid": "-//natmem//agenda//EN", "x-wr-calname": "natmem"}.items():
        calendar.add(name, value)
    calendar.add("refresh-interval", REFRESH, parameters={"VALUE": "DURATION"})
    for entry in entries:
        event, alarm = Event(), Alarm()
        title = Text(" ".join(re.sub(r"[\x00-\x1f\x7f]", " ", entry.title).split()))
        for name, value in ({"summary": title} | _properties(entry)).items():
            event.add(name, value)
        alarm.add("action", "DISPLAY")
        alarm.add("description", title)
        alarm.add("trigger", _alarm(entry))
        event.add_component(alarm)
        calendar.add_component(event)
    today = timezone.now().date()
    first = min((each.when.days[0] for each in entries if each.when.rule and each.when.zone), default=today)
    calendar.add_missing_timezones(first - timedelta(days=366), max(first, today) + ZONE_RULES_AHEAD)
    return HttpResponse(calendar.to_ical(), "text/calendar; charset=utf-8")


def _properties(entry: Entry) -> dict[str, Any]:
    fact, when = entry.fact, entry.when
    properties = {
        # A correction keeps the lineage, so a calendar sees the same event change.
        "uid": f"{fact.lineage}@natmem",
        "dtstamp": fact.created_at.astimezone(UTC),
        "status": "TENTATIVE" if entry.is_unsure else "CONFIRMED",
        "dtstart": _moment(when, when.start),
    }
    if when.end > when.start:
        properties["dtend"] = _moment(when, when.end)
    if when.rule:
        rule: dict[str, Any] = {name: value.split(",") for name, value in re.findall(r"\b(\w+)=([^;]+)", when.rule)}
        if "UNTIL" in rule:
            until = datetime.fromisoformat(rule["UNTIL"][0]).replace(tzinfo=when.start.tzinfo)
            rule["UNTIL"] = [until.astimezone(UTC) if when.zone else until.date()]
        properties["rrule"] = rule
    if when.left_out:
        properties["exdate"] = [_moment(when, each) for each in when.left_out]
    return properties


def _moment(schedule: Schedule, moment: datetime) -> date | datetime:
    """Only a series needs its zone, to keep its time through daylight saving."""
    if not schedule.zone:
        return moment.date()
    return moment if schedule.rule else moment.astimezone(UTC)


def _alarm(entry: Entry) -> timedelta:
    if entry.when.zone:
        return timedelta() if REMINDER in entry.fact.tags else -ALARM_BEFORE
    return ALARM_FOR_A_PROMISE if entry.fact.promise else ALARM_FOR_A_DAY
