"""The ways by which the agenda reaches a phone. Events and reminders themselves are facts."""

from django.db import models

from accounts.models import Identified, InSpace, Workspace
from accounts.policies import WorkspacePolicy


class CalendarAddress(Identified, InSpace):
    """It lies in its member's personal space. Only a hash of its key is kept."""

    label = models.TextField()
    digest = models.TextField()
    used_at = models.DateTimeField(null=True)

    class Meta(InSpace.Meta):
        pass


class NoticeService(Identified):
    """One that an admin allows reminders to be sent through."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+")
    name = models.TextField()
    # Apprise's, with {to} where each member's own address goes.
    url = models.TextField()

    class Meta:
        constraints = [WorkspacePolicy(name="agenda_noticeservice_policy")]


class NoticeAddress(Identified, InSpace):
    """Where a member has their reminders sent. It lies in their personal space."""

    service = models.ForeignKey(NoticeService, models.CASCADE, related_name="+")
    to = models.TextField()
    # Without this, a notice says only that a reminder is due.
    with_words = models.BooleanField(default=True)
    failed_at = models.DateTimeField(null=True)

    class Meta(InSpace.Meta):
        pass
