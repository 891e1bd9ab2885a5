"""The daily backup, and the end of old ones."""

from datetime import timedelta

from django.conf import settings
from django.db import connections
from django.utils import timezone

from accounts.errors import Refused
from accounts.models import Workspace
from jobs.kinds import Failure, job
from jobs.models import Job, Lane
from operations import database
from operations.backups import inventory, journal_copy, leftovers, taking

EVERY = timedelta(days=1)


@job("backups.keep_up", Lane.UPKEEP, every=timedelta(hours=1))
def keep_up(job: Job) -> None:
    try:
        # First, since old backups may be what fills the disk.
        inventory.rotate(timezone.now())
        with database.upkeep_lock():
            leftovers.remove()
        journal_copy.catch_up()
        inventory.gather()
        if is_due():
            taking.take("daily")
            inventory.rotate(timezone.now())
    except Refused as refusal:
        raise Failure(str(refusal)) from None
    except OSError as error:
        raise Failure(f"The backup folder {settings.BACKUP_DIR} cannot be used: {error.strerror}.") from None
    finally:
        connections["owner"].close()


def is_due() -> bool:
    recent = [each for each in inventory.every() if each.reason == "daily" and timezone.now() - each.made_at < EVERY]
    return bool(settings.BACKUP_DAYS) and not recent and Workspace.objects.exists()


def last_failure() -> str:
    return Job.objects.filter(kind=keep_up.name).values_list("error", flat=True).first() or ""
