"""What every call of the API shares, and the calls on projects and tokens."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Router, Schema, Status
from ninja.security import HttpBearer

from accounts import projects, tokens
from accounts.models import Member, Token

MOST_IDS = 20_000
Ids = Annotated[list[UUID], Field(max_length=MOST_IDS, fail_fast=True)]


class ApiRequest(HttpRequest):
    auth: Member


class TokenAuth(HttpBearer):
    # Listed by what is allowed, so that a new call is closed to such tokens until someone has thought about it.
    WITHIN_A_PROJECT = ("conversations", "messages", "memories", "recall", "documents", "status")

    def __call__(self, request: HttpRequest) -> Member:
        return self.authenticate(request, "")

    def authenticate(self, request: HttpRequest, token: str) -> Member:
        admitted, subject = tokens.admit(request), request.path.split("/")[3]
        reads = request.method == "GET" or subject == "recall"
        if admitted.read_only and not reads:
            raise tokens.NotAdmitted(403, "This token is read-only.")
        if admitted.persona_id:
            raise tokens.NotAdmitted(403, "This token keeps to one persona, and works only at /v1 and /mcp.")
        if admitted.project_id and subject not in self.WITHIN_A_PROJECT and not (reads and subject == "projects"):
            raise tokens.NotAdmitted(403, "This token is tied to one project, and this call reaches beyond it.")
        return admitted.member


class Paging(Schema):
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=2**31)

    def page(self, rows: QuerySet) -> dict[str, object]:
        return {"items": list(rows[self.offset : self.offset + self.limit]), "count": rows.count()}


class NewProject(Schema):
    name: str


class ProjectOut(Schema):
    id: UUID
    kind: str
    name: str


class Named(Schema):
    id: UUID
    name: str


class ProjectChange(Schema):
    reads_personal: bool


class NewToken(Schema):
    label: str
    project_id: UUID | None = None
    read_only: bool = False
    ask_first: bool = Field(False, description="Facts from it wait for review.")
    persona_id: UUID | None = Field(None, description="It talks only as this persona, with a memory of its own.")


class TokenOut(NewToken):
    id: UUID
    created_at: datetime
    used_at: datetime | None


class Secret(Schema):
    token: str


router = Router(tags=["projects and tokens"])


@router.get("/projects", summary="List your projects", response=list[ProjectOut])
def list_projects(request: ApiRequest) -> list[ProjectOut]:
    return [ProjectOut(id=each.id, kind=each.kind, name=each.title) for each in projects.of(request.auth)]


@router.post("/projects", summary="Create a project", response=ProjectOut)
def create_project(request: ApiRequest, body: NewProject) -> object:
    return projects.create(request.auth, body.name)


@router.patch("/projects/{uuid:project_id}", summary="Let it read your personal project, or not", response={204: None})
def change_project(request: ApiRequest, project_id: UUID, body: ProjectChange) -> Status[None]:
    projects.set_reads_personal(request.auth, projects.get(request.auth, project_id), body.reads_personal)
    return Status(204, None)


@router.get("/members", summary="List the members of your workspace", response=list[Named])
def list_members(request: ApiRequest) -> QuerySet[Member]:
    return request.auth.workspace.members.filter(is_active=True).order_by("name")


@router.put("/projects/{uuid:project_id}/members/{uuid:member_id}", summary="Add a member", response={204: None})
def add_to_project(request: ApiRequest, project_id: UUID, member_id: UUID) -> Status[None]:
    projects.join(projects.get(request.auth, project_id), list_members(request).get(id=member_id), request.auth)
    return Status(204, None)


@router.post("/projects/{uuid:project_id}/leave", summary="Leave a project", response={204: None})
def leave_project(request: ApiRequest, project_id: UUID) -> Status[None]:
    projects.leave(projects.get(request.auth, project_id), request.auth, request.auth)
    return Status(204, None)


@router.get("/tokens", summary="List your tokens", response=list[TokenOut])
def list_tokens(request: ApiRequest) -> QuerySet[Token]:
    return request.auth.tokens.all()


@router.post("/tokens", summary="Create a token, which is shown only this once", response=Secret)
def add_token(request: ApiRequest, body: NewToken) -> Secret:
    project = projects.get(request.auth, body.project_id) if body.project_id else None
    setting = body.model_dump(include={"read_only", "ask_first", "persona_id"})
    return Secret(token=tokens.add(request.auth, body.label, project=project, **setting))


@router.delete("/tokens/{uuid:token_id}", summary="Revoke a token", response={204: None})
def revoke_token(request: ApiRequest, token_id: UUID) -> Status[None]:
    tokens.revoke(request.auth, request.auth.tokens.get(id=token_id).id)
    return Status(204, None)
