"""Token authentication for the API, and the calls on projects."""

from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Router, Schema
from ninja.security import HttpBearer

from accounts import projects, tokens
from accounts.models import Member


class ApiRequest(HttpRequest):
    auth: Member


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Member | None:
        found = tokens.find(token)
        return found.member if found else None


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


router = Router(tags=["projects"])


@router.get("/projects", summary="List your projects", response=list[ProjectOut])
def list_projects(request: ApiRequest) -> list[ProjectOut]:
    return [ProjectOut(id=each.id, kind=each.kind, name=str(each)) for each in projects.of(request.auth)]


@router.post("/projects", summary="Create a project", response=ProjectOut)
def create_project(request: ApiRequest, body: NewProject) -> object:
    return projects.create(request.auth, body.name)
