from datetime import datetime
from uuid import UUID

from django.utils.translation import gettext as _
from ninja import Query, Router, Schema, Status

from accounts.api import ApiRequest, Paging
from accounts.errors import Refused
from memories import actions
from memories.actions import Choice, decide
from memories.models import Record
from privacy import openings, review, workspace
from privacy.api.guard import admin_of, as_admin
from privacy.models import Opening


class NewOpening(Schema):
    # A member, for their private memory, or a project, for its shared memory.
    owner_id: UUID
    reason: str


class OpeningOut(Schema):
    admin_id: UUID
    member_id: UUID | None
    project_id: UUID | None
    reason: str
    created_at: datetime
    ends_at: datetime


class OwnersMemory(review.MemoryFilter, Paging):
    owner_id: UUID


class Reviewed(Schema):
    id: UUID
    kind: str
    status: str
    text: str
    said_at: datetime
    review: str


class ReviewedPage(Schema):
    items: list[Reviewed]
    count: int


class Rewording(Schema):
    text: str


class Ruling(Schema):
    choice: Choice


router = Router()


@router.post("/openings", summary="Open a memory for 30 minutes, which its owners will see", response=OpeningOut)
def open_memory(request: ApiRequest, body: NewOpening) -> Opening:
    with as_admin(request) as admin:
        return openings.begin(admin, [workspace.member_or_project(body.owner_id)], body.reason)[0]


@router.delete("/openings/{uuid:owner_id}", summary="Close a memory early", response={204: None})
def close_memory(request: ApiRequest, owner_id: UUID) -> Status[None]:
    with as_admin(request) as admin:
        openings.end(admin, workspace.member_or_project(owner_id))
    return Status(204, None)


@router.get("/memories", summary="List an opened memory", response=ReviewedPage)
def list_opened(request: ApiRequest, query: Query[OwnersMemory]) -> dict[str, object]:
    with openings.reviewing(admin_of(request)):
        owner = workspace.member_or_project(query.owner_id)
        if owner in openings.closed(request.auth):
            raise Refused(_("Open this memory first, with a reason."))
        return query.page(query.records(owner))


@router.patch("/memories/{uuid:memory_id}", summary="Correct an opened memory", response=Reviewed)
def correct_opened(request: ApiRequest, memory_id: UUID, body: Rewording) -> Record:
    with openings.reviewing(admin_of(request)):
        return actions.correct(request.auth, review.get(request.auth, memory_id), body.text)


@router.post("/memories/{uuid:memory_id}/review", summary="Decide on one that awaits review", response={204: None})
def decide_opened(request: ApiRequest, memory_id: UUID, body: Ruling) -> Status[None]:
    with openings.reviewing(admin_of(request)):
        decide(request.auth, review.get(request.auth, memory_id), body.choice)
    return Status(204, None)


@router.delete("/memories/{uuid:memory_id}", summary="Forget an opened memory", response={204: None})
def forget_opened(request: ApiRequest, memory_id: UUID, with_messages: bool = False) -> Status[None]:
    with openings.reviewing(admin_of(request)):
        target = actions.Target(records=[review.get(request.auth, memory_id).id], with_messages=with_messages)
        actions.forget(target, request.auth)
    return Status(204, None)
