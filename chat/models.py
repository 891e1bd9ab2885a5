from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.urls import reverse
from django.utils import timezone

from accounts.models import Identified, InSpace, Member
from accounts.policies import HangsOn
from memories.models import Source
from personas.built_in import EVERYDAY


class Conversation(Identified, InSpace):
    """It lies in the space that it writes to. Its title is a source, so that forgetting reaches it."""

    class Kind(models.TextChoices):
        PRIVATE = "private"
        GROUP = "group"
        TEMPORARY = "temporary"

    kind = models.TextField(choices=Kind, default=Kind.PRIVATE)
    starter = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    persona_id = models.UUIDField(default=EVERYDAY)
    updated_at = models.DateTimeField(default=timezone.now)
    next_position = models.IntegerField(default=0)
    distill = models.BooleanField(default=True)
    # Only a temporary conversation goes without.
    reads_memory = models.BooleanField(default=True)
    # In a group, the assistant otherwise answers only when it is addressed.
    always_answers = models.BooleanField(default=False)
    pinned_by = ArrayField(models.UUIDField(), default=list)
    archived_by = ArrayField(models.UUIDField(), default=list)
    # In a group, the position up to which each member has read, by their id.
    read_to = models.JSONField(default=dict, db_default={})
    # A keyed hash of the id that a client of /v1 has for it, if the client says so.
    client_key = models.TextField(default="", db_default="")

    class Meta(InSpace.Meta):
        indexes = [models.Index(fields=["space", "-updated_at"], name="conversation_by_time")]

    def get_absolute_url(self) -> str:
        return reverse("conversation", args=[self.id])


class Message(InSpace):
    """A message's place in the chat. Its words, author, time and id are its source's."""

    class State(models.TextChoices):
        DONE = "done"
        WRITING = "writing"
        STOPPED = "stopped"
        FAILED = "failed"

    source = models.OneToOneField(Source, models.DO_NOTHING, primary_key=True, db_constraint=False)
    conversation = models.ForeignKey(Conversation, models.DO_NOTHING, db_constraint=False, related_name="messages")
    state = models.TextField(choices=State, default=State.DONE)

    # The rest is for replies.
    error = models.TextField(default="")
    verdict = models.TextField(default="")
    # It states a name, number or code that is in neither its evidence nor its conversation.
    not_from_memory = models.BooleanField(default=False)
    # Another of the member's projects, whose memory answers the question.
    answer_in = models.UUIDField(null=True)
    # Code wrote it, to ask whether the records under it are to be forgotten.
    offers_forgetting = models.BooleanField(default=False)
    # The message that it answers did not fit the model's window whole.
    read_in_part = models.BooleanField(default=False)
    cut_off = models.BooleanField(default=False)
    first_token_ms = models.IntegerField(null=True)

    class Meta(InSpace.Meta):
        constraints = [
            *InSpace.Meta.constraints,
            HangsOn(field="source", name="message_on_source"),
            HangsOn(field="conversation", name="message_on_conversation"),
        ]


class Instructions(InSpace):
    """What a member has set and does not want guessed. One row, in their personal space."""

    member = models.OneToOneField(Member, models.CASCADE, primary_key=True, related_name="+")
    call_me = models.TextField(default="")
    reply_language = models.TextField(default="")
    standing = models.TextField(default="")


class DeletedProject(Identified, InSpace):
    """Tells a member, until they dismiss it, that what they kept in this project is now in their personal one."""

    name = models.TextField()

    class Meta(InSpace.Meta):
        ordering = ["created_at"]
