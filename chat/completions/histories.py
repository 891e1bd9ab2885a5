"""Clients resend their whole history with each call, perhaps trimmed. Each message is known by a hash, and stored once.

The newest message is fresh speech, so it is stored even if the same words were said, or forgotten, before. The one
exception is a retry: a call that repeats the end of a stored conversation.
"""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from django.db import connection
from django.db.models import Count, Max

from accounts.models import Member, Space
from accounts.scope import space_scope
from chat import conversations, messages
from chat.messages import Said
from chat.models import Conversation
from memories import tombstones
from memories.language.words import is_small_talk
from memories.models import Source
from personas.models import Persona


def fingerprint(space: Space, role: str, text: str) -> str:
    return tombstones.digest("resent", space.id, role, "".join(text.split()))


def with_fingerprints(space: Space, talk: Sequence[Said]) -> list[Said]:
    return [replace(said, fingerprint=fingerprint(space, said.role, said.text)) for said in talk]


def store(member: Member, space: Space, persona: Persona, talk: Sequence[Said]) -> tuple[Conversation, Source]:
    """Add what is new of the talk, and return its conversation and its newest message."""
    *earlier, newest = talk
    with space_scope(space):
        with connection.cursor() as cursor:
            # A client that retries at once must not get in twice.
            cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 1))", [str(space.id)])
        known = _stored(earlier).keys() | tombstones.among(said.fingerprint for said in earlier)
        conversation, tail = _continued(talk)
        if conversation and (retried := _retried(tail, talk)):
            return conversation, retried
        if conversation is None or not any(said.fingerprint == tail[-1].fingerprint for said in earlier):
            conversation = conversations.start(member, space.project, persona_id=persona.id)
        if not member.learning_paused:
            messages.add_finished(member, conversation, [said for said in earlier if said.fingerprint not in known])
        asked = messages.post(member, conversation, newest.text, speaker=newest.speaker, fingerprint=newest.fingerprint)
        return conversation, asked.source


def without_forgotten(earlier: Sequence[Said]) -> list[Source]:
    """The history as a prompt may hold it. A message that is stored has its source's id."""
    stored = _stored(earlier)
    forgotten = tombstones.among(said.fingerprint for said in earlier) - stored.keys()
    known, history = forgotten | stored.keys(), []
    for position, said in enumerate(earlier):
        # A "yes" to a question that natmem never saw is not the "yes" that was deleted.
        is_another = position and earlier[position - 1].fingerprint not in known and is_small_talk(said.text)
        if said.fingerprint not in forgotten or is_another:
            history.append(Source(role=said.role, text=said.text, speaker=said.speaker, position=position))
            if said.fingerprint in stored:
                history[-1].id, history[-1].conversation_id = stored[said.fingerprint]
    return history


def _stored(talk: Sequence[Said]) -> dict[str, tuple[UUID, UUID | None]]:
    found = Source.objects.filter(fingerprint__in=[said.fingerprint for said in talk])
    rows = (
        found.exclude(state=Source.State.WITHDRAWN)
        .order_by("said_at")
        .values_list("fingerprint", "id", "conversation_id")
    )
    return {mark: (source_id, conversation_id) for mark, source_id, conversation_id in rows}


def _continued(talk: Sequence[Said]) -> tuple[Conversation | None, list[Source]]:
    """The stored conversation that shares most with the talk, and its last messages."""
    sharing = Source.objects.filter(fingerprint__in=[said.fingerprint for said in talk]).values("conversation_id")
    best = sharing.annotate(shared=Count("id"), latest=Max("said_at")).order_by("-shared", "-latest").first()
    conversation = best and Conversation.objects.select_related("space").filter(id=best["conversation_id"]).first()
    if not conversation:
        return None, []
    return conversation, [each.source for each in messages.log_of(conversation).reverse()[:20]][::-1]


def _retried(tail: Sequence[Source], talk: Sequence[Said]) -> Source | None:
    questions = [index for index, source in enumerate(tail) if source.role == Source.Role.USER]
    if not questions or tail[questions[-1]].state != Source.State.LIVE:
        return None
    up_to_question = [source.fingerprint for source in tail[: questions[-1] + 1]]
    return tail[questions[-1]] if up_to_question[-2:] == [said.fingerprint for said in talk[-2:]] else None
