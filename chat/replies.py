"""One turn of the assistant, for the socket, the pages and the API alike. No scope is open while the model runs."""

import logging
import re
import threading
import time
from contextlib import suppress
from datetime import datetime
from uuid import UUID

from django.db import DatabaseError, connection
from django.http import Http404
from django.utils import translation
from django.utils.translation import gettext as _

from accounts import epochs, events, spaces
from accounts.epochs import Stale
from accounts.errors import Refused
from accounts.failures import outage, worded
from accounts.models import Member
from accounts.scope import member_scope, space_scope
from chat import conversations, drafts, grounds, lists, messages, offers, outcomes, prompt, reminders, warming, window
from chat.models import Conversation, Message
from chat.outcomes import Reply
from inference.engines import ChatEngine, ModelError, Request
from jobs import pace
from memories import language
from memories.index import models
from memories.models import Source
from memories.recall import project_that_knows
from personas.built_in import EVERYDAY

ATTEMPTS = 3
ASSEMBLIES = 10

logger = logging.getLogger(__name__)


class Overtaken(Exception):
    """The conversation has gone on since the page was shown."""


def is_wanted(member: Member, conversation: Conversation, text: str) -> bool:
    """In a group, the assistant answers when it is addressed, unless it is set always to."""
    if conversation.kind != Conversation.Kind.GROUP or conversation.always_answers:
        return True
    name = conversations.persona_of(member, conversation).name
    names = "|".join(map(re.escape, {name, "assistant", "natmem", "助手"}))
    return bool(re.search(rf"(?i)(?:@|＠|^\s*(?:(?:hey|hi|ok)[,\s]+)?)(?:{names})(?![a-z0-9])", text))


def begin(
    member: Member,
    conversation: Conversation,
    asked: Source,
    *,
    may_offer_forgetting: bool = True,
    time: datetime | None = None,
) -> Reply:
    """Put an empty reply in the log. `write` must follow."""
    off_record = _is_off_record(member, conversation, asked)
    persona = conversations.persona_of(member, conversation)
    # Named, so that its promises are known as its own wherever they are recalled.
    speaker = "" if persona.id == EVERYDAY else persona.name
    source = Source(role=Source.Role.ASSISTANT, text="", author=member, speaker=speaker, off_record=off_record)
    source.said_at = time or source.said_at
    draft = drafts.begin(source.id, conversation.id)
    try:
        with space_scope(conversation.space):
            [message] = messages.append(conversation, [source], Message.State.WRITING)
    except BaseException:
        drafts.end(draft)
        raise
    return Reply(member, conversation, asked, message, draft, may_offer_forgetting)


def _is_off_record(member: Member, conversation: Conversation, asked: Source) -> bool:
    """A reply that can see words which are off the record may repeat them, even once learning has resumed."""
    if asked.off_record or messages.is_off_record(member, conversation):
        return True
    with space_scope(conversation.space):
        return bool(window.off_record(conversation.id, asked.position))


def begin_again(
    member: Member, conversation: Conversation, *, anyones: bool = False, newest: UUID | None = None
) -> Reply:
    """Answer the last question anew. Replies that it already has are discarded, from memory too.

    `newest` is the message that the member saw last, so that a button which is pressed thrice acts once.
    """
    with member_scope(member):
        epochs.advance([conversation.space_id])
        log = messages.log_of(conversation)
        if newest and log.values_list("pk", flat=True).last() != newest:
            raise Overtaken
        asked = log.filter(source__role=Source.Role.USER).last()
        answers = list(log.filter(source__position__gt=asked.source.position)[:2]) if asked else []
        # A second answer is to a question that has been deleted, and the first is not to go with it.
        if asked is None or asked.source.state != Source.State.LIVE or len(answers) > 1:
            raise Refused(_("There is no message left to answer. Send a new one."))
        if discarded := next(iter(answers), None):
            if discarded.source.author_id != member.id and not anyones:
                raise Refused(_("Another member asked for this reply. To replace it all the same, send anyones=true."))
            messages.discard_from(member, discarded)
        declined = bool(discarded and discarded.offers_forgetting)
        return begin(member, conversation, asked.source, may_offer_forgetting=not declined)


def write_in_background(reply: Reply) -> None:
    """The reply then outlives the tab that asked for it."""
    language = translation.get_language()

    def run() -> None:
        try:
            with translation.override(language), suppress(ModelError, Http404):
                write(reply)
        except Exception:
            logger.exception("Reply %s failed", reply.message.pk)
        finally:
            connection.close()

    threading.Thread(target=run, daemon=True).start()


@pace.awaited()
def write(reply: Reply) -> Message:
    """A failure is recorded on the message, and raised. The member's own message is kept."""
    try:
        for _attempt in range(ATTEMPTS):
            with suppress(Stale):
                return _attempt_reply(reply)
            # Its prompt may have reached the model after the deletion emptied the saved states.
            models().drop_states()
            reply.draft.restart()
        raise ModelError(_("Memory kept changing while this reply was written."))
    except Exception as error:
        with suppress(DatabaseError):
            cause = worded(error) if isinstance(error, ModelError) else outage(error)
            outcomes.fail(reply, cause or _("The reply could not be written."))
        raise
    finally:
        drafts.end(reply.draft)
        events.send(reply.conversation.id, "log.changed")


def _attempt_reply(reply: Reply) -> Message:
    member, asked = reply.member, reply.asked
    conversation = reply.conversation = conversations.get(member, reply.conversation.id)
    if reply.may_offer_forgetting and (subject := language.commands.to_forget(asked.text)):
        return _offer_forgetting(reply, subject)
    if answer := reminders.answer(member, conversation, asked) or lists.answer(member, conversation, asked):
        return outcomes.store_answer(reply, answer)
    engine = models().chat()
    built_on = _assemble(reply, engine)
    _stream(reply, built_on.prompt, engine)
    stable, recalled = built_on.prompt.stable, built_on.prompt.recalled
    if recalled.personal and recalled.verdict != "found" and not stable.is_group:
        question = prompt.question(member, stable, asked, engine, reply.message.source.said_at)
        reply.message.answer_in = project_that_knows(question)
    message = outcomes.store(reply, built_on, engine)
    warming.warm(member, conversation, message.source.position + 1)
    return message


def _assemble(reply: Reply, engine: ChatEngine) -> grounds.Grounds:
    """Again if something is deleted meanwhile, which costs no work of the model's."""
    now = reply.message.source.said_at
    for _attempt in range(ASSEMBLIES):
        stable = prompt.stable_part(reply.member, reply.conversation, engine, reply.asked.position, now=now)
        _read_question(reply)
        built_on = grounds.of(prompt.assemble(reply.member, stable, reply.asked, engine, now), reply.asked)
        if built_on.rows is not None:
            break
    return built_on


def _read_question(reply: Reply) -> None:
    """Words of it may have been forgotten since it was sent."""
    with space_scope(reply.conversation.space):
        live = Source.objects.filter(id__in=[reply.asked.id, reply.message.pk], state=Source.State.LIVE)
        if len(texts := dict(live.values_list("id", "text"))) < 2:
            raise ModelError(_("The message was deleted or withdrawn before it was answered."))
    reply.asked.text = texts[reply.asked.id]


def _stream(reply: Reply, assembled: prompt.Prompt, engine: ChatEngine) -> None:
    draft, message = reply.draft, reply.message
    request = Request(
        assembled.turns,
        assembled.max_tokens,
        member=str(reply.member.id),
        tenant=assembled.stable.tenant,
        stop=draft.stop,
        on_wait=draft.wait_behind,
    )
    connection.close()
    for piece in assembled.reply(engine, request):
        if message.first_token_ms is None:
            message.first_token_ms = int(1000 * (time.monotonic() - reply.started))
        draft.add(piece)
    if not draft.stop.is_set():
        if not draft.text.strip():
            raise ModelError(_("The model gave an empty reply."))
        # The last words need not wait until the reply is stored.
        draft.push()
    message.cut_off, reply.saw_photos = request.usage.cut_off, request.usage.saw_images


def _offer_forgetting(reply: Reply, subject: str) -> Message:
    reach = spaces.reach(reply.member, reply.conversation.space)
    with reach.scope():
        read = epochs.read(reach.reads)
    found = offers.find(reply.member, reach, subject)
    text = offers.worded(reply.member, reply.conversation, reach, subject, found)
    return outcomes.store_offer(reply, reach, read, found, text)
