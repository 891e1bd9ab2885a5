"""A conversation's title: at once its first words, then, from a capable model, its topic."""

import json
from typing import Any
from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils.translation import gettext as _

from accounts import audit, epochs, events
from accounts.models import Member
from accounts.scope import space_scope
from accounts.text import checked
from chat import conversations
from chat.models import Conversation
from chat.prompts import render
from inference.engines import Request, Turn
from jobs.kinds import job
from jobs.models import Job, Lane
from memories import language
from memories.index import models
from memories.language import mask, unsupported
from memories.models import Source

LONGEST_TITLE = 500
FIRST_WORDS = 48
SCHEMA = {
    "type": "object",
    "properties": {"title": {"type": "string", "minLength": 2, "maxLength": FIRST_WORDS}},
    "required": ["title"],
    "additionalProperties": False,
}


def _titles(conversation_id: Any) -> QuerySet[Source]:
    return Source.objects.filter(conversation_id=conversation_id, kind=Source.Kind.TITLE, state=Source.State.LIVE)


def with_titles(rows: QuerySet[Conversation]) -> QuerySet[Conversation]:
    """Each row gains `title`, which is None where there is none."""
    return rows.annotate(title=Subquery(_titles(OuterRef("id")).values("text")[:1]))


def of(conversation: Conversation) -> str:
    return _titles(conversation.id).values_list("text", flat=True).first() or _("Untitled")


def rename(member: Member, conversation: Conversation, title: str) -> None:
    title = " ".join(checked(title, _("The title"), LONGEST_TITLE).split())
    with space_scope(conversation.space):
        _store(conversations.lock(conversation), title, Source.Role.USER, member.id)
        audit.record("conversation.rename", member, conversation.id)


def give_first(conversation: Conversation, member: Member) -> None:
    if _titles(conversation.id).exists() or not (first := _opening(conversation.id).first()):
        return
    words = " ".join(language.blanks.collapsed(mask(first.text[:2000])).split())
    if len(words) > FIRST_WORDS:
        whole_words = words[:FIRST_WORDS].rpartition(" ")[0]
        words = (whole_words if len(whole_words) > FIRST_WORDS / 2 else words[:FIRST_WORDS]) + "…"
    _store(conversation, words, Source.Role.ASSISTANT, member.id)


@job("chat.title", Lane.DISTILLING)
def name_topic(job: Job) -> None:
    assert job.target_id
    space, engine = job.load_space(), models().chat()
    with space_scope(space):
        read = epochs.read([space.id])
        talk = "\n".join(mask(source.text[:600]) for source in _opening(job.target_id)[:2])
    if engine.is_starter or not talk:
        return
    request = Request([Turn("user", render("title", talk=talk))], 48, SCHEMA, temperature=0, background=True)
    try:
        title = " ".join(json.loads("".join(engine.stream(request)))["title"].replace("\x00", "").split())
    except (ValueError, KeyError, TypeError, AttributeError):
        return
    # The first words are title enough, if the model's is empty or invents something.
    if title and not unsupported(title.capitalize(), talk):
        with space_scope(space):
            epochs.confirm(read)
            _titles(job.target_id).filter(role=Source.Role.ASSISTANT).update(text=title[:FIRST_WORDS])
            events.send(job.target_id, "log.changed")


def _opening(conversation_id: UUID) -> QuerySet[Source]:
    messages = Source.objects.filter(conversation_id=conversation_id, kind=Source.Kind.MESSAGE, role=Source.Role.USER)
    return messages.filter(state=Source.State.LIVE).order_by("position")


def _store(conversation: Conversation, title: str, role: str, author_id: UUID) -> None:
    Source.objects.update_or_create(
        conversation_id=conversation.id,
        kind=Source.Kind.TITLE,
        space_id=conversation.space_id,
        defaults={"text": title, "role": role, "author_id": author_id, "state": Source.State.LIVE},
    )
    events.send(conversation.id, "log.changed")
    conversations.announce(conversation)
