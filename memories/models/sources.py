from django.db import models
from django.utils import timezone

from accounts.models import Identified, InSpace, Member


class Source(Identified, InSpace):
    """The words of one message, title, document or attachment. Other apps' rows hang on it, and go with it."""

    class Kind(models.TextChoices):
        MESSAGE = "message"
        TITLE = "title"
        DOCUMENT = "document"
        ATTACHMENT = "attachment"

    class Role(models.TextChoices):
        USER = "user"
        ASSISTANT = "assistant"

    class State(models.TextChoices):
        LIVE = "live"
        # Stays in its member's log, but reaches no search, prompt or job.
        WITHDRAWN = "withdrawn"
        # Has no text, but still supports its facts.
        EXPIRED = "expired"

    class Forming(models.TextChoices):
        NEVER = "never"
        WAITING = "waiting"
        # Formed by the starter model, and to be formed again by a real one.
        PROVISIONAL = "provisional"
        DONE = "done"

    class Reader(models.TextChoices):
        RULE = "rule"
        STARTER = "starter"
        MODEL = "model"

    kind = models.TextField(choices=Kind, default=Kind.MESSAGE)
    state = models.TextField(choices=State, default=State.LIVE)
    text = models.TextField()
    role = models.TextField(choices=Role, default=Role.USER)
    # The member who typed it, brought it in, or asked for this reply.
    author = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    # Set where the author's own name would not do: in a transcript, for a persona, or as an attached file's name.
    speaker = models.TextField(default="")
    said_at = models.DateTimeField(default=timezone.now)
    conversation_id = models.UUIDField(null=True)
    position = models.IntegerField(default=0)
    # Part of its own conversation, but never of memory: the conversation is temporary, or learning was paused.
    off_record = models.BooleanField(default=False)
    # The start and end of each stretch that can be read, but is no part of memory.
    withheld = models.JSONField(default=list, db_default=models.Value([], models.JSONField()))
    forming = models.TextField(choices=Forming, default=Forming.NEVER)
    # What last looked for its facts and changes, which come ahead of its episode. Empty and done, it is read again.
    read_by = models.TextField(choices=Reader, default="", db_default="")
    # The label of the token that it came through, and whether that token has its facts wait for review.
    client = models.TextField(default="", db_default="")
    ask_first = models.BooleanField(default=False, db_default=False)
    # A keyed hash by which the same message is known when it is sent again. Its tombstone is this hash.
    fingerprint = models.TextField(default="")

    class Meta(InSpace.Meta):
        indexes = [
            models.Index(fields=["conversation_id", "position"], name="source_in_conversation"),
            models.Index(fields=["space", "fingerprint"], name="source_fingerprint"),
        ]

    @property
    def is_made_title(self) -> bool:
        """Code or the model made it, and nobody typed it."""
        return (self.kind, self.role) == (self.Kind.TITLE, self.Role.ASSISTANT)
