"""The review queue, and the switches for learning."""

from uuid import UUID

from ninja import Field, Query, Router, Schema, Status

from accounts.api import ApiRequest, Paging
from accounts.models import Member
from accounts.scope import member_scope
from memories import actions
from memories.actions import review, switches
from memories.api.schemas import Memory
from memories.models import Record


class Case(Schema):
    memory: Memory
    rival: Memory | None = Field(description="The current fact that it contradicts.")


class CasePage(Schema):
    items: list[Case]
    count: int


class Decision(Schema):
    choice: review.Choice = Field(
        description="With a rival, `keep` keeps both, `replace` only this, `drop` only the rival."
    )


class Learning(Schema):
    paused: bool = Field(validation_alias="learning_paused")
    ask_first: bool
    never_learn: list[Record.Category]


class LearningChange(Schema):
    paused: bool | None = None
    ask_first: bool | None = None
    never_learn: list[Record.Category] | None = Field(None, max_length=100)


router = Router(tags=["review"])


@router.get("/memories/review", summary="List what awaits review, in all your projects", response=CasePage)
def list_cases(request: ApiRequest, paging: Query[Paging]) -> dict[str, object]:
    with member_scope(request.auth):
        waiting = review.waiting()
        records = waiting[paging.offset : paging.offset + paging.limit]
        return {"items": [{"memory": each, "rival": review.rival(each)} for each in records], "count": waiting.count()}


@router.post("/memories/{uuid:memory_id}/review", summary="Decide on a memory that awaits review", response={204: None})
def decide_case(request: ApiRequest, memory_id: UUID, body: Decision) -> Status[None]:
    review.decide(request.auth, actions.get(request.auth, memory_id), body.choice)
    return Status(204, None)


@router.get("/learning", summary="Read your switches for learning", response=Learning)
def get_learning(request: ApiRequest) -> Member:
    return request.auth


@router.patch("/learning", summary="Set your switches for learning", response=Learning)
def set_learning(request: ApiRequest, body: LearningChange) -> Member:
    member = request.auth
    switches.save(member, **Learning.from_orm(member).dict() | body.dict(exclude_none=True))
    return member
