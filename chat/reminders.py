"""What is said about a request for a reminder. Code says it, so that the time in the reply is the one that was set."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.utils import translation
from django.utils.translation import gettext as _

from accounts import epochs
from accounts.epochs import Epochs
from accounts.models import Member
from accounts.scope import space_scope
from accounts.spaces import Reach
from agenda import wording
from chat.models import Conversation
from memories import actions, language
from memories.models import Record, Source


@dataclass(frozen=True)
class Answer:
    text: str
    epochs: Epochs
    record_ids: Sequence[UUID]


def answer(member: Member, conversation: Conversation, asked: Source) -> Answer | None:
    """Where the message asks for nothing else."""
    with space_scope(conversation.space):
        requests = [request for request, _earlier in actions.reminding.asked_in(asked, member)]
        if not requests or not requests[0].is_alone:
            return None
        read, made = epochs.read([conversation.space_id]), actions.reminding.made_from(asked)
    with translation.override("zh-hans" if language.has_chinese(asked.text) else "en"):
        lines = [_("I'll remind you %(when)s: %(task)s") % _worded(each, member) for each in made]
        if asked.off_record or not conversation.distill:
            lines.append(_("No reminder is set, because nothing said here is remembered."))
        elif not all(request.schedule for request in requests):
            lines.append(_("When should I remind you? Give a time that lies ahead, such as “tomorrow at 8”."))
    return Answer("\n\n".join(lines), read, [each.id for each in made]) if lines else None


def for_the_model(member: Member, reach: Reach, asked: Source) -> str:
    with reach.scope():
        if not actions.reminding.asked_in(asked, member):
            return ""
        made = actions.reminding.made_from(asked)
    with translation.override("en"):
        times = " and ".join(_worded(each, member)["when"] for each in made)
    return f"A reminder is set {times}. Say so." if made else "No reminder was set. Say so, and ask when it should be."


def _worded(reminder: Record, member: Member) -> dict[str, str]:
    return {"when": wording.when(reminder, member.zone), "task": reminder.text}
