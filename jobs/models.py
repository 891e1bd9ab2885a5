from django.db import models
from django.utils import timezone

from accounts.models import Identified, Space
from accounts.scope import scope


class Lane(models.TextChoices):
    """Each lane runs one job at a time in a process, so slow forming never holds up indexing."""

    INDEXING = "indexing"
    DISTILLING = "distilling"
    IMPORTING = "importing"
    UPKEEP = "upkeep"


class Job(Identified):
    """Work to do. It holds only ids, so a worker can read it across spaces. A finished job is deleted."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        FAILED = "failed"

    kind = models.TextField()
    lane = models.TextField(choices=Lane)
    # A periodic job has no space, member or target.
    workspace_id = models.UUIDField(null=True)
    space_id = models.UUIDField(null=True)
    member_id = models.UUIDField(null=True, db_index=True)
    target_id = models.UUIDField(null=True, db_index=True)
    state = models.TextField(choices=State, default=State.WAITING)
    # When a waiting job is due, or a running job's lease ends.
    run_at = models.DateTimeField(default=timezone.now)
    attempts = models.IntegerField(default=0)
    # How many times running its worker has died under it.
    deaths = models.IntegerField(default=0)
    error = models.TextField(default="")

    class Meta:
        indexes = [models.Index(fields=["lane", "run_at"], name="job_due")]

    def load_space(self) -> Space:
        assert self.workspace_id and self.space_id, "A periodic job has no space."
        with scope(self.workspace_id):
            return Space.objects.get(id=self.space_id)
