import uuid
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import Identified, InSpace, Member
from accounts.policies import HangsOn
from memories.models.sources import Source


class Record(Identified, InSpace):
    """One memory, of any kind. Edges say what it was made from."""

    class Kind(models.TextChoices):
        UTTERANCE = "utterance", _("Said in chat")
        FACT = "fact", _("Fact")
        EPISODE = "episode", _("Episode")
        SUMMARY = "summary", _("Summary")
        PASSAGE = "passage", _("Document")

    class Status(models.TextChoices):
        ACTIVE = "active", _("Current")
        SUPERSEDED = "superseded", _("Earlier")
        RETRACTED = "retracted", _("Never true")
        QUARANTINED = "quarantined", _("Awaiting review")
        EXPIRED = "expired", _("Expired")
        # Kept but not used, at the request of the person whom it concerns.
        RESTRICTED = "restricted", _("Restricted")

    class Origin(models.TextChoices):
        # A source's own words: an utterance, a passage, or a sentence that may change a fact.
        VERBATIM = "verbatim"
        PERSON = "person"
        RULE = "rule"
        MODEL = "model"
        STARTER = "starter"

    class Category(models.TextChoices):
        IDENTITY = "identity", _("Identity")
        PREFERENCE = "preference", _("Preferences")
        PROHIBITION = "prohibition", _("Things to avoid")
        RELATIONSHIP = "relationship", _("Relationships")
        PROJECT = "project", _("Projects")
        EVENT = "event", _("Events")
        PROMISE = "promise", _("Promises")
        # The attribute names the list, and the value is the item.
        LIST = "list", _("Lists")

    class Promise(models.TextChoices):
        OPEN = "open", _("Still to do")
        KEPT = "kept", _("Kept")
        DROPPED = "dropped", _("Dropped")

    class Review(models.TextChoices):
        DOUBTFUL = "doubtful", _("The words behind this do not clearly say it.")
        STARTER = "starter", _("The starter model proposed this, and it is often wrong.")
        ASKED = "asked", _("You asked to see everything before it is kept.")
        CONFLICT = "conflict", _("This seems to contradict another memory.")
        REVIVED = "revived", _("What replaced this is gone. Is this true again?")
        OUTDATED = "outdated", _("The memory that this was shared from has changed. Is this still true?")
        # What talk seems to say of a fact, where natmem may not act on it alone.
        DENIED = "denied", _("It sounds as if this was never true.")
        ENDED = "ended", _("It sounds as if this is no longer true.")
        KEPT = "kept", _("It sounds as if this promise was kept.")
        DROPPED = "dropped", _("It sounds as if this promise is off.")

    kind = models.TextField(choices=Kind)
    status = models.TextField(choices=Status, default=Status.ACTIVE)
    origin = models.TextField(choices=Origin)
    text = models.TextField()
    said_at = models.DateTimeField(default=timezone.now)
    # Whose words it rests on. These three mean what they do on a source.
    author = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    role = models.TextField(choices=Source.Role, default=Source.Role.USER)
    speaker = models.TextField(default="")
    conversation_id = models.UUIDField(null=True, db_index=True)
    # The label of the token that it came through.
    client = models.TextField(default="", db_default="")

    # An utterance or a passage is a stretch of one source, from this offset.
    source = models.ForeignKey(Source, models.DO_NOTHING, null=True, db_constraint=False, related_name="records")
    start = models.IntegerField(default=0)
    # An episode's topic, or where a passage stands in its document.
    cue = models.TextField(default="")

    # Facts. An empty subject is the speaker. A fact that a person wrote may have only its text.
    subject = models.TextField(default="")
    # What the speaker called the subject, if not by name: "hubby".
    called = models.TextField(default="", db_default="")
    # A member has said that the one whom it names as `split_from` is somebody else, `split_to`.
    split_from = models.TextField(default="", db_default="")
    split_to = models.TextField(default="", db_default="")
    attribute = models.TextField(default="")
    value = models.TextField(default="")
    category = models.TextField(choices=Category, default="")
    tags = ArrayField(models.TextField(), default=list)
    importance = models.FloatField(default=0.5)
    lasting = models.BooleanField(default=True)
    # The speaker's view of themselves, which need not be how they act.
    self_view = models.BooleanField(default=False)
    # When it happens or is due, as it was said: "thursdays 4.30".
    time_words = models.TextField(default="", db_default="")
    holds_from = models.DateTimeField(null=True)
    holds_until = models.DateTimeField(null=True)
    promise = models.TextField(choices=Promise, default="")
    due_at = models.DateTimeField(null=True)
    # Its first occurrence on the agenda, and the iCalendar lines by which it recurs. See `language.Schedule`.
    starts_at = models.DateTimeField(null=True)
    ends_at = models.DateTimeField(null=True)
    zone = models.TextField(default="", db_default="")
    recurrence = models.TextField(default="", db_default="")
    # A reminder: when its author is next to see it, and the time for which a notice was last sent.
    remind_at = models.DateTimeField(null=True)
    noticed_for = models.DateTimeField(null=True)
    pinned = models.BooleanField(default=False)
    # Set by a person. Unlike the end of the period when it holds, it retires any fact, even a pinned one.
    expires_at = models.DateTimeField(null=True)
    # The member who worded this version, if not its author: a teammate or an admin who corrected it.
    editor_id = models.UUIDField(null=True)

    # A fact and its corrections share a lineage, and are forgotten together. A new value has its own.
    lineage = models.UUIDField(default=uuid.uuid4, db_index=True)
    superseded_by = models.UUIDField(null=True)
    status_changed_at = models.DateTimeField(null=True)
    # Why it is in the review queue. A conflict is there while both of its facts stay active.
    review = models.TextField(choices=Review, default="")
    conflicts_with = models.UUIDField(null=True)

    class Meta(InSpace.Meta):
        constraints = [*InSpace.Meta.constraints, HangsOn(field="source", name="record_on_source")]
        indexes = [
            models.Index(fields=["space", "kind", "said_at"], name="record_by_kind"),
            models.Index(fields=["space", "said_at"], condition=~models.Q(review=""), name="record_in_review"),
            models.Index(fields=["expires_at"], condition=models.Q(expires_at__isnull=False), name="record_expiring"),
            models.Index(
                fields=["superseded_by"], condition=models.Q(superseded_by__isnull=False), name="record_replaced"
            ),
            models.Index(fields=["space", "ends_at"], condition=models.Q(ends_at__isnull=False), name="record_dated"),
            models.Index(fields=["space"], condition=~models.Q(recurrence=""), name="record_recurring"),
            models.Index(fields=["space", "due_at"], condition=models.Q(promise="open"), name="record_owed"),
            models.Index(fields=["remind_at"], condition=models.Q(remind_at__isnull=False), name="record_reminding"),
            models.Index(fields=["space"], condition=~models.Q(called=""), name="record_nicknamed"),
            models.Index(fields=["space"], condition=~models.Q(split_to=""), name="record_split"),
            models.Index(fields=["space", "status"], condition=models.Q(category="list"), name="record_listed"),
        ]

    @classmethod
    def topics(cls) -> list[tuple[str, Any]]:
        """The categories that a person chooses among. An item gets its own by being put on a list."""
        return [each for each in cls.Category.choices if each[0] != cls.Category.LIST]

    @classmethod
    def current_facts(cls) -> models.QuerySet["Record"]:
        return Record.objects.filter(kind=cls.Kind.FACT, status=cls.Status.ACTIVE)

    @property
    def is_settled(self) -> bool:
        return self.promise in (self.Promise.KEPT, self.Promise.DROPPED)

    @property
    def is_handwritten(self) -> bool:
        """A person typed it outside any conversation, so it needs no message to support it."""
        return self.origin == self.Origin.PERSON and self.conversation_id is None
