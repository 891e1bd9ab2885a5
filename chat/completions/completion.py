"""One turn for a client that keeps the conversation: its history and instructions, natmem's persona and memory."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from django.db import connection, transaction
from django.http import Http404
from django.utils import timezone

from accounts import projects, spaces
from accounts.epochs import Stale
from accounts.models import Member
from accounts.scope import space_scope
from accounts.text import checked
from chat import drafts, messages, outcomes, prompt, replies, window
from chat.completions import histories
from chat.completions.calls import Call
from chat.models import Conversation
from inference.engines import ChatEngine, PromptTooLong, Request, Usage
from memories import tombstones
from memories.engines import models
from memories.models import Source
from personas.models import Persona

OPENING = "[The conversation begins.]"


@dataclass
class Completion:
    member: Member
    persona: Persona
    call: Call
    writes: bool
    usage: Usage = field(default_factory=Usage)
    stop: threading.Event = field(default_factory=threading.Event)

    def pieces(self) -> Iterator[str]:
        engine = models().chat()
        self._check_messages(engine)
        # Nothing is stored of a call that is refused.
        with transaction.atomic():
            conversation, asked, history = self._take_history()
            stable = self._stable_part(conversation, asked, history, engine)
            self._require_room(prompt.spare_tokens(stable, asked, engine), engine)
        assembled = prompt.assemble_whole(self.member, stable, asked, engine, timezone.now())
        request = Request(
            assembled.turns,
            min(self.call.longest_reply or prompt.longest_reply(engine), assembled.max_tokens),
            temperature=self.call.temperature,
            sampling=self.call.sampling,
            member=str(self.member.id),
            tenant=assembled.stable.tenant,
            stop=self.stop,
            usage=self.usage,
        )
        connection.close()
        text = ""
        for piece in _until(engine.stream(request), self.call.stops):
            text += piece
            yield piece
        if self.writes and text.strip() and not self.stop.is_set():
            self._store(conversation, asked, assembled, text, engine)

    def _check_messages(self, engine: ChatEngine) -> None:
        least_tokens = sum(len(message.text) for message in self.call.messages) // window.LONGEST_TOKEN
        least_tokens += window.TOKENS_AROUND_TURN * len(self.call.talk)
        self._require_room(engine.context_tokens - least_tokens, engine)
        for message in self.call.messages:
            checked(message.text + (message.name or ""), "A message", messages.LONGEST_LOGGED, may_be_empty=True)

    def _require_room(self, spare: int, engine: ChatEngine) -> None:
        if spare < min(self.call.longest_reply or prompt.LEAST_ROOM, prompt.LEAST_ROOM):
            raise PromptTooLong(
                f"This model's maximum context length is {engine.context_tokens} tokens. The messages and the persona "
                "leave no room for a reply. Send fewer or shorter messages."
            )

    def _take_history(self) -> tuple[Conversation, Source, Sequence[messages.Said]]:
        member, persona = self.member, self.persona
        space = spaces.own_space(member, projects.get(member), persona.id if persona.own_memory else None)
        talk = histories.with_fingerprints(space, self.call.talk)
        if self.writes:
            return *histories.store(member, space, persona, talk), talk[:-1]
        asked = Source(text=talk[-1].text, speaker=talk[-1].speaker, author=member, off_record=True)
        return Conversation(space=space, persona_id=persona.id), asked, talk[:-1]

    def _stable_part(
        self, conversation: Conversation, asked: Source, earlier: Sequence[messages.Said], engine: ChatEngine
    ) -> prompt.Stable:
        # Only what the client has trimmed off needs a summary.
        trimmed = max(asked.position - len(earlier), 0)
        stable = prompt.stable_part(self.member, conversation, engine, trimmed, with_history=False)
        with space_scope(conversation.space):
            history = histories.without_forgotten(earlier)
        if history and history[0].role == Source.Role.ASSISTANT:
            # Some chat templates refuse a history that opens with a reply.
            history.insert(0, Source(text=OPENING, position=-1))
        return replace(
            stable,
            system=f"{stable.system}\n\n{self.call.instructions}".strip(),
            history=history,
            # The history may be stored in other conversations, where forgetting would not look for this reply.
            primed=[
                *stable.primed,
                *(source.id for source in history if source.conversation_id not in (None, conversation.id)),
            ],
        )

    def _store(
        self, conversation: Conversation, asked: Source, assembled: prompt.Prompt, text: str, engine: ChatEngine
    ) -> None:
        mark = histories.fingerprint(conversation.space, Source.Role.ASSISTANT, text)
        try:
            with transaction.atomic():
                reply = replies.begin(self.member, conversation, asked)
                drafts.end(reply.draft)
                reply.draft.text, reply.message.source.fingerprint = text.replace("\x00", ""), mark
                outcomes.store(reply, assembled, engine)
        except (Stale, Http404):
            # It may repeat what was deleted meanwhile, and the client will send it back.
            tombstones.leave([mark])


def _until(pieces: Iterable[str], stops: Sequence[str]) -> Iterator[str]:
    """Hold back as much as could be the start of a stop sequence."""
    held, longest = "", max(map(len, stops), default=1)
    for piece in pieces:
        held += piece
        if ends := [held.index(stop) for stop in stops if stop in held]:
            held = held[: min(ends)]
            break
        if (ready := len(held) - longest + 1) > 0:
            yield held[:ready]
            held = held[ready:]
    if held:
        yield held
