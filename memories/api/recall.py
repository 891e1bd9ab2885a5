from datetime import datetime
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _
from ninja import Field, Router, Schema

from accounts import projects, spaces
from accounts.api import ApiRequest
from accounts.text import checked
from accounts.times import Moment, in_zone
from memories.recall import Question, Verdict, recall

LONGEST_QUERY = 100_000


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
    note: str
    shown: bool = Field(description="Whether a reply would be given it.")
    message_ids: list[UUID] = Field(validation_alias="source_ids")


class Recalled(Schema):
    verdict: Verdict
    items: list[Evidence]


router = Router(tags=["recall"])


@router.post("/recall", summary="Rank memories for a question, and see which a reply would be shown", response=Recalled)
def recall_memories(request: ApiRequest, body: RecallQuery) -> object:
    member = request.auth
    reach = spaces.reach(member, spaces.own_space(member, projects.get(member, body.project_id)))
    time = in_zone(body.time, member.zone) if body.time else timezone.now()
    found = recall(Question(checked(body.query, _("The query"), LONGEST_QUERY), member, reach, time, depth=body.limit))
    return {"verdict": found.verdict, "items": found.to_depth(body.limit)}
