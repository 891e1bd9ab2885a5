"""Which reminders are due. One stays in the page until it is put away, so a closed tab or a restart loses none."""

from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Member
from memories.language import schedule_of
from memories.models import Record

# Longer than a page waits between two questions to the server.
SOON = timedelta(seconds=45)
MOST_SHOWN = 3


def until(member: Member, moment: datetime) -> QuerySet[Record]:
    mine = Record.current_facts().filter(author=member, promise=Record.Promise.OPEN)
    return mine.filter(remind_at__lte=moment).order_by("remind_at")


def for_the_page(member: Member) -> dict[str, object]:
    now = timezone.now()
    found = list(until(member, now + SOON)[:MOST_SHOWN])
    due = [(each, last_due(each, now)) for each in found if each.remind_at and each.remind_at <= now]
    return {"reminders": due, "reminder_is_near": len(due) < len(found)}


def last_due(reminder: Record, now: datetime) -> datetime:
    """A series goes on, even while an earlier occurrence has not been put away."""
    assert reminder.remind_at
    latest, schedule = reminder.remind_at, schedule_of(reminder)
    for each in schedule.onwards(latest) if schedule else ():
        if each.starts_at > now:
            break
        latest = max(latest, each.starts_at)
    return latest
