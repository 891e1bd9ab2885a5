from django.db import models
from django.utils import timezone


class Trial(models.Model):
    """How a chat model did on the probe, which decides whether it may replace a fact by itself."""

    # Its name, and its server if it has one.
    model = models.TextField(primary_key=True)
    changes = models.IntegerField(default=0)
    changes_found = models.IntegerField(default=0)
    cases = models.IntegerField(default=0)
    wrongly_retired = models.IntegerField(default=0)
    passed = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
