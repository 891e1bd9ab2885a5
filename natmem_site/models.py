from django.contrib.sessions.models import Session
from django.db import models
from django.utils import timezone

from accounts.models import Identified, Member


class SignIn(Identified):
    """Says whose a session is, so that a member can see and end theirs. It holds no address."""

    session = models.OneToOneField(Session, models.CASCADE, related_name="+")
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    # Names from fixed lists, never the browser's own words.
    browser = models.TextField()
    system = models.TextField()
    seen_at = models.DateTimeField(default=timezone.now)
