"""Clients resend their whole history with each call, perhaps trimmed. Each message is known by a hash, and stored once.

The newest question is fresh speech, so it is stored even if the same words were said, or forgotten, before, unless the
call asks a stored question again. No call says that it is an edit, and few which conversation they belong to: both are
read from where the history meets a stored log. What may be an edit, or may not, deletes nothing: the member is asked.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Max, QuerySet
from django.utils import timezone

from accounts import audit, locks
from accounts.errors import Refused
from accounts.models import Member, Space
from accounts.scope import space_scope
from chat import conversations, messages
from chat.messages import Said
from chat.models import Conversation, Message
from memories import actions, language, ledger
from memories.language import is_small_talk
from memories.models import Source
from personas.models import Persona

# How far back in a log a history may meet it.
DEEPEST = 200
# An edit of an older question keeps at least this much of it. With less, the client has branched, and both stay.
LEAST_LIKENESS = 0.6
COMPARED_CHARACTERS = 1000
# With no reply of natmem's above it to go by, an edit is suspected only of much the same words, soon after.
SUSPECT_LIKENESS = 0.8
SUSPECT_FOR = timedelta(minutes=30)


@dataclass(frozen=True)
class Talk:
    earlier: Sequence[Said]
    question: Said
    # Tool results or the start of a reply follow the question.
    is_under_way: bool
    # Under a system message, turns that natmem has never seen may be examples, or a character's sample dialogue.
    is_instructed: bool
    off_record: bool
    # Stands for the client's own id of the chat. Empty if it sends none.
    key: str

    @property
    def marks(self) -> list[str]:
        return [said.fingerprint for said in [*self.earlier, self.question]]


# The end of a conversation's messages.
Log = list[Message]


def fingerprint(space: Space, role: str, text: str) -> str:
    return ledger.tombstones.digest("resent", space.id, role, "".join(text.split()))


def store(member: Member, space: Space, persona: Persona, talk: Talk) -> tuple[Conversation, Source]:
    """Add what is new of the talk, and return its conversation and its newest question."""
    with space_scope(space):
        locks.histories_in(space.id)
        logs = _logs_of(talk, persona)
        conversation, asked = _taken_up(member, talk, logs)
        if conversation and asked:
            return conversation, asked
        if not conversation:
            for suspect in _perhaps_edited(member, talk, logs):
                actions.review.doubt(suspect, talk.question.text)
            conversation = conversations.start_in(member, space, persona_id=persona.id)
        if talk.key != conversation.client_key and talk.key:
            Conversation.objects.filter(id=conversation.id).update(client_key=talk.key)
        if not member.learning_paused:
            _add_unseen(member, conversation, talk)
        question = talk.question
        return conversation, messages.post(
            member,
            conversation,
            question.text,
            speaker=question.speaker,
            fingerprint=question.fingerprint,
            off_record=talk.off_record,
        ).source


def forgotten(talk: Sequence[Said]) -> list[Said]:
    """What no prompt may hold of a history."""
    stored = _stored(talk)
    gone = ledger.tombstones.among(said.fingerprint for said in talk) - stored.keys()
    known = gone | stored.keys()
    return [
        said
        for position, said in enumerate(talk)
        if said.fingerprint in gone
        # A "yes" to a question that natmem never saw is not the "yes" that was deleted.
        and not (position and talk[position - 1].fingerprint not in known and is_small_talk(said.text))
    ]


def blanked(talk: Sequence[Said]) -> dict[int, str]:
    """The client still has the words that were forgotten here. Gives its messages without them, by their identity."""
    stored = _stored(talk)
    rows = Source.objects.filter(
        id__in=[source_id for source_id, _ in stored.values()], text__contains=language.blanks.BLANK
    )
    texts = dict(rows.values_list("fingerprint", "text"))
    return {
        id(said): language.blanks.for_a_model(texts[said.fingerprint]) for said in talk if said.fingerprint in texts
    }


def as_sources(talk: Sequence[Said]) -> list[Source]:
    """A message that is stored has its source's id."""
    stored = _stored(talk)
    history = [
        Source(role=said.role, text=said.text, speaker=said.speaker, position=at) for at, said in enumerate(talk)
    ]
    for source, said in zip(history, talk, strict=True):
        if said.fingerprint in stored:
            source.id, source.conversation_id = stored[said.fingerprint]
    return history


def _stored(talk: Sequence[Said]) -> dict[str, tuple[UUID, UUID | None]]:
    found = Source.objects.filter(fingerprint__in=[said.fingerprint for said in talk])
    rows = (
        found.exclude(state=Source.State.WITHDRAWN)
        .order_by("said_at")
        .values_list("fingerprint", "id", "conversation_id")
    )
    return {mark: (source_id, conversation_id) for mark, source_id, conversation_id in rows}


def _add_unseen(member: Member, conversation: Conversation, talk: Talk) -> None:
    """Nobody knows who wrote them, so they form no facts."""
    known = _stored(talk.earlier).keys() | ledger.tombstones.among(said.fingerprint for said in talk.earlier)
    rows = [
        Source(role=said.role, text=said.text, speaker=said.speaker, fingerprint=said.fingerprint, author=member)
        for said in talk.earlier
        if said.fingerprint not in known
    ]
    for row in rows:
        row.off_record = talk.off_record
    if rows:
        messages.append(conversation, rows)
        audit.record("messages.add", member, conversation.id, messages=len(rows))
        if not talk.is_instructed:
            actions.learning.take_in(conversation.space, rows, member, distill=False)


def _taken_up(member: Member, talk: Talk, logs: Sequence[Log]) -> tuple[Conversation | None, Source | None]:
    """The conversation that the talk goes on with, rid of what the talk replaces, and the question if it is there."""
    marks = talk.marks
    # A log that ends where the history does is taken before any that would lose something.
    for log, rest in sorted(((log, _after(marks[:-1], log)) for log in logs), key=lambda pair: len(pair[1] or ())):
        if rest is None:
            continue
        conversation = log[0].conversation
        questions = [each for each in rest if each.source.role == Source.Role.USER]
        first = questions[0].source if questions else None
        is_again = bool(first and first.fingerprint == marks[-1] and first.state == Source.State.LIVE)
        if is_again and first and talk.is_under_way:
            return conversation, first
        anchor = log[-len(rest) - 1] if len(rest) < len(log) else None
        if first and talk.key and talk.key == conversation.client_key:
            # A client that sends no history would otherwise replace its whole chat with each message.
            goes_on = bool(anchor) or _likeness(first, talk) >= LEAST_LIKENESS
        else:
            goes_on = _replaces(talk, anchor, questions, is_alone=len(logs) == 1) if first else bool(anchor)
        if not goes_on:
            continue
        replaced = rest[rest.index(questions[0]) + 1 :] if is_again else rest
        if not replaced or _discard(member, replaced[0]):
            return conversation, first if is_again else None
    return None, None


def _logs_of(talk: Talk, persona: Persona) -> list[Log]:
    """Of the conversation that the client names, or else of those that share most with the talk, the latest first."""
    own = Conversation.objects.filter(persona_id=persona.id)
    named = own.filter(client_key=talk.key).order_by("created_at").last() if talk.key else None
    found = [named] if named else _sharing_most(talk, own.filter(client_key="") if talk.key else own)
    logs = [messages.log_of(each).select_related("conversation__space") for each in found]
    return [list(log.reverse()[:DEEPEST])[::-1] for log in logs]


def _sharing_most(talk: Talk, among: QuerySet[Conversation]) -> list[Conversation]:
    sharing = Source.objects.filter(fingerprint__in=talk.marks).values("conversation_id")
    ranked = sharing.annotate(shared=Count("fingerprint", distinct=True), latest=Max("said_at"))
    best = list(ranked.order_by("-shared", "-latest")[:3])
    ids = [each["conversation_id"] for each in best if each["shared"] == best[0]["shared"]]
    found = among.select_related("space").in_bulk(ids)
    return [found[each] for each in ids if each in found]


def _perhaps_edited(member: Member, talk: Talk, logs: Sequence[Log]) -> list[Source]:
    """The questions that the talk's may be an edit of. A client that names its chats leaves no such doubt."""
    if talk.off_record or talk.key:
        return []
    since = timezone.now() - SUSPECT_FOR
    if not talk.earlier:
        recent = Conversation.objects.filter(created_at__gte=since).values("id")
        openings = Source.objects.filter(conversation_id__in=recent, position=0, role=Source.Role.USER)
        candidates = list(openings.filter(client=member.client).exclude(fingerprint="").order_by("-said_at")[:20])
    else:
        candidates = []
        for log in logs:
            rest = _after(talk.marks[:-1], log) or []
            asked = [each.source for each in rest if each.source.role == Source.Role.USER][:1]
            # Only this chat has that reply of natmem's, so it is an edit or a branch, however unlike the words are.
            if len(logs) == 1 and len(rest) < len(log) and log[-len(rest) - 1].verdict:
                return asked
            candidates += [each for each in asked if each.said_at >= since]
    return [each for each in candidates if SUSPECT_LIKENESS <= _likeness(each, talk) < 1]


def _likeness(old: Source, talk: Talk) -> float:
    texts = (old.text[:COMPARED_CHARACTERS], talk.question.text[:COMPARED_CHARACTERS])
    return SequenceMatcher(None, *texts, autojunk=False).ratio()


def _after(marks: Sequence[str], log: Sequence[Message]) -> Sequence[Message] | None:
    """What the log holds after the longest run that ends as the history does. With no history, all of it."""
    logged = [each.source.fingerprint for each in log]
    held = [mark for mark in reversed(marks) if mark in logged]
    if not held:
        return log if logged[:1] and log[0].source.role == Source.Role.USER else None
    runs = [(sum(takewhile(bool, map(eq, held, logged[at::-1]))), at) for at in range(len(log))]
    return log[max(runs)[1] + 1 :]


def _replaces(talk: Talk, anchor: Message | None, questions: Sequence[Message], *, is_alone: bool) -> bool:
    """Whether the talk's question stands in for the first of these. Other chats may open in the same way."""
    old, is_last = questions[0].source, len(questions) == 1
    if is_last and old.fingerprint == talk.question.fingerprint:
        return old.state == Source.State.LIVE
    # Only a reply that natmem wrote has a verdict. Examples and greetings open many conversations.
    if not (is_alone and anchor and anchor.verdict) or old.state != Source.State.LIVE:
        return False
    return is_last or _likeness(old, talk) >= LEAST_LIKENESS


def _discard(member: Member, first: Message) -> bool:
    """The client keeps what it replaced, and may go back to it. What is under a hold stays."""
    try:
        with transaction.atomic():
            messages.discard_from(member, first, may_return=True)
    except Refused:
        return False
    return True
