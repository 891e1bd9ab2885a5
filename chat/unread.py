"""How far each member has read a group. These need the member's scope."""

from django.db.models import F, Func, JSONField, Value

from accounts import events
from accounts.models import Member
from chat import conversations
from chat.models import Conversation

# Stands for each member who has no mark of their own.
ANYONE = "*"


def first(member: Member, conversation: Conversation) -> int | None:
    """The position of the first message that they have not seen, if there is one."""
    if conversation.kind != Conversation.Kind.GROUP or not (marks := conversation.read_to):
        return None
    position = marks.get(str(member.id), marks[ANYONE])
    return position if position < conversation.next_position else None


def mark_read(member: Member, conversation: Conversation) -> None:
    """It waits for no writer, whose change has the page ask again."""
    if first(member, conversation) is None:
        return
    free = Conversation.objects.filter(id=conversation.id).select_for_update(no_key=True, skip_locked=True)
    mark = Value({str(member.id): conversation.next_position}, JSONField())
    Conversation.objects.filter(id__in=free.values("id")).update(
        read_to=Func(F("read_to"), mark, function="jsonb_concat", output_field=JSONField())
    )
    events.send(member.id, "groups.changed")


def after_adding(conversation: Conversation, count: int, writer: Member | None) -> dict[str, int]:
    """Its marks, as these messages are added. Whoever wrote them has read the rest."""
    if conversation.kind != Conversation.Kind.GROUP:
        return {}
    conversations.announce(conversation)
    own = {str(writer.id): conversation.next_position + count} if writer else {}
    return {ANYONE: conversation.next_position} | conversation.read_to | own
