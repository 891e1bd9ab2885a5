from datetime import datetime
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _
from ninja import Field, Query, Router, Schema, Status

from accounts import projects, spaces
from accounts.api import ApiRequest, Paging
from accounts.scope import member_scope
from accounts.text import checked
from accounts.times import Moment, in_zone
from memories import forgetting, ledger
from memories.models import Record
from memories.recall import Question, Verdict, recall

LONGEST_QUERY = 100_000


class NewMemory(Schema):
    project_id: UUID | None = None
    text: str


class Correction(Schema):
    text: str


class Memory(Schema):
    id: UUID
    kind: str
    status: str
    text: str
    time: datetime = Field(validation_alias="said_at")
    subject: str
    attribute: str
    value: str
    category: str
    pinned: bool
    superseded_by: UUID | None


class MemoryFilter(Paging):
    project_id: UUID | None = None
    kind: Record.Kind | None = None
    status: Record.Status | None = None


class MemoryPage(Schema):
    items: list[Memory]
    count: int


class RecallQuery(Schema):
    project_id: UUID | None = None
    query: str
    limit: int = Field(10, ge=1, le=100)
    time: Moment | None = None


class Evidence(Schema):
    id: UUID = Field(validation_alias="record_id")
    kind: str
    text: str
    time: datetime
    speaker: str
    message_ids: list[UUID] = Field(validation_alias="source_ids")


class Recalled(Schema):
    verdict: Verdict
    items: list[Evidence]


router = Router(tags=["memories"])


@router.post("/memories", summary="Store a fact, as given", response=Memory)
def add_memory(request: ApiRequest, body: NewMemory) -> Record:
    space = spaces.own_space(request.auth, projects.get(request.auth, body.project_id))
    return ledger.add(request.auth, space, body.text)


@router.get("/memories", summary="List a project's memories, newest first", response=MemoryPage)
def list_memories(request: ApiRequest, query: Query[MemoryFilter]) -> dict[str, object]:
    project = projects.get(request.auth, query.project_id)
    with member_scope(request.auth):
        wanted = {name: value for name in ("kind", "status") if (value := getattr(query, name))}
        return query.page(Record.objects.filter(space__project=project, **wanted).order_by("-said_at", "id"))


@router.get("/memories/{uuid:memory_id}", summary="Read a memory", response=Memory)
def get_memory(request: ApiRequest, memory_id: UUID) -> Record:
    return ledger.get(request.auth, memory_id)


@router.patch("/memories/{uuid:memory_id}", summary="Correct a memory, and get its current version", response=Memory)
def correct_memory(request: ApiRequest, memory_id: UUID, body: Correction) -> Record:
    return ledger.correct(request.auth, ledger.get(request.auth, memory_id), body.text)


@router.delete("/memories/{uuid:memory_id}", summary="Forget a memory, in every version", response={204: None})
def forget_memory(request: ApiRequest, memory_id: UUID, with_messages: bool = False) -> Status[None]:
    """The messages behind it are withdrawn from memory. `with_messages` deletes them too."""
    with member_scope(request.auth):
        record = ledger.get(request.auth, memory_id)
        forgetting.forget(forgetting.Target(records=[record.id], with_messages=with_messages), request.auth)
    return Status(204, None)


@router.post("/recall", summary="See what a reply to this would be shown", response=Recalled)
def recall_memories(request: ApiRequest, body: RecallQuery) -> object:
    member = request.auth
    reach = spaces.reach(member, spaces.own_space(member, projects.get(member, body.project_id)))
    time = in_zone(body.time, member.zone) if body.time else timezone.now()
    return recall(Question(checked(body.query, _("The query"), LONGEST_QUERY), member, reach, time, body.limit))
