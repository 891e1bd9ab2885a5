"""Which space a conversation writes to, and which it reads."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q
from django.http import Http404

from accounts.models import Member, Membership, Project, Space
from accounts.scope import scope


@dataclass(frozen=True)
class Reach:
    writes: Space
    reads: frozenset[UUID]

    def scope(self) -> AbstractContextManager[None]:
        return scope(self.writes.workspace_id, self.reads)


def own_space(member: Member, project: Project, persona_id: UUID | None = None) -> Space:
    return _space(project, member, persona_id)


def shared_space(project: Project, persona_id: UUID | None = None) -> Space:
    return _space(project, None, persona_id)


def _space(project: Project, member: Member | None, persona_id: UUID | None) -> Space:
    with scope(project.workspace_id):
        return Space.objects.get_or_create(
            workspace_id=project.workspace_id, project=project, member=member, persona_id=persona_id
        )[0]


def reach(member: Member, writes: Space) -> Reach:
    """What a conversation in this space reads. One in a shared space reads nothing private."""
    with scope(member.workspace_id):
        membership = Membership.objects.filter(member=member, project_id=writes.project_id).first()
        if membership is None or writes.member_id not in (None, member.id):
            raise Http404
        reads = Q(member=None) & (Q(project_id=writes.project_id) | Q(project__kind=Project.Kind.EVERYONE))
        if membership.reads_personal and writes.member_id and not writes.persona_id and not member.confined_to:
            reads |= Q(member=member, project__kind=Project.Kind.PERSONAL)
        others = Space.objects.filter(reads, persona_id=None).values_list("id", flat=True)
        return Reach(writes, frozenset([writes.id, *others]))
