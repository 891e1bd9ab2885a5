"""Figures for the admin's overview. They are counts, and quote nobody."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import accumulate
from typing import Any

from django.db.models import Aggregate, Count, FloatField, Q, QuerySet
from django.db.models.functions import TruncDate
from django.utils import timezone

from accounts import audit
from accounts.models import Member
from accounts.scope import scope
from chat.models import Message
from jobs import queue
from jobs.models import Job
from memories import actions
from memories.models import Record
from privacy import workspace

DAYS = 30


class Median(Aggregate):
    template = "percentile_cont(0.5) WITHIN GROUP (ORDER BY %(expressions)s)"
    output_field = FloatField()


@dataclass(frozen=True)
class Series:
    now: float | None
    by_day: list[float]


@dataclass(frozen=True)
class Overview:
    days: list[date]
    memories: Series
    # What waits now, by the day since which it has waited.
    backlog: Series
    failed_jobs: Series
    first_word_seconds: Series


def of(admin: Member) -> Overview:
    days = [timezone.localdate() - timedelta(days=ago) for ago in reversed(range(DAYS))]
    start = timezone.make_aware(datetime.combine(days[0], time()))

    def daily(rows: QuerySet, field: str, measure: Aggregate) -> list[float]:
        recent = rows.filter(**{f"{field}__gte": start}).order_by().annotate(day=TruncDate(field))
        found = dict(recent.values_list("day").annotate(measure=measure))
        return [found.get(day) or 0 for day in days]

    def growing(rows: QuerySet) -> Series:
        added, total = daily(rows, "created_at", Count("id")), rows.count()
        return Series(total, list(accumulate(added, initial=total - sum(added)))[1:])

    with scope(admin.workspace_id), audit.crossing(workspace.space_ids(), "count", admin):
        failed = failures(admin)
        replies = Message.objects.filter(source__said_at__gte=start).exclude(first_token_ms=None)
        seconds: Any = Median("first_token_ms") / 1000
        return Overview(
            days,
            growing(Record.objects.exclude(kind=Record.Kind.SUMMARY)),
            growing(actions.review.waiting()),
            Series(failed.count(), daily(failed, "run_at", Count("id"))),
            Series(replies.aggregate(median=seconds)["median"], daily(replies, "source__said_at", seconds)),
        )


def failures(admin: Member) -> QuerySet[Job]:
    """A periodic job is never given up on, and shows its last error."""
    given_up = Q(workspace_id=admin.workspace_id, state=Job.State.FAILED)
    return Job.objects.filter(given_up | Q(workspace_id=None) & ~Q(error=""))


def retry_failures(admin: Member) -> None:
    with scope(admin.workspace_id):
        audit.record("jobs.retry", admin, jobs=queue.retry(failures(admin)))
