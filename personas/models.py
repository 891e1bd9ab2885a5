from django.db import models

from accounts.models import Identified, InSpace, Member


class Persona(Identified, InSpace):
    """Who the assistant is. A private one lies in its owner's personal space, and a shared one in Everyone's."""

    owner = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    name = models.TextField()
    # An emoji, unless there is a picture.
    emoji = models.TextField(default="")
    picture = models.BinaryField(default=bytes)
    identity = models.TextField(default="")
    tone = models.TextField(default="")
    boundaries = models.TextField(default="")
    greeting = models.TextField(default="")
    examples = models.TextField(default="")
    # A character card's lorebook: a list of {keys, text, always}.
    lore = models.JSONField(default=list)

    # The memory policy.
    most_records = models.IntegerField(default=10)
    budget = models.IntegerField(default=1000)
    with_profile = models.BooleanField(default=True)
    with_earlier_values = models.BooleanField(default=True)
    own_memory = models.BooleanField(default=False)

    # What the list of personas says of a built-in one, whose identity is not translated.
    blurb = ""

    class Meta(InSpace.Meta):
        pass

    def greeting_for(self, member: Member) -> str:
        return self.greeting.replace("{{user}}", member.name)

    @property
    def is_built_in(self) -> bool:
        return self.owner_id is None

    @property
    def is_shared(self) -> bool:
        return self.is_built_in or self.space.member_id is None
