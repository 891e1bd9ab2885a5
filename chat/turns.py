"""What sending a message sets going."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from accounts.models import Member
from accounts.scope import member_scope
from chat import drafts, messages, replies, temporary
from chat.models import Conversation, Message
from memories.models import Source


def send(member: Member, conversation: Conversation, text: str) -> Message:
    return answer_soon(member, conversation, messages.post(member, conversation, text))


def answer_soon(member: Member, conversation: Conversation, message: Message) -> Message:
    """Call it after the message is committed."""
    temporary.keep_open(conversation)
    if replies.is_wanted(member, conversation, message.source.text):
        replies.write_in_background(replies.begin(member, conversation, message.source))
    return message


def send_and_wait(
    member: Member,
    conversation: Conversation,
    text: str,
    attachment_ids: Collection[UUID] = (),
    time: datetime | None = None,
) -> Message:
    asked = messages.post(member, conversation, text, attachment_ids=attachment_ids, time=time)
    temporary.keep_open(conversation)
    return replies.write(replies.begin(member, conversation, asked.source, time=time))


def stop(member: Member, conversation: Conversation, *, anyones: bool = False) -> None:
    """The replies that this member asked for, unless they mean `anyones`."""
    writing = drafts.in_conversation(conversation.id)
    with member_scope(member):
        others = Source.objects.filter(id__in=() if anyones else writing).exclude(author=member)
        for message_id in writing.keys() - set(others.values_list("id", flat=True)):
            writing[message_id].stop.set()
