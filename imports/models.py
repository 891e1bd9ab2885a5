from datetime import timedelta

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import Identified, InSpace, Member
from accounts.policies import HangsOn
from imports.tally import Tally


class Import(Identified, InSpace):
    """It lies in its member's personal space, whichever project it fills."""

    class State(models.TextChoices):
        RECEIVING = "receiving", _("Uploading")
        READING = "reading", _("Reading")
        READY = "ready", _("Ready to start")
        RUNNING = "running", _("Importing")
        PAUSED = "paused", _("Paused")
        DONE = "done", _("Done")
        FAILED = "failed", _("Not imported")
        CANCELLED = "cancelled", _("Cancelled")
        UNDOING = "undoing", _("Undoing")
        UNDONE = "undone", _("Undone")

    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    project_id = models.UUIDField()
    state = models.TextField(choices=State, default=State.RECEIVING)
    changed_at = models.DateTimeField(default=timezone.now)
    file_names = ArrayField(models.TextField(), default=list)
    error = models.TextField(default="")

    # How to read the files, and the language that the report is written in.
    date_order = models.TextField(default="")
    read_as = models.TextField(default="")
    language = models.TextField(default="en")
    # The files are text that could be read in another way, so they are kept until the import starts.
    can_reread = models.BooleanField(default=False)
    # The speakers and accounts in the files that are the member.
    me = ArrayField(models.TextField(), default=list)
    # Messages since then are distilled. Without it, none are.
    distill_since = models.DateTimeField(null=True)

    # Each is a Tally: what the files hold, and what has been brought in.
    preview = models.JSONField(default=dict)
    report = models.JSONField(default=dict)

    # How many staged items are done, and which of them get a second try. Work is measured in staged bytes.
    position = models.IntegerField(default=0)
    retries = ArrayField(models.IntegerField(), default=list)
    total_work = models.BigIntegerField(default=0)
    done_work = models.BigIntegerField(default=0)
    worked_seconds = models.FloatField(default=0)

    class Meta(InSpace.Meta):
        ordering = ["-created_at"]

    def get_absolute_url(self) -> str:
        return reverse("import", args=[self.id])

    @property
    def previewed(self) -> Tally:
        return Tally.model_validate(self.preview)

    @property
    def reported(self) -> Tally:
        return Tally.model_validate(self.report)

    @property
    def keeps_files(self) -> bool:
        return self.state in UNFINISHED or self.can_reread

    @property
    def is_busy(self) -> bool:
        return self.state in (self.State.READING, self.State.RUNNING, self.State.UNDOING)

    @property
    def percent(self) -> int:
        return min(100, 100 * self.done_work // max(self.total_work, 1))

    @property
    def time_left(self) -> timedelta | None:
        if self.state != self.State.RUNNING or not self.done_work:
            return None
        return timedelta(seconds=round(self.worked_seconds * (self.total_work - self.done_work) / self.done_work))


UNFINISHED = (
    Import.State.RECEIVING,
    Import.State.READING,
    Import.State.READY,
    Import.State.RUNNING,
    Import.State.PAUSED,
)


class Addition(InSpace):
    """The ids of what one item added, so that the import can be undone."""

    run = models.ForeignKey(Import, models.DO_NOTHING, db_constraint=False, related_name="additions")
    conversation_id = models.UUIDField(null=True, db_index=True)
    source_ids = ArrayField(models.UUIDField(), default=list)
    record_ids = ArrayField(models.UUIDField(), default=list)
    persona_id = models.UUIDField(null=True)

    class Meta(InSpace.Meta):
        constraints = [*InSpace.Meta.constraints, HangsOn(field="run", name="addition_on_import")]
