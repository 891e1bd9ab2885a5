from datetime import datetime
from uuid import UUID

from ninja import Router, Schema, Status

from accounts import projects, roles
from accounts.api import ApiRequest, NewProject
from accounts.models import Member, Project
from privacy import invitations, teams, workspace
from privacy.api.guard import as_admin
from privacy.models import Invitation


class MemberOut(Schema):
    id: UUID
    name: str
    is_admin: bool
    is_active: bool
    last_login: datetime | None


class MemberChange(Schema):
    is_admin: bool | None = None
    is_active: bool | None = None


class NewInvitation(Schema):
    is_admin: bool = False


class InvitationOut(NewInvitation):
    id: UUID
    # Set where the link resets this member's password.
    member_id: UUID | None
    expires_at: datetime


class Link(Schema):
    link: str


class ProjectWithMembers(Schema):
    id: UUID
    kind: str
    name: str
    member_ids: list[UUID]


router = Router()


@router.get("/members", summary="List all members", response=list[MemberOut])
def list_all_members(request: ApiRequest) -> list[Member]:
    with as_admin(request):
        return list(workspace.members())


@router.patch("/members/{uuid:member_id}", summary="Change a role, deactivate or reactivate", response=MemberOut)
def change_member(request: ApiRequest, member_id: UUID, body: MemberChange) -> Member:
    with as_admin(request) as admin:
        member = workspace.member(member_id)
        invitations.discard_void()
        if body.is_admin is not None:
            roles.set_admin(member, body.is_admin, admin)
        if body.is_active is not None:
            (roles.reactivate if body.is_active else roles.deactivate)(member, admin)
        return member


@router.post("/members/{uuid:member_id}/password-link", summary="Make a link to reset a password", response=Link)
def reset_password(request: ApiRequest, member_id: UUID) -> Link:
    with as_admin(request) as admin:
        return Link(link=invitations.link(request, invitations.reset_password(admin, workspace.member(member_id))))


@router.get("/invitations", summary="List the links not yet used", response=list[InvitationOut])
def list_invitations(request: ApiRequest) -> list[Invitation]:
    with as_admin(request) as admin:
        return list(invitations.waiting(admin.workspace_id))


@router.post("/invitations", summary="Make a link by which one person can join", response=Link)
def invite(request: ApiRequest, body: NewInvitation) -> Link:
    with as_admin(request) as admin:
        return Link(link=invitations.link(request, invitations.invite(admin, is_admin=body.is_admin)))


@router.delete("/invitations/{uuid:invitation_id}", summary="Revoke a link", response={204: None})
def revoke_invitation(request: ApiRequest, invitation_id: UUID) -> Status[None]:
    with as_admin(request) as admin:
        invitations.revoke(admin, invitation_id)
    return Status(204, None)


@router.get("/projects", summary="List all shared projects", response=list[ProjectWithMembers])
def list_all_projects(request: ApiRequest) -> list[ProjectWithMembers]:
    with as_admin(request):
        return [_described(project) for project in workspace.projects().prefetch_related("memberships")]


@router.post("/projects", summary="Create a project with nobody in it", response=ProjectWithMembers)
def create_empty_project(request: ApiRequest, body: NewProject) -> ProjectWithMembers:
    with as_admin(request) as admin:
        return _described(teams.create(admin, body.name))


@router.patch("/projects/{uuid:project_id}", summary="Rename a project", response={204: None})
def rename_project(request: ApiRequest, project_id: UUID, body: NewProject) -> Status[None]:
    with as_admin(request) as admin:
        teams.rename(admin, workspace.project(project_id), body.name)
    return Status(204, None)


@router.delete("/projects/{uuid:project_id}", summary="Delete a project and all it shares", response={204: None})
def delete_project(request: ApiRequest, project_id: UUID) -> Status[None]:
    with as_admin(request) as admin:
        teams.delete(admin, workspace.project(project_id))
    return Status(204, None)


@router.put("/projects/{uuid:project_id}/members/{uuid:member_id}", summary="Add a member", response={204: None})
def join_project(request: ApiRequest, project_id: UUID, member_id: UUID) -> Status[None]:
    with as_admin(request) as admin:
        projects.join(workspace.project(project_id), workspace.member(member_id), admin)
    return Status(204, None)


@router.delete("/projects/{uuid:project_id}/members/{uuid:member_id}", summary="Remove a member", response={204: None})
def remove_from_project(request: ApiRequest, project_id: UUID, member_id: UUID) -> Status[None]:
    with as_admin(request) as admin:
        projects.leave(workspace.project(project_id), workspace.member(member_id), admin)
    return Status(204, None)


def _described(project: Project) -> ProjectWithMembers:
    member_ids = [each.member_id for each in project.memberships.all()]
    return ProjectWithMembers(id=project.id, kind=project.kind, name=str(project), member_ids=member_ids)
