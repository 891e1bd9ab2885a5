"""Writes schedules onto facts, which are not saved. A migration's rows will do as well as records."""

from collections.abc import Callable, Sequence
from datetime import datetime, time, tzinfo
from typing import Any

from django.utils import timezone

from memories.language.schedules.placing import Told, corrected, is_exception, moved, scheduled
from memories.language.schedules.schedule import Schedule

Fact = Any
FIELDS = ("starts_at", "ends_at", "zone", "recurrence")
CHANGED = (*FIELDS, "due_at", "remind_at", "tags")
# The tag of a promise that its author asked to be reminded of.
REMINDER = "reminder"


def schedule_of(fact: Fact) -> Schedule | None:
    return Schedule(*(getattr(fact, name) for name in FIELDS)) if fact.starts_at else None


def told(fact: Fact, zone: tzinfo, quote: str = "") -> Told:
    said_at = fact.said_at.astimezone(zone)
    return Told(fact.text, said_at, fact.category, fact.attribute, fact.value, fact.time_words, quote)


def put(fact: Fact, schedule: Schedule | None, zone: tzinfo) -> None:
    """A promise's due date and a reminder's next time follow from it."""
    for name, value in zip(FIELDS, schedule.fields.values() if schedule else (None, None, "", ""), strict=True):
        setattr(fact, name, value)
    if schedule and fact.category == "promise":
        last = schedule.in_zone(zone).days[1]
        fact.due_at = None if schedule.recurrence else datetime.combine(last, time(23, 59, 59), zone)
    if REMINDER in fact.tags:
        coming = next(schedule.onwards(timezone.now()), None) if schedule and schedule.zone else None
        fact.remind_at = coming and coming.starts_at


def date(fact: Fact, zone: tzinfo, quote: str = "") -> None:
    put(fact, scheduled(told(fact, zone, quote)), zone)


def follow(later: Fact, earlier: Fact, zone: tzinfo) -> None:
    """The later fact moves the earlier one, or one occasion of it."""
    before = schedule_of(earlier)
    if before and (later.category in ("event", "promise") or later.starts_at):
        later.tags = [*later.tags, *({REMINDER} & set(earlier.tags) - set(later.tags))]
        put(later, moved(told(later, zone), before) or schedule_of(later), zone)


def is_one_occasion(later: Fact, earlier: Fact, zone: tzinfo) -> bool:
    series = schedule_of(earlier)
    return bool(series and is_exception(told(later, zone), series))


def reword(version: Fact, current: Fact, zone: tzinfo) -> None:
    if before := schedule_of(current):
        put(version, corrected(before, current.text, version.text, version.said_at.astimezone(zone)), zone)
    elif not version.due_at or version.due_at != current.due_at:
        date(version, zone)


def date_all(facts: Sequence[Fact], zone_of: Callable[[Fact], tzinfo]) -> None:
    """Of facts that were stored without a schedule, together with their earlier versions."""
    replaced = {each.superseded_by: each for each in facts if each.superseded_by}
    for fact in sorted(facts, key=lambda each: each.said_at):
        zone, earlier, due_at = zone_of(fact), replaced.get(fact.id), fact.due_at
        if earlier and earlier.starts_at and fact.origin == "person" and earlier.lineage == fact.lineage:
            reword(fact, earlier, zone)
        else:
            date(fact, zone)
            if earlier:
                follow(fact, earlier, zone)
        if due_at and fact.origin == "person" and fact.due_at != due_at:
            # A person chose that day.
            put(fact, None, zone)
            fact.due_at = due_at
