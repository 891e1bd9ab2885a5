from datetime import datetime
from typing import Literal
from uuid import UUID

from django.db import transaction
from django.http import HttpResponse
from ninja import Field, Query, Router, Schema, Status

from accounts import projects
from accounts.api import ApiRequest, Paging
from accounts.scope import member_scope, space_scope
from accounts.times import Moment, in_zone
from chat import conversations, listing, messages, replies, temporary, titles, transcript, turns, warming
from chat.completions.wrappings import without_time_prefix
from chat.models import Conversation, Message
from memories.models import Edge
from personas.built_in import EVERYDAY

MOST_MESSAGES = 20_000


class NewMessage(Schema):
    role: Literal["user", "assistant"]
    name: str | None = None
    text: str
    time: Moment | None = None


class NewConversation(Schema):
    project_id: UUID | None = None
    title: str | None = None
    kind: Conversation.Kind = Conversation.Kind.PRIVATE
    persona_id: UUID = EVERYDAY
    distill: bool = True
    reads_memory: bool = Field(True, description="Only a temporary conversation can go without.")
    messages: list[NewMessage] = Field([], max_length=MOST_MESSAGES, fail_fast=True)


class Started(Schema):
    id: UUID
    message_ids: list[UUID]


class ConversationOut(Schema):
    id: UUID
    kind: str
    title: str | None
    persona_id: UUID
    updated_at: datetime


class ConversationPage(Schema):
    items: list[ConversationOut]
    count: int


class ConversationFilter(Paging):
    project_id: UUID | None = None
    archived: bool = False


class Changes(Schema):
    title: str | None = None
    pinned: bool | None = None
    archived: bool | None = None
    always_answers: bool | None = None
    project_id: UUID | None = None


class MessageOut(Schema):
    id: UUID
    conversation_id: UUID
    role: str
    name: str = Field(validation_alias="speaker")
    author_id: UUID | None
    state: str
    text: str
    time: datetime = Field(validation_alias="said_at")


class MessagePage(Schema):
    items: list[MessageOut]
    count: int


class Search(Paging):
    q: str = Field(min_length=1, max_length=500, pattern=r"^[^\x00]*$")


class Text(Schema):
    text: str


class Asking(Text):
    attachment_ids: list[UUID] = Field([], fail_fast=True)
    time: Moment | None = Field(None, description="The moment of asking, if not now.")


class ReplyOut(Schema):
    message_id: UUID
    text: str
    verdict: str
    memory_ids: list[UUID]
    not_from_memory: bool
    read_in_part: bool = Field(description="Only the message's start and end fitted in the model's window.")
    cut_off: bool = Field(description="The reply reached its greatest length.")


router = Router(tags=["conversations"])


@router.post("/conversations", summary="Start a conversation, perhaps with finished talk in it", response=Started)
@transaction.atomic
def start(request: ApiRequest, body: NewConversation) -> dict[str, object]:
    member = request.auth
    project = projects.get(member, body.project_id)
    conversation = conversations.start(
        member, project, body.kind, body.persona_id, distill=body.distill, reads_memory=body.reads_memory
    )
    talk = [messages.Said(m.role, m.text, m.name or "", m.time and in_zone(m.time, member.zone)) for m in body.messages]
    added = messages.add_finished(member, conversation, talk)
    if body.title and body.title.strip():
        titles.rename(member, conversation, body.title)
    with space_scope(conversation.space):
        titles.give_first(conversation, member)
    temporary.keep_open(conversation)
    if not talk:
        transaction.on_commit(lambda: warming.warm(member, conversation))
    return {"id": conversation.id, "message_ids": [message.pk for message in added]}


@router.get("/conversations", summary="List a project's conversations", response=ConversationPage)
def list_conversations(request: ApiRequest, query: Query[ConversationFilter]) -> dict[str, object]:
    project = projects.get(request.auth, query.project_id)
    with member_scope(request.auth):
        return query.page(listing.in_project(request.auth, project, archived=query.archived))


@router.patch("/conversations/{uuid:conversation_id}", summary="Rename, pin, archive or move", response={204: None})
@transaction.atomic
def change(request: ApiRequest, conversation_id: UUID, body: Changes) -> Status[None]:
    member = request.auth
    if body.project_id:
        conversations.move(member, conversations.get(member, conversation_id), projects.get(member, body.project_id))
    conversation = conversations.get(member, conversation_id)
    if body.title is not None:
        titles.rename(member, conversation, body.title)
    if body.pinned is not None:
        conversations.set_pinned(member, conversation, body.pinned)
    if body.archived is not None:
        conversations.set_archived(member, conversation, body.archived)
    if body.always_answers is not None:
        conversations.set_always_answers(member, conversation, body.always_answers)
    return Status(204, None)


@router.delete("/conversations/{uuid:conversation_id}", summary="Delete it and its memories", response={204: None})
def delete_conversation(request: ApiRequest, conversation_id: UUID) -> Status[None]:
    conversations.delete(request.auth, conversations.get(request.auth, conversation_id))
    return Status(204, None)


@router.get("/conversations/{uuid:conversation_id}/messages", summary="Read its log", response=MessagePage)
def list_messages(request: ApiRequest, conversation_id: UUID, query: Query[Paging]) -> dict[str, object]:
    conversation = conversations.get(request.auth, conversation_id)
    with member_scope(request.auth):
        return query.page(conversations.sources_of(conversation).filter(message__isnull=False).order_by("position"))


@router.post(
    "/conversations/{uuid:conversation_id}/reply", summary="Send a message and get the reply", response=ReplyOut
)
def reply(request: ApiRequest, conversation_id: UUID, body: Asking) -> ReplyOut:
    """If the model fails, the status is 503 and the message is kept."""
    conversation = conversations.get(request.auth, conversation_id)
    text, time = without_time_prefix(body.text), body.time and in_zone(body.time, request.auth.zone)
    return _reply_out(turns.send_and_wait(request.auth, conversation, text, body.attachment_ids, time))


@router.post("/conversations/{uuid:conversation_id}/retry", summary="Answer the last message anew", response=ReplyOut)
def retry(request: ApiRequest, conversation_id: UUID, anyones: bool = False) -> ReplyOut:
    """A reply that another member asked for is replaced only with `anyones`."""
    conversation = conversations.get(request.auth, conversation_id)
    return _reply_out(replies.write(replies.begin_again(request.auth, conversation, anyones=anyones)))


@router.post("/conversations/{uuid:conversation_id}/stop", summary="Stop the reply being written", response={204: None})
def stop(request: ApiRequest, conversation_id: UUID, anyones: bool = False) -> Status[None]:
    """A reply that another member asked for is stopped only with `anyones`."""
    turns.stop(request.auth, conversations.get(request.auth, conversation_id), anyones=anyones)
    return Status(204, None)


@router.get("/conversations/{uuid:conversation_id}/export", summary="Download it as Markdown")
def export_conversation(request: ApiRequest, conversation_id: UUID) -> HttpResponse:
    return transcript.download(request.auth, conversations.get(request.auth, conversation_id))


@router.get("/messages", summary="Search your conversations", response=MessagePage)
def search(request: ApiRequest, query: Query[Search]) -> dict[str, object]:
    with member_scope(request.auth):
        return query.page(listing.search(query.q).filter(kind="message"))


@router.put("/messages/{uuid:message_id}", summary="Replace it and all after it, and get a reply", response=ReplyOut)
def edit_message(request: ApiRequest, message_id: UUID, body: Text) -> ReplyOut:
    old = messages.get(request.auth, message_id)
    asked = messages.edit(request.auth, old, body.text)
    return _reply_out(replies.write(replies.begin(request.auth, old.conversation, asked.source)))


@router.delete("/messages/{uuid:message_id}", summary="Delete a message and its memories", response={204: None})
def delete_message(request: ApiRequest, message_id: UUID) -> Status[None]:
    messages.delete(request.auth, messages.get(request.auth, message_id))
    return Status(204, None)


def _reply_out(message: Message) -> ReplyOut:
    shown = Edge.objects.filter(kind=Edge.Kind.SHOWN, child_id=message.pk).order_by("id")
    return ReplyOut(
        message_id=message.pk,
        text=message.source.text,
        verdict=message.verdict,
        memory_ids=list(shown.values_list("parent_id", flat=True)),
        not_from_memory=message.not_from_memory,
        read_in_part=message.read_in_part,
        cut_off=message.cut_off,
    )
