"""Answers "Forget my ...": code lists what matches, and nothing goes until the member confirms."""

from collections.abc import Sequence
from dataclasses import replace

from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import events
from accounts.models import Member
from accounts.scope import member_scope
from accounts.spaces import Reach
from chat.models import Conversation, Message
from memories import actions, recall
from memories.models import Edge, Record, Source
from memories.recall import Item, Question, Recall

MOST_LISTED = 20
MOST_NEAR = 3


def find(member: Member, reach: Reach, subject: str) -> Recall:
    """The verdict is `found` for true matches, which the page ticks, and `unsure` for what only comes near."""
    found = recall.recall(
        Question(subject, member, reach, timezone.now(), limit=MOST_LISTED, budget=8000, is_search=True)
    )
    with reach.scope():
        records = Record.objects.in_bulk([item.record_id for item in found.items])
    items = [item for item in found.items if item.record_id in records]
    if matches := [each for item in items if (each := _matching(item, records[item.record_id], subject))]:
        return Recall("found", matches)
    told = [item for item in items if records[item.record_id].role == Source.Role.USER and item.kind != "episode"]
    near = [] if actions.naming.names_a_code(subject) else told[:MOST_NEAR]
    return Recall("unsure" if near else "none", near)


def worded(member: Member, conversation: Conversation, reach: Reach, subject: str, found: Recall) -> str:
    if found.verdict == "found":
        return _("Nothing is forgotten until you confirm. Which of these should go?")
    if project := conversation.kind != Conversation.Kind.GROUP and _elsewhere(member, reach, subject):
        return _("I found nothing about that here, but it is in “%(project)s”. Ask me there.") % {"project": project}
    if found.items:
        return _("I found nothing in those words. Tick any of these that you mean.")
    return _("I found nothing about that in memory.")


def target(offer: Message, chosen: Sequence[Record]) -> actions.Target:
    """Of an utterance, only the sentences that the offer showed."""
    if not offer.offers_forgetting:
        raise Http404
    said = [each.id for each in chosen if each.kind == Record.Kind.UTTERANCE]
    edges = Edge.objects.filter(kind=Edge.Kind.SHOWN, child_id=offer.pk, parent_id__in=said)
    parts = {each.parent_id: (each.start, each.end) for each in edges if each.start is not None and each.end}
    return actions.Target(records=[each.id for each in chosen], parts=parts)


def close(offer: Message, outcome: str) -> None:
    Source.objects.filter(id=offer.pk).update(text=outcome)
    Message.objects.filter(pk=offer.pk).update(verdict="none")
    events.send(offer.conversation_id, "log.changed")


def _matching(item: Item, record: Record, subject: str) -> Item | None:
    """An episode, or a reply, goes with what it was made from."""
    if record.kind == Record.Kind.EPISODE or record.role == Source.Role.ASSISTANT:
        return None
    if not (span := actions.naming.stretch_about(subject, record)):
        return None
    return replace(item, span=span if record.kind == Record.Kind.UTTERANCE else None)


def _elsewhere(member: Member, reach: Reach, subject: str) -> str:
    with member_scope(member):
        rows = [each.row for each in recall.mentions.of(subject, reach.reads) if each.obstacle == "elsewhere"]
        holding = (row for row in rows if isinstance(row, Record) and actions.naming.stretch_about(subject, row))
        return next((str(row.space.project) for row in holding if row.space.project != reach.writes.project), "")
