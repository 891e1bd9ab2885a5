from datetime import datetime
from typing import Literal
from uuid import UUID

from ninja import Router, Schema, Status

from accounts import projects, second_factor
from accounts.api import ApiRequest, NewProject
from accounts.models import Member, Project, Workspace
from privacy import invitations, staffing, teams, workspace
from privacy.api.guard import admin_of, as_admin
from privacy.models import Invitation


class MemberOut(Schema):
    id: UUID
    name: str
    is_admin: bool
    is_active: bool
    last_login: datetime | None
    # The account is listed only until its erasure has finished, which a legal hold can put off.
    is_erased: bool
    has_second_factor: bool


class SecondFactorRule(Schema):
    required_for: Literal["nobody", "admins", "everyone"]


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


class Joining(Schema):
    # An admin who adds themselves to a project of others must give one.
    reason: str = ""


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
        if body.is_admin is not None:
            staffing.set_admin(admin, member, body.is_admin)
        if body.is_active is not None:
            staffing.set_active(admin, member, body.is_active)
        return member


@router.post("/members/{uuid:member_id}/password-link", summary="Make a link to reset a password", response=Link)
def reset_password(request: ApiRequest, member_id: UUID) -> Link:
    with as_admin(request) as admin:
        return Link(link=invitations.link(request, invitations.reset_password(admin, workspace.member(member_id))))


@router.delete("/members/{uuid:member_id}/second-factor", summary="Remove a second factor", response={204: None})
def remove_second_factor(request: ApiRequest, member_id: UUID) -> Status[None]:
    with as_admin(request) as admin:
        staffing.remove_second_factor(admin, workspace.member(member_id))
    return Status(204, None)


@router.get("/second-factor", summary="See who must have a second factor", response=SecondFactorRule)
def get_second_factor_rule(request: ApiRequest) -> dict[str, str]:
    return {"required_for": Workspace.SecondFactor(admin_of(request).workspace.second_factor_for).name.lower()}


@router.put("/second-factor", summary="Say who must have a second factor", response={204: None})
def require_second_factor(request: ApiRequest, body: SecondFactorRule) -> Status[None]:
    second_factor.require(admin_of(request), Workspace.SecondFactor[body.required_for.upper()])
    return Status(204, None)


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
def join_project(request: ApiRequest, project_id: UUID, member_id: UUID, body: Joining | None = None) -> Status[None]:
    with as_admin(request) as admin:
        teams.add_member(admin, workspace.project(project_id), workspace.member(member_id), body.reason if body else "")
    return Status(204, None)


@router.delete("/projects/{uuid:project_id}/members/{uuid:member_id}", summary="Remove a member", response={204: None})
def remove_from_project(request: ApiRequest, project_id: UUID, member_id: UUID) -> Status[None]:
    with as_admin(request) as admin:
        projects.leave(workspace.project(project_id), workspace.member(member_id), admin)
    return Status(204, None)


def _described(project: Project) -> ProjectWithMembers:
    member_ids = [each.member_id for each in project.memberships.all()]
    return ProjectWithMembers(id=project.id, kind=project.kind, name=str(project), member_ids=member_ids)
