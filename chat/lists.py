"""What is said about a change to a list. Code says it, so that the reply tells what was really done."""

from collections import defaultdict
from collections.abc import Sequence

from django.utils import translation
from django.utils.translation import gettext as _

from accounts import epochs, spaces
from accounts.models import Member
from accounts.spaces import Reach
from chat.models import Conversation
from chat.reminders import Answer
from memories import actions, language, ledger
from memories.models import Record, Source


def answer(member: Member, conversation: Conversation, asked: Source) -> Answer | None:
    """Where the message asks for nothing else. "Add x to the results list" may be about a program, and gets a model."""
    commands = actions.lists.commands_in(asked)
    if not commands or not language.lists.say_it_all(commands, asked.text):
        return None
    reach = spaces.reach(member, conversation.space)
    with reach.scope(), translation.override("zh-hans" if language.has_chinese(asked.text) else "en"):
        read, touched = epochs.read(reach.reads), actions.lists.touched_by(asked)
        is_new = all(each.conversation_id == conversation.id for each in touched)
        is_sure = not is_new or all(language.lists.is_usual(each.attribute) for each in touched)
        text = _what_was_done(touched) if is_sure else ""
    return Answer(text, read, [each.id for each in touched]) if text else None


def for_the_model(reach: Reach, asked: Source) -> str:
    commands, name = actions.lists.commands_in(asked), language.lists.asked_for(asked.text)
    if not commands and name is None:
        return ""
    with reach.scope(), translation.override("en"):
        if done := _what_was_done(actions.lists.touched_by(asked)):
            return f"Done already: {' '.join(done.split())}"
        wanted = ledger.lists.named(commands[0].name if commands else name or "", reach.reads)
    if name is not None:
        return f"Nothing is left on the {wanted[0].title}." if wanted and not any(each.open for each in wanted) else ""
    if any(each.verb == "add" and (each.name or wanted) for each in commands):
        why = "nothing said here is remembered" if asked.off_record else "it is on there already"
        return f"The list was not changed: {why}."
    return "No list was changed." if any(each.name for each in commands) else ""


def _what_was_done(items: Sequence[Record]) -> str:
    audiences, groups = ledger.subjects.audiences_of(items), defaultdict(list)
    for item in (each for each in items if each.status != Record.Status.QUARANTINED):
        audience = next(iter(audiences.get(item.id, ())), None)
        groups[item.status == Record.Status.ACTIVE, item.attribute, audience].append(ledger.lists.words_of(item))
    lines = []
    for (is_open, title, audience), words in groups.items():
        line = _("On the %(list)s: %(items)s.") if is_open else _("Ticked off the %(list)s: %(items)s.")
        shared = " " + _("Shared with %(project)s.") % {"project": audience} if audience and is_open else ""
        lines.append(line % {"list": title, "items": _(", ").join(words)} + shared)
    return "\n\n".join(lines)
