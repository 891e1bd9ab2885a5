"""Reading and adding memories."""

from datetime import date, datetime
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _
from ninja import Field, Query, Router, Schema

from accounts import projects, spaces
from accounts.api import ApiRequest, Paging
from accounts.models import Space
from accounts.scope import in_force, member_scope
from accounts.text import checked
from accounts.times import Moment, in_zone
from memories import actions, ledger
from memories.api.schemas import Memory, MemoryPage
from memories.ledger import listing, story
from memories.models import Record

MOST_LISTED = 1000


class NewMemory(Schema):
    project_id: UUID | None = None
    text: str
    category: Record.Category | None = None
    due_at: Moment | None = Field(None, description="Makes it a promise.")


class MemoryFilter(Paging):
    project_id: UUID | None = None
    persona_id: UUID | None = None
    kind: Record.Kind | None = None
    status: Record.Status | None = None
    category: Record.Category | None = None
    query: str = Field("", description="Words that must all stand in it, letter for letter.")
    since: date | None = None
    until: date | None = None


class Quote(Schema):
    message_id: UUID = Field(validation_alias="source.id")
    conversation_id: UUID | None = Field(validation_alias="source.conversation_id")
    time: datetime = Field(validation_alias="source.said_at")
    state: str = Field(validation_alias="source.state")
    text: str = Field(validation_alias="words")


class Story(Schema):
    quotes: list[Quote]
    versions: list[Memory]
    copies: list[Memory]
    reply_ids: list[UUID]


router = Router(tags=["memories"])


@router.post("/memories", summary="Store a fact, as given", response=Memory)
def add_memory(request: ApiRequest, body: NewMemory) -> Record:
    member = request.auth
    space = spaces.own_space(member, projects.get(member, body.project_id))
    due_at = body.due_at and in_zone(body.due_at, member.zone)
    return actions.add(member, space, body.text, category=body.category or "", due_at=due_at)


@router.get("/memories", summary="List a project's memories, newest first", response=MemoryPage)
def list_memories(request: ApiRequest, query: Query[MemoryFilter]) -> dict[str, object]:
    project = projects.get(request.auth, query.project_id)
    words = checked(query.query, _("The query"), listing.LONGEST_SEARCH, may_be_empty=True)
    wanted = listing.Filter(words, **query.dict(exclude={"project_id", "query", "limit", "offset"}, exclude_none=True))
    with member_scope(request.auth), timezone.override(request.auth.zone):
        where = Space.objects.filter(project=project, id__in=in_force().space_ids)
        return query.page(listing.matching(where, wanted).prefetch_related("space"))


@router.get("/memories/{uuid:memory_id}", summary="Read a memory", response=Memory)
def get_memory(request: ApiRequest, memory_id: UUID) -> Record:
    return actions.get(request.auth, memory_id)


@router.get("/memories/{uuid:memory_id}/story", summary="See where a memory came from, and went", response=Story)
def get_story(request: ApiRequest, memory_id: UUID) -> dict[str, object]:
    """Its first 1,000 quotes, its versions, its shared copies, and the latest 1,000 of your replies that used it."""
    with member_scope(request.auth):
        record = actions.get(request.auth, memory_id)
        return {
            "quotes": story.quotes_of(record, MOST_LISTED),
            "versions": list(story.versions_of(record).select_related("space")),
            "copies": list(ledger.shared_versions(record)),
            "reply_ids": list(story.replies_that_used(record).values_list("id", flat=True)[:MOST_LISTED]),
        }
