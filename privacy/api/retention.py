from datetime import datetime
from uuid import UUID

from ninja import Router, Schema, Status

from accounts.api import ApiRequest
from accounts.models import Project
from privacy import holds, workspace
from privacy.api.guard import admin_of, as_admin
from privacy.models import Hold, Period
from privacy.requests import erasure
from privacy.retention import due, enforcing, periods


class Policy(Schema):
    """Without `project_id`, the workspace's. Null days are for ever; a kind left out follows the workspace."""

    project_id: UUID | None = None
    days: dict[Period.Kind, int | None]

    def periods(self) -> tuple[Project | None, periods.Policy]:
        project = workspace.project(self.project_id) if self.project_id else None
        return project, {kind.value: days for kind, days in self.days.items()}


class Effect(Schema):
    kind: Period.Kind
    removed: int
    held: int


class NewHold(Schema):
    # A member or a project. Without one, the whole workspace.
    owner_id: UUID | None = None
    reason: str


class HoldOut(Schema):
    id: UUID
    member_id: UUID | None
    project_id: UUID | None
    reason: str
    created_at: datetime


router = Router()


@router.get("/retention", summary="List the retention policies", response=list[Policy])
def list_policies(request: ApiRequest) -> list[dict[str, object]]:
    with as_admin(request):
        return [{"project_id": project_id, "days": days} for project_id, days in periods.stored().items()]


@router.post("/retention/preview", summary="Count what a policy would remove", response=list[Effect])
def preview_policy(request: ApiRequest, body: Policy) -> list[due.Effect]:
    with as_admin(request) as admin:
        return due.preview(admin, *body.periods())


@router.put("/retention", summary="Replace the workspace's or a project's policy", response={204: None})
def save_policy(request: ApiRequest, body: Policy) -> Status[None]:
    with as_admin(request) as admin:
        periods.save(admin, *body.periods())
    return Status(204, None)


@router.post("/retention/run", summary="Enforce retention now, in the background", response={204: None})
def run_retention(request: ApiRequest) -> Status[None]:
    enforcing.ask_for_run(admin_of(request))
    return Status(204, None)


@router.get("/holds", summary="List the legal holds", response=list[HoldOut])
def list_holds(request: ApiRequest) -> list[Hold]:
    with as_admin(request):
        return list(Hold.objects.order_by("created_at"))


@router.post("/holds", summary="Place a legal hold", response=HoldOut)
def place_hold(request: ApiRequest, body: NewHold) -> Hold:
    with as_admin(request) as admin:
        return holds.place(admin, workspace.member_or_project(body.owner_id) if body.owner_id else None, body.reason)


@router.delete("/holds/{uuid:hold_id}", summary="Release a legal hold", response={204: None})
def release_hold(request: ApiRequest, hold_id: UUID) -> Status[None]:
    erasure.release_hold(admin_of(request), hold_id)
    return Status(204, None)
