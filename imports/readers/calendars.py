"""iCalendar files (RFC 5545), as Google, Apple and Outlook export them. Each event becomes a fact."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo

from django.utils import translation
from django.utils.translation import gettext as _

from agenda import wording
from imports.items import Fact, Item, LeftOut
from imports.readers.context import Context, Unreadable
from memories.language import Schedule, has_chinese

NAME = "iCalendar"
LONGEST_TITLE = 500
LONGEST_DESCRIPTION = 3000


def recognises(entry: Any, context: Context) -> bool:
    return re.match(r"(?i)[\s\ufeff]*BEGIN:VCALENDAR", entry) is not None


def read(entry: Any, context: Context) -> Iterator[Item | LeftOut]:
    # It takes a moment to import, and most installations never need it.
    from icalendar import Calendar

    # A space at the end of a line counts only where the next line goes on with it.
    lines = entry.lstrip("\ufeff \r\n\t").split("\n")
    text = "\n".join(line if after.startswith((" ", "\t")) else line.rstrip() for line, after in pairwise([*lines, ""]))
    try:
        calendars = Calendar.from_ical(text.encode(errors="replace"), multiple=True)
    except ValueError:
        calendars = []
    if not calendars:
        raise Unreadable(_("The calendar is damaged, or cut short. Export it again."))
    parts = [part for calendar in calendars for part in calendar.subcomponents if part.name != "VTIMEZONE"]
    if not parts:
        raise Unreadable(_("The calendar holds no events."))
    # An occurrence that was changed is an event of its own, and is left out of its series.
    changed: dict[str, list[Any]] = defaultdict(list)
    for part in parts:
        changed[str(part.get("UID"))] += _all(part, "RECURRENCE-ID")
    for part in parts:
        if part.name != "VEVENT" or str(part.get("STATUS")).upper() == "CANCELLED":
            yield LeftOut(reason=_("It is a cancelled event, a task or a note."), is_memory=True)
            continue
        try:
            yield from list(_facts(part, changed[str(part.get("UID"))], context.zone))
        except (ValueError, TypeError, AttributeError, KeyError, OverflowError):
            reason = _("The event has no start, a damaged date, or a rule that repeats within a day or never.")
            yield LeftOut(reason=reason, name=_line(part, "SUMMARY"), outcome="failed", is_memory=True)


def _facts(event: Any, changed: list[Any], own_zone: ZoneInfo) -> Iterator[Fact]:
    start = event["DTSTART"].dt
    is_timed = isinstance(start, datetime)
    # A zone that only the file describes is told on the member's clocks.
    zone = (start.tzinfo if isinstance(start.tzinfo, ZoneInfo) else own_zone) if is_timed else UTC
    first = _moment(start, zone)
    if "DTEND" in event:
        last = _moment(event["DTEND"].dt, zone)
    else:
        last = first + (event["DURATION"].dt if "DURATION" in event else timedelta())
    once = Schedule(first, max(last, first + timedelta(days=not is_timed)), str(zone) if is_timed else "")
    schedule, uid = once, _line(event, "UID")
    if "RECURRENCE-ID" in event:
        uid += f" {event['RECURRENCE-ID'].dt}"
    elif "RRULE" in event:
        schedule = replace(once, recurrence=_rule(event["RRULE"], first))
        left_out = [_moment(each, zone, first.time()) for each in (*_all(event, "EXDATE"), *changed)]
        schedule = schedule.without(left_out)
    yield _fact(event, schedule.checked(), uid)
    for more in {_moment(each[0] if isinstance(each, tuple) else each, zone) for each in _all(event, "RDATE")} - {
        first
    }:
        yield _fact(event, Schedule(more, more + (once.end - once.start), once.zone), f"{uid} {more}")


def _all(part: Any, name: str) -> list[Any]:
    lines = part.get(name, [])
    values = [each for line in (lines if isinstance(lines, list) else [lines]) for each in getattr(line, "dts", [line])]
    return [each.dt for each in values]


def _moment(value: date, zone: tzinfo, clock: time = time()) -> datetime:
    moment = value if isinstance(value, datetime) else datetime.combine(value, clock)
    if not 1000 < moment.year < 8999:
        raise ValueError("the year is out of range")
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def _rule(rule: Any, first: datetime) -> str:
    parts = {name: ",".join(map(str, values)) for name, values in rule.items()}
    if "UNTIL" in rule:
        until = rule["UNTIL"][0]
        parts["UNTIL"] = (
            f"{_moment(until, first.tzinfo or UTC, time(23, 59, 59)):%Y%m%dT%H%M%S}" if until.year < 8999 else ""
        )
    # Some programs repeat the time of day that the start has.
    for name, usual in {"BYHOUR": first.hour, "BYMINUTE": first.minute, "BYSECOND": first.second}.items():
        if parts.get(name) == str(usual):
            del parts[name]
    return "RRULE:" + ";".join([f"FREQ={parts.pop('FREQ')}", *(f"{k}={v}" for k, v in parts.items() if v)])


def _line(event: Any, name: str) -> str:
    return " ".join(str(event.get(name, "")).split())[:LONGEST_TITLE]


def _fact(event: Any, schedule: Schedule, uid: str) -> Fact:
    """Its words hold its date, so that recall can tell it, and a correction can move it."""
    title, place, (first, last) = _line(event, "SUMMARY"), _line(event, "LOCATION"), schedule.days
    # By the event's language and not the member's, so that the same file always gives the same words.
    with translation.override("zh-hans" if has_chinese(title) else "en"):
        days = f"{first} – {last}" if last > first else str(first)
        when = [f"{days} {wording.clock(schedule)}".strip(), *([wording.how_often(schedule)] if schedule.rule else [])]
        title = (title or _("Untitled")) + f" ({place})" * bool(place)
    description = str(event.get("DESCRIPTION", "")).strip()[:LONGEST_DESCRIPTION]
    return Fact(text=f"{title} [{', '.join(when)}]\n{description}".strip(), schedule=schedule, uid=uid)
