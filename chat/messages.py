"""Adding, editing and deleting messages."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit, epochs, events
from accounts.errors import Refused
from accounts.models import Member
from accounts.scope import member_scope, space_scope
from accounts.text import LONGEST_NAME, checked
from chat import attachments, conversations, drafts, titles, unread
from chat.models import Conversation, Message
from jobs import pace
from memories import actions, language
from memories.models import Source

LONGEST_MESSAGE = 100_000
LONGEST_LOGGED = 1_000_000


@dataclass(frozen=True)
class Said:
    """One message of talk that took place elsewhere."""

    role: str
    text: str
    speaker: str = ""
    time: datetime | None = None
    fingerprint: str = ""


def get(member: Member, message_id: UUID) -> Message:
    with member_scope(member):
        return get_object_or_404(
            Message.objects.select_related("source", "conversation__space__project"), pk=message_id
        )


def log_of(conversation: Conversation) -> QuerySet[Message]:
    return (
        Message.objects.filter(conversation=conversation).select_related("source__author").order_by("source__position")
    )


@pace.awaited()
def post(
    member: Member,
    conversation: Conversation,
    text: str,
    *,
    speaker: str = "",
    fingerprint: str = "",
    off_record: bool = False,
    attachment_ids: Collection[UUID] = (),
    time: datetime | None = None,
) -> Message:
    """A member's new message. It is stored and searchable when this returns."""
    checked(text, _("The message"), LONGEST_MESSAGE)
    # A request to forget often repeats what is to be forgotten.
    off_record |= is_off_record(member, conversation) or bool(language.commands.to_forget(text))
    source = Source(
        text=text, author=member, speaker=speaker[:LONGEST_NAME], fingerprint=fingerprint, off_record=off_record
    )
    source.said_at = time or source.said_at
    with space_scope(conversation.space):
        [message] = append(conversation, [source])
        if attachment_ids:
            attachments.send_with(source, attachment_ids)
        actions.learning.take_in(conversation.space, [message.source], member, distill=conversation.distill)
        titles.give_first(conversation, member)
        audit.record("message.post", member, message.pk)
    return message


def is_off_record(member: Member, conversation: Conversation) -> bool:
    return conversation.kind == Conversation.Kind.TEMPORARY or member.learning_paused


def add_finished(member: Member, conversation: Conversation, talk: Sequence[Said]) -> list[Message]:
    """A finished stretch of talk, which gets no reply."""
    now = timezone.now()
    rows = [
        Source(
            role=said.role,
            text=checked(said.text, _("Message %(number)d") % {"number": number}, LONGEST_LOGGED),
            speaker=checked(said.speaker, _("The name"), LONGEST_NAME, may_be_empty=True).strip(),
            said_at=said.time or now,
            author=member,
            off_record=is_off_record(member, conversation),
            fingerprint=said.fingerprint,
        )
        for number, said in enumerate(talk, 1)
    ]
    if not rows:
        return []
    with space_scope(conversation.space):
        added = append(conversation, rows)
        actions.learning.take_in(conversation.space, rows, member, distill=conversation.distill, finished=True)
        audit.record("messages.add", member, conversation.id, messages=len(added))
    return added


def append(conversation: Conversation, rows: Sequence[Source], state: str = Message.State.DONE) -> list[Message]:
    current = conversations.lock(conversation)
    for position, source in enumerate(rows, current.next_position):
        source.space_id, source.conversation_id, source.position = current.space_id, current.id, position
        if source.author:
            source.client, source.ask_first = source.author.client, source.author.client_asks_first
    Source.objects.bulk_create(rows)
    Conversation.objects.filter(id=current.id).update(
        next_position=current.next_position + len(rows),
        updated_at=max(source.said_at for source in rows),
        read_to=unread.after_adding(current, len(rows), rows[-1].author if state == Message.State.DONE else None),
    )
    events.send(current.id, "log.changed")
    return Message.objects.bulk_create(
        Message(source=source, conversation=current, space_id=current.space_id, state=state) for source in rows
    )


def keep_secret(member: Member, message: Message) -> None:
    """Remember, as the member's own fact, each password in their message that memory has hidden."""
    source = message.source
    if not may_keep_secret(member, source):
        raise Refused(_("This message has no password of yours to keep."))
    for span in language.secret_clauses(source.text):
        actions.remember(member, message.conversation.space, source, span)
    events.send(message.conversation_id, "log.changed")


def may_keep_secret(member: Member, source: Source) -> bool:
    is_own = source.role == Source.Role.USER and source.author_id == member.id
    is_heard = source.state == Source.State.LIVE and not source.off_record
    return is_own and is_heard and bool(language.secret_clauses(source.text))


def may_delete(member: Member, message: Message) -> bool:
    return message.source.role == Source.Role.ASSISTANT or message.source.author_id == member.id


def delete(member: Member, message: Message, *, spared: Collection[UUID] = ()) -> None:
    if not may_delete(member, message):
        raise Refused(_("Only the member who wrote a message can delete it."))
    with member_scope(member):
        _delete(member, message.conversation_id, actions.Target(sources={message.pk}, spared=spared))


def discard_from(member: Member, message: Message, *, may_return: bool = False) -> None:
    """Delete a message and all that follow it, from the log and from memory, to take the talk another way."""
    with member_scope(member):
        epochs.advance([message.space_id])
        rest = list(log_of(message.conversation).filter(source__position__gte=message.source.position))
        if not all(may_delete(member, each) for each in rest):
            raise Refused(_("Someone else has written since. Send a new message instead."))
        target = actions.Target(sources={each.pk for each in rest}, may_return=may_return, is_redo=True)
        _delete(member, message.conversation_id, target)


def _delete(member: Member, conversation_id: UUID, target: actions.Target) -> None:
    """A reply that is still being written would keep the model busy for nothing."""
    actions.forget(target, member)
    for message_id, draft in drafts.in_conversation(conversation_id).items():
        if message_id in target.sources:
            transaction.on_commit(draft.stop.set)


def edit(member: Member, message: Message, text: str) -> Message:
    if message.source.role != Source.Role.USER:
        raise Refused(_("A reply cannot be edited."))
    with member_scope(member):
        epochs.advance([message.space_id])
        files = attachments.take_off(message.pk)
        discard_from(member, message)
        return post(member, message.conversation, text, attachment_ids=files)
