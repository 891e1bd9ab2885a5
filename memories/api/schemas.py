from datetime import datetime
from uuid import UUID

from ninja import Field, Schema

from accounts.api import Ids
from memories.models import Record


class Memory(Schema):
    id: UUID
    kind: str
    status: str
    text: str
    time: datetime = Field(validation_alias="said_at")
    project_id: UUID = Field(validation_alias="space.project_id")
    persona_id: UUID | None = Field(validation_alias="space.persona_id")
    shared: bool
    origin: str
    client: str = Field(description="The label of the token that it came through, or empty.")
    subject: str
    attribute: str
    value: str
    category: str
    cue: str
    pinned: bool
    promise: str
    due_at: datetime | None
    holds_from: datetime | None
    holds_until: datetime | None
    expires_at: datetime | None
    superseded_by: UUID | None
    review: str = Field(description="Why it is in the review queue, or empty.")

    @staticmethod
    def resolve_shared(record: Record) -> bool:
        return record.space.member_id is None


class MemoryPage(Schema):
    items: list[Memory]
    count: int


class Chosen(Schema):
    ids: Ids
