"""A workspace's members, projects and spaces, as its admins find them. Each needs the workspace in force."""

from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Lower
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django_otp.plugins.otp_totp.models import TOTPDevice

from accounts.models import Member, Project, Space
from accounts.scope import in_force
from privacy.models import PrivacyRequest


def members() -> QuerySet[Member]:
    """All but those who were erased, who are known by their unusable password."""
    everyone = Member.objects.filter(workspace_id=in_force().workspace_id).exclude(password__startswith="!")
    everyone = everyone.annotate(
        is_erased=Exists(closings(OuterRef("id"))),
        has_second_factor=Exists(TOTPDevice.objects.filter(user=OuterRef("id"))),
    )
    return everyone.order_by("-is_active", Lower("name"))


def closings(member_id: UUID | OuterRef) -> QuerySet[PrivacyRequest]:
    """Erasures that have begun and take the account too, once no hold keeps it."""
    begun = PrivacyRequest.objects.filter(kind=PrivacyRequest.Kind.ERASURE).exclude(started_at=None)
    return begun.filter(Q(member_id=member_id), keeps_account=False)


def member(member_id: UUID | None) -> Member:
    return get_object_or_404(members(), id=member_id)


def projects() -> QuerySet[Project]:
    return Project.objects.exclude(kind=Project.Kind.PERSONAL).order_by("kind", Lower("name"))


def project(project_id: UUID | None) -> Project:
    return get_object_or_404(projects(), id=project_id)


def member_or_project(either_id: UUID) -> Member | Project:
    return members().filter(id=either_id).first() or project(either_id)


def names() -> dict[UUID | None, str]:
    """Of every member and project, by id. They are looked up as they are shown, so an erased member's is nowhere."""
    ever = Member.objects.filter(workspace_id=in_force().workspace_id)
    found: dict[UUID | None, str] = {each.id: str(each) for each in Project.objects.all()}
    return found | {each.id: each.name if each.has_usable_password() else _("An erased member") for each in ever}


def space_ids(**conditions: object) -> set[UUID]:
    return set(Space.objects.filter(**conditions).values_list("id", flat=True))
