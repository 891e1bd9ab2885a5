"""What sending a message sets going."""

from collections.abc import Collection
from uuid import UUID

from accounts.models import Member
from chat import messages, replies, temporary
from chat.models import Conversation, Message


def send(member: Member, conversation: Conversation, text: str) -> Message:
    return answer_soon(member, conversation, messages.post(member, conversation, text))


def answer_soon(member: Member, conversation: Conversation, message: Message) -> Message:
    """Call it after the message is committed."""
    temporary.keep_open(conversation)
    if replies.is_wanted(member, conversation, message.source.text):
        replies.write_in_background(replies.begin(member, conversation, message.source))
    return message


def send_and_wait(
    member: Member, conversation: Conversation, text: str, attachment_ids: Collection[UUID] = ()
) -> Message:
    asked = messages.post(member, conversation, text, attachment_ids=attachment_ids)
    temporary.keep_open(conversation)
    return replies.write(replies.begin(member, conversation, asked.source))
