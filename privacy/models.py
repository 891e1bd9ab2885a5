"""Typed reasons, notes and names lie here, outside the audit chain, so that an erasure can reach them."""

from datetime import datetime, timedelta
from typing import ClassVar

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import Identified, Member, Project, Workspace
from accounts.policies import WorkspacePolicy

TIME_TO_ANSWER = timedelta(days=30)


class InWorkspace(Identified):
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+")

    class Meta:
        abstract = True
        constraints: ClassVar[list[models.BaseConstraint]] = [WorkspacePolicy(name="%(app_label)s_%(class)s_policy")]


class Invitation(Identified):
    """A link that works once: to join, or for a member to choose a new password. Read before any scope is known."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+")
    digest = models.TextField(unique=True)
    made_by = models.ForeignKey(Member, models.PROTECT, related_name="+")
    member = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    is_admin = models.BooleanField(default=False)
    expires_at = models.DateTimeField()


class Opening(InWorkspace):
    """An admin's time in a member's private memory, or in the shared memory of a project that they are not in."""

    admin = models.ForeignKey(Member, models.PROTECT, related_name="+")
    member = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    reason = models.TextField()
    ends_at = models.DateTimeField()


class Period(InWorkspace):
    """How long one kind of thing is kept. A project without a row of its own follows the workspace."""

    class Kind(models.TextChoices):
        CHAT_LOGS = "chat_logs", _("Chat logs and their summaries")
        DOCUMENTS = "documents", _("Documents")
        EPISODES = "episodes", _("Episodes")
        FACTS = "facts", _("Facts")
        SUPERSEDED = "superseded", _("Earlier versions of facts")
        QUARANTINE = "quarantine", _("Memories awaiting review")
        AUDIT_LOG = "audit_log", _("The audit log")

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    kind = models.TextField(choices=Kind)
    # None is for ever.
    days = models.IntegerField(null=True)

    class Meta(InWorkspace.Meta):
        constraints = [
            *InWorkspace.Meta.constraints,
            models.UniqueConstraint(fields=["workspace", "project", "kind"], nulls_distinct=False, name="one_period"),
        ]


class Hold(InWorkspace):
    """A legal hold on a member, on a project, or with neither, on the whole workspace."""

    placed_by = models.ForeignKey(Member, models.PROTECT, related_name="+")
    member = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    project = models.ForeignKey(Project, models.PROTECT, null=True, related_name="+")
    reason = models.TextField()


class PrivacyRequest(InWorkspace):
    class Kind(models.TextChoices):
        ACCESS = "access", _("A copy of the data")
        CORRECTION = "correction", _("Correction")
        ERASURE = "erasure", _("Erasure")
        RESTRICTION = "restriction", _("Restriction")

    class Status(models.TextChoices):
        OPEN = "open", _("Waiting")
        ERASING = "erasing", _("Erasing")
        SCRUBBING = "scrubbing", _("Scrubbing the disk")
        IN_FORCE = "in_force", _("In force")
        DONE = "done", _("Done")
        DECLINED = "declined", _("Declined")
        WITHDRAWN = "withdrawn", _("Withdrawn")

    kind = models.TextField(choices=Kind)
    status = models.TextField(choices=Status, default=Status.OPEN)
    # None is a third party, who is known only by their names.
    member = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    names = ArrayField(models.TextField(), default=list)
    note = models.TextField(default="")
    filed_by = models.ForeignKey(Member, models.PROTECT, related_name="+")
    answer = models.TextField(default="")
    handled_by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    closed_at = models.DateTimeField(null=True)

    # The rest is for an erasure, which a job carries out from this row.
    keeps_account = models.BooleanField(default=False)
    started_at = models.DateTimeField(null=True)
    # Others' sources and records that name the person and are to go, and the spaces that were searched for them.
    chosen = ArrayField(models.UUIDField(), default=list)
    searched = ArrayField(models.UUIDField(), default=list)
    # The sources and records that a hold kept, which go when it is released.
    kept = ArrayField(models.UUIDField(), default=list)
    # Why the scrub is waiting.
    problem = models.TextField(default="")
    # Counts and dates: see requests/receipt.py.
    receipt = models.JSONField(default=dict)

    @property
    def due_at(self) -> datetime:
        return self.created_at + TIME_TO_ANSWER

    @property
    def is_overdue(self) -> bool:
        return self.closed_at is None and self.due_at < timezone.now()

    @property
    def is_running(self) -> bool:
        return self.status in (self.Status.ERASING, self.Status.SCRUBBING)

    @property
    def has_receipt(self) -> bool:
        return self.kind == self.Kind.ERASURE and self.status == self.Status.DONE

    def get_absolute_url(self) -> str:
        return reverse("admin-request", args=[self.id])


class Restricted(InWorkspace):
    """A source or record that a restriction has set aside, and the state or status to which it returns."""

    request = models.ForeignKey(PrivacyRequest, models.CASCADE, related_name="restricted")
    row_id = models.UUIDField(db_index=True)
    was = models.TextField()


class Scrub(Identified):
    """A finished scrub. It covers what was deleted before `created_at`."""

    finished_at = models.DateTimeField(default=timezone.now)
