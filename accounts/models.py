import uuid
from typing import ClassVar
from zoneinfo import ZoneInfo

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.postgres.fields import ArrayField
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.policies import SpacePolicy, WorkspacePolicy


class Identified(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class Workspace(Identified):
    """A household or a team."""

    class SecondFactor(models.IntegerChoices):
        NOBODY = 0
        ADMINS = 1
        EVERYONE = 2

    name = models.TextField()
    second_factor_for = models.IntegerField(choices=SecondFactor, default=SecondFactor.NOBODY)

    class Meta:
        constraints = [models.UniqueConstraint(Lower("name"), name="workspace_name")]


class MemberManager(BaseUserManager["Member"]):
    def get_by_natural_key(self, name: str | None) -> "Member":
        return self.get(name__iexact=name)


class Member(Identified, AbstractBaseUser):
    """Read before any scope is known, at sign-in, so it holds nothing that a member has said."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="members")
    name = models.CharField(max_length=100, unique=True)
    is_admin = models.BooleanField(default=False)
    is_active = models.BooleanField(default=True)
    # A link to reset the password that is older than this opens nothing.
    password_set_at = models.DateTimeField(default=timezone.now)
    time_zone = models.TextField(default="UTC")
    # Empty follows the browser.
    language = models.TextField(default="")
    # "light" or "dark". Empty follows the device.
    theme = models.TextField(default="")
    learning_paused = models.BooleanField(default=False)
    ask_first = models.BooleanField(default=False)
    never_learn = ArrayField(models.TextField(), default=list)

    # For the length of a request, the one project that its token reaches.
    confined_to: uuid.UUID | None = None
    # Likewise that token's label, and whether what it teaches waits for review.
    client = ""
    client_asks_first = False

    USERNAME_FIELD = "name"
    objects: ClassVar[MemberManager] = MemberManager()

    class Meta:
        constraints = [models.UniqueConstraint(Lower("name"), name="member_name")]

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)


class Project(Identified):
    class Kind(models.TextChoices):
        PERSONAL = "personal"
        EVERYONE = "everyone"
        NAMED = "named"

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="projects")
    kind = models.TextField(choices=Kind, default=Kind.NAMED)
    name = models.TextField(default="")

    # In a member's list, what tells it from another of the same name.
    hint = ""

    class Meta:
        constraints = [WorkspacePolicy(name="project_policy")]

    def __str__(self) -> str:
        return f"{self.title} ({self.hint})" if self.hint else self.title

    @property
    def title(self) -> str:
        return self.name or (_("Personal") if self.kind == self.Kind.PERSONAL else _("Everyone"))


class Membership(Identified):
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    member = models.ForeignKey(Member, models.CASCADE, related_name="memberships")
    # Whether the member's private conversations here also read their personal project.
    reads_personal = models.BooleanField(default=False)

    class Meta:
        constraints = [
            WorkspacePolicy(name="membership_policy"),
            models.UniqueConstraint(fields=["project", "member"], name="one_membership"),
        ]


class Space(Identified):
    """A project, one member or everyone in it, and one persona or any. Every row of content lies in one."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+")
    project = models.ForeignKey(Project, models.PROTECT, related_name="spaces")
    member = models.ForeignKey(Member, models.PROTECT, null=True, related_name="spaces")
    persona_id = models.UUIDField(null=True)
    epoch = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            WorkspacePolicy(name="space_policy"),
            models.UniqueConstraint(fields=["project", "member", "persona_id"], nulls_distinct=False, name="one_space"),
        ]


class InSpace(models.Model):
    """A row that holds content. A subclass's Meta must extend this one, and keep its constraints."""

    space = models.ForeignKey(Space, models.PROTECT, related_name="+")

    class Meta:
        abstract = True
        constraints: ClassVar[list[models.BaseConstraint]] = [SpacePolicy(name="%(app_label)s_%(class)s_policy")]


class Token(Identified):
    member = models.ForeignKey(Member, models.CASCADE, related_name="tokens")
    label = models.TextField()
    digest = models.TextField(unique=True)
    # Reaches only this project, which is then meant where none is named.
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    read_only = models.BooleanField(default=False)
    ask_first = models.BooleanField(default=False, db_default=False)
    # Talks only as this persona, and keeps to the persona's own memory.
    persona_id = models.UUIDField(null=True)
    used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["created_at"]


class Notice(Identified):
    """Tells a member what someone else did to their data. It outlives the audit log, which an admin can have pruned."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+")
    member = models.ForeignKey(Member, models.CASCADE, related_name="notices")
    action = models.TextField()
    # None is whoever runs the machine, with a command.
    by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    # Without one, it is about the member's own data. No foreign key: deleting the project must not hide it.
    project_id = models.UUIDField(null=True)
    target_id = models.UUIDField(null=True)
    reason = models.TextField(default="")

    class Meta:
        constraints = [WorkspacePolicy(name="notice_policy")]


class AuditEntry(Identified):
    """Ids and counts, never text. A trigger numbers and chains each entry as its transaction commits."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+")
    actor_id = models.UUIDField(null=True)
    action = models.TextField()
    target_id = models.UUIDField(null=True)
    details = models.JSONField(default=dict)
    number = models.BigIntegerField(null=True)
    digest = models.TextField(default="")

    class Meta:
        constraints = [
            WorkspacePolicy(name="audit_policy"),
            models.UniqueConstraint(fields=["workspace", "number"], name="audit_number"),
        ]


class JournalEntry(Identified):
    """Something that a restore must not undo: see accounts.journal."""

    action = models.TextField()
    target_id = models.UUIDField(null=True)
    details = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    # The tombstones that it left.
    digests = ArrayField(models.TextField(), default=list)

    class Meta:
        indexes = [models.Index(fields=["created_at"], name="journal_by_time")]
