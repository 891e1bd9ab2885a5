"""What readers make of a file, whatever its format. natmem's own export is these items, one to a line."""

from datetime import UTC, datetime
from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import (
    AfterValidator,
    AwareDatetime,
    Base64Bytes,
    BaseModel,
    BeforeValidator,
    Field,
    FiniteFloat,
    TypeAdapter,
    model_validator,
)

from accounts.text import LONGEST_NAME
from chat.messages import LONGEST_LOGGED
from chat.titles import LONGEST_TITLE
from memories.documents import storable
from memories.language import Schedule
from memories.ledger import LONGEST_FACT
from memories.models import Record
from personas.sheet import Sheet


def _plausible(moment: datetime) -> datetime:
    if not 1000 < moment.year < 8999:
        raise ValueError("the year is out of range")
    return moment.astimezone(UTC)


def _one_line(longest: int) -> AfterValidator:
    return AfterValidator(lambda text: " ".join(text.split())[:longest])


_STORABLE = BeforeValidator(lambda text: storable(text) if isinstance(text, str) else text)
Text = Annotated[str, _STORABLE]
Name = Annotated[Text, _one_line(LONGEST_NAME)]
Title = Annotated[Text, _one_line(LONGEST_TITLE)]
Time = Annotated[AwareDatetime, AfterValidator(_plausible)]
Role = Literal["user", "assistant"]
Offset = Annotated[int, Field(ge=0, lt=2**31)]


class Place(BaseModel):
    """Where something lay in the natmem that exported it."""

    project_kind: Literal["personal", "everyone", "named"]
    project: Name = ""
    # A persona that keeps its own memory.
    persona: UUID | None = None


class Reply(BaseModel):
    """How a reply of natmem's own went. The fields are those of chat's message."""

    state: Literal["done", "writing", "stopped", "failed"] = "done"
    error: Text = ""
    verdict: Literal["", "found", "unsure", "none"] = ""
    not_from_memory: bool = False
    offers_forgetting: bool = False
    read_in_part: bool = False
    cut_off: bool = False
    first_token_ms: Offset | None = None


class Message(BaseModel):
    id: Text = ""
    role: Role
    text: Annotated[str, Field(max_length=LONGEST_LOGGED), _STORABLE]
    speaker: Name = ""
    # Who wrote it, where a log has people by name. Whether that is the member is settled for the whole import.
    sender: Annotated[Name, Field(exclude_if=lambda name: not name)] = ""
    time: Time | None = None
    state: Literal["live", "withdrawn", "expired"] = "live"
    off_record: bool = False
    withheld: Annotated[list[tuple[Offset, Offset]], Field(exclude_if=lambda spans: not spans)] = []
    distilled: bool = False
    reply: Reply | None = None


class Conversation(BaseModel):
    type: Literal["conversation"] = "conversation"
    # Lasts from one export to the next. Without one, a conversation is known by its words.
    id: Text = ""
    # Tells apart conversations with the same words, but may recur in another file.
    label: Text = ""
    title: Title = ""
    messages: list[Message]
    place: Place | None = None
    persona: UUID | None = None
    pinned: bool = False
    archived: bool = False
    distill: bool = True
    # Tells apart the pieces of a long log, which share its id.
    part: Annotated[Text, Field(exclude_if=lambda part: not part)] = ""
    # The account that it belongs to, in an export that may hold several.
    owner: Annotated[Name, Field(exclude_if=lambda name: not name)] = ""
    # Only in a stage that was thinned: the messages that have lost their words, and what all were known by before.
    emptied: Annotated[list[int], Field(exclude_if=lambda places: not places)] = []
    marks: Annotated[list[str], Field(exclude_if=lambda marks: not marks)] = []

    @model_validator(mode="after")
    def _exported_messages_have_ids(self) -> Self:
        for message in self.messages if self.place else []:
            message.id = str(UUID(message.id))
        return self


class Fact(BaseModel):
    """An entry of a memory list."""

    type: Literal["fact"] = "fact"
    text: Annotated[str, Field(max_length=LONGEST_FACT), _STORABLE]
    time: Time | None = None
    # The text without the headings or the name that it begins with.
    bare: Text = ""
    # Whom it is about, if not the member.
    subject: Name = ""
    owner: Name = ""
    # Of a calendar's event, with what it is known by from one export to the next.
    schedule: Annotated[Schedule, AfterValidator(Schedule.checked)] | None = None
    uid: Text = ""


class Link(BaseModel):
    """A message or document, and the stretch of it that is meant."""

    id: UUID
    start: Offset | None = None
    end: Offset | None = None


class Version(BaseModel):
    """A record. Up to `superseded_by`, the fields are the model's own."""

    kind: Literal["fact", "episode", "summary"]
    status: Record.Status
    origin: Record.Origin
    text: Text
    said_at: Time
    role: Role = "user"
    speaker: Name = ""
    cue: Text = ""
    start: Offset = 0
    subject: Text = ""
    called: Text = ""
    split_from: Text = ""
    split_to: Text = ""
    attribute: Text = ""
    value: Text = ""
    time_words: Text = ""
    category: Record.Category | Literal[""] = ""
    tags: list[Text] = []
    importance: FiniteFloat = 0.5
    lasting: bool = True
    self_view: bool = False
    holds_from: Time | None = None
    holds_until: Time | None = None
    promise: Record.Promise | Literal[""] = ""
    due_at: Time | None = None
    starts_at: Time | None = None
    ends_at: Time | None = None
    zone: Text = ""
    recurrence: Text = ""
    remind_at: Time | None = None
    expires_at: Time | None = None
    pinned: bool = False
    status_changed_at: Time | None = None
    review: Record.Review | Literal[""] = ""

    superseded_by: UUID | None = None
    conflicts_with: UUID | None = None
    id: UUID
    in_conversation: bool = False
    made_from: list[Link] = []
    # Versions of one lineage are wordings of one value. Without it, all of a memory's are.
    lineage: UUID | None = None
    # The messages and facts that lent it a detail.
    borrows: list[UUID] = []

    @model_validator(mode="after")
    def _schedule_can_be_followed(self) -> Self:
        if self.starts_at:
            self.ends_at = self.ends_at or self.starts_at
            Schedule(self.starts_at, self.ends_at, self.zone, self.recurrence).checked()
        return self


LINKS = {"superseded_by", "conflicts_with", "id", "in_conversation", "made_from", "lineage", "borrows"}


class Memory(BaseModel):
    """A memory of natmem's own, in all its versions."""

    type: Literal["memory"] = "memory"
    place: Place
    versions: Annotated[list[Version], Field(min_length=1)]


class RecordMark(BaseModel, frozen=True):
    """A record gets a new id in each import, and is known again by these."""

    kind: Record.Kind
    said_at: Time
    text_sha256: Text


class Sight(BaseModel):
    """Something that a reply's prompt held: a record, and the stretch of it that was shown."""

    reply: UUID
    kind: Literal["shown", "primed"]
    record: RecordMark | None = None
    start: Offset | None = None
    end: Offset | None = None
    # The message or document that the record is part of, or that lay behind a record that is gone.
    source: UUID | None = None


class Evidence(BaseModel):
    """What one conversation's replies drew on. They list it, and forgetting finds their echoes by it."""

    type: Literal["evidence"] = "evidence"
    sights: list[Sight]


class Section(BaseModel):
    text: Text
    heading: Text = ""
    page: Offset | None = None


class Document(BaseModel):
    type: Literal["document"] = "document"
    id: UUID
    place: Place
    name: Title
    version: Offset = 1
    time: Time
    sections: list[Section]


class Attachment(BaseModel):
    type: Literal["attachment"] = "attachment"
    id: UUID
    message: UUID
    name: Title
    sections: list[Section]
    blank_pages: list[Offset] = []
    # A JPEG.
    photo: Base64Bytes = b""


class Persona(BaseModel):
    type: Literal["persona"] = "persona"
    id: UUID
    sheet: Sheet
    # Base64.
    picture: str = ""


class Settings(BaseModel):
    type: Literal["settings"] = "settings"
    call_me: Text = ""
    reply_language: Text = ""
    standing: Text = ""
    time_zone: Text = "UTC"
    language: Text = ""
    theme: Text = ""
    ask_first: bool = False
    learning_paused: bool = False
    never_learn: list[Name] = []


class LeftOut(BaseModel):
    """Something that will not be imported, and why."""

    reason: str
    name: Title = ""
    # A file is passed over, as an export's pictures are, or is unreadable. What it holds is skipped, or fails, or is
    # known: here already, or forgotten, or is others'.
    outcome: Literal["passed_over", "unreadable", "skipped", "failed", "known", "others"] = "skipped"
    # Anything but a conversation.
    is_memory: bool = False
    count: int = 1


Item = Conversation | Fact | Memory | Evidence | Document | Attachment | Persona | Settings
ITEM: TypeAdapter[Item] = TypeAdapter(Annotated[Item, Field(discriminator="type")])
