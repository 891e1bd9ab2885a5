"""Stores how a reply ended, with an edge to each record that it was shown."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

from accounts import audit, epochs
from accounts.epochs import Epochs, Stale
from accounts.models import Member
from accounts.scope import space_scope
from accounts.spaces import Reach
from chat import titles
from chat.drafts import Draft
from chat.grounds import Grounds
from chat.models import Conversation, Message
from chat.prompt import Prompt
from chat.reminders import Answer
from inference.engines import ChatEngine
from jobs import queue
from memories import actions, language
from memories.models import Attachment, Edge, Source
from memories.recall import Item, Recall, not_from_memory


@dataclass
class Reply:
    member: Member
    conversation: Conversation
    asked: Source
    message: Message
    draft: Draft
    # Off when the member has declined the offer to forget, and wants an answer.
    may_offer_forgetting: bool = True
    saw_photos: bool = False
    started: float = field(default_factory=time.monotonic)


def store(reply: Reply, grounds: Grounds, engine: ChatEngine) -> Message:
    prompt = grounds.prompt
    message, conversation, stable = reply.message, reply.conversation, prompt.stable
    message.state = Message.State.STOPPED if reply.draft.stop.is_set() else Message.State.DONE
    message.verdict, message.read_in_part = prompt.recalled.verdict, prompt.read_in_part
    message.source.text = reply.draft.text.strip()
    models_own = message.source.text.removeprefix(prompt.opening.text)
    message.not_from_memory = not_from_memory(models_own, prompt.recalled, prompt.told)
    with stable.reach.scope():
        grounds.confirm(reply.member)
        message.source.withheld = _repeated(reply, prompt)
        _save(reply, prompt.recalled.items, stable.primed)
        untried = Attachment.objects.filter(pk__in=[each.pk for each in prompt.photos], was_seen=None)
        untried.update(was_seen=reply.saw_photos)
        actions.learning.take_in(conversation.space, [message.source], reply.member, distill=conversation.distill)
        if not stable.history and not engine.is_starter and conversation.kind != Conversation.Kind.TEMPORARY:
            queue.enqueue(titles.name_topic, conversation.space, conversation.id, None)
    return message


def store_offer(reply: Reply, reach: Reach, read: Epochs, found: Recall, text: str) -> Message:
    message = reply.message
    message.state, message.verdict, message.offers_forgetting = Message.State.DONE, found.verdict, True
    message.source.off_record, message.source.text = True, text
    with reach.scope():
        epochs.confirm(read)
        _save(reply, found.items, primed=())
    return message


def store_answer(reply: Reply, answer: Answer) -> Message:
    """Of code, which a model would only get wrong."""
    message = reply.message
    message.state, message.verdict = Message.State.DONE, "none"
    message.source.text = answer.text
    with space_scope(reply.conversation.space):
        epochs.confirm(answer.epochs)
        _save(reply, (), primed=answer.record_ids)
    return message


def fail(reply: Reply, reason: str) -> None:
    with space_scope(reply.conversation.space):
        Message.objects.filter(pk=reply.message.pk, state=Message.State.WRITING).update(
            state=Message.State.FAILED, error=reason
        )


def _repeated(reply: Reply, prompt: Prompt) -> list[tuple[int, int]]:
    if reply.message.source.off_record:
        return []
    # Read again, since a model may meanwhile have found in them what is never to be learnt.
    talk = Source.objects.filter(id__in=[reply.asked.id, *(each.id for each in prompt.stable.history)])
    memory = [item.text for item in (*prompt.stable.profile, *prompt.recalled.items)]
    repeated = actions.withholding.repeated_in(reply.message.source, memory, list(talk))
    opened = min(len(prompt.opening.text), len(reply.message.source.text))
    return language.blanks.merged([(0, opened), *repeated]) if opened else repeated


def _save(reply: Reply, shown: Sequence[Item], primed: Sequence[UUID]) -> None:
    message, source, space_id = reply.message, reply.message.source, reply.conversation.space_id
    message.space_id = source.space_id = space_id
    if not Source.objects.filter(id=source.id).update(
        text=source.text, withheld=source.withheld, off_record=source.off_record, fingerprint=source.fingerprint
    ):
        raise Stale
    message.save(force_update=True)

    def edge(kind: str, record_id: UUID, span: tuple[int, int] | None = None) -> Edge:
        start, end = span or (None, None)
        return Edge(kind=kind, child_id=source.id, child_space_id=space_id, parent_id=record_id, start=start, end=end)

    unlisted = [*primed, *(record_id for item in shown for record_id in item.also_shows)]
    edges = [edge(Edge.Kind.SHOWN, item.record_id, item.span) for item in shown]
    Edge.objects.bulk_create([*edges, *(edge(Edge.Kind.PRIMED, each) for each in unlisted)], ignore_conflicts=True)
    audit.record("reply.write", reply.member, source.id, shown=len(shown))
