"""Adding, counting and retrying jobs."""

from collections.abc import Callable
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from accounts import audit
from accounts.models import Member, Space
from accounts.scope import scope
from jobs.kinds import Named
from jobs.models import Job, Lane

# Set by a process that has a Celery broker. Without it, workers find the job when they next poll.
wake: Callable[[Lane], object] = lambda lane: None  # noqa: E731


def enqueue(kind: Named, space: Space, target_id: UUID, member_id: UUID | None, after: timedelta = timedelta()) -> None:
    """Ask for a job, as part of the transaction in force. One that already waits for this target is rescheduled."""
    run_at = timezone.now() + after
    same = {"kind": kind.name, "space_id": space.id, "target_id": target_id, "member_id": member_id}
    # To wait for a row that another transaction has rescheduled could deadlock. A second job only finds its work done.
    free = Job.objects.filter(state=Job.State.WAITING, **same).select_for_update(skip_locked=True)
    with transaction.atomic(savepoint=False):
        if not Job.objects.filter(id__in=free.values("id")).update(run_at=run_at):
            Job.objects.create(lane=kind.lane, workspace_id=space.workspace_id, run_at=run_at, **same)
    if not after:
        transaction.on_commit(lambda: wake(kind.lane), robust=True)


def counts(member: Member) -> dict[str, int]:
    failed = Q(state=Job.State.FAILED)
    return Job.objects.filter(member_id=member.id).aggregate(
        indexing=Count("id", filter=Q(lane__in=[Lane.INDEXING, Lane.IMPORTING]) & ~failed),
        distilling=Count("id", filter=Q(lane=Lane.DISTILLING) & ~failed),
        failed=Count("id", filter=failed),
    )


def failures(member: Member) -> QuerySet[Job]:
    return Job.objects.filter(member_id=member.id, state=Job.State.FAILED)


def retry_failures(member: Member) -> None:
    with scope(member.workspace_id):
        audit.record("jobs.retry", member, jobs=retry(failures(member)))


def retry(jobs: QuerySet[Job]) -> int:
    return jobs.exclude(state=Job.State.RUNNING).update(state=Job.State.WAITING, attempts=0, run_at=timezone.now())


def release_running() -> None:
    """End every lease at once. Only for a supervisor, which knows that its one worker is dead."""
    Job.objects.filter(state=Job.State.RUNNING).update(run_at=timezone.now())
