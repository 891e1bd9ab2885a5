"""A workspace's members, projects and spaces, as its admins find them. Each needs the workspace in force."""

from uuid import UUID

from django.db.models import QuerySet
from django.db.models.functions import Lower
from django.shortcuts import get_object_or_404

from accounts.models import Member, Project, Space
from accounts.scope import in_force


def members() -> QuerySet[Member]:
    """All but those who were erased, who are known by their unusable password."""
    everyone = Member.objects.filter(workspace_id=in_force().workspace_id).exclude(password__startswith="!")
    return everyone.order_by("-is_active", Lower("name"))


def member(member_id: UUID | None) -> Member:
    return get_object_or_404(members(), id=member_id)


def projects() -> QuerySet[Project]:
    return Project.objects.exclude(kind=Project.Kind.PERSONAL).order_by("kind", Lower("name"))


def project(project_id: UUID | None) -> Project:
    return get_object_or_404(projects(), id=project_id)


def member_or_project(either_id: UUID) -> Member | Project:
    return members().filter(id=either_id).first() or project(either_id)


def space_ids(**conditions: object) -> set[UUID]:
    return set(Space.objects.filter(**conditions).values_list("id", flat=True))
