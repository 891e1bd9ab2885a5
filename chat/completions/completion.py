"""One turn for a client that keeps the conversation: its history and instructions, natmem's persona and memory."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from django.db import connection, transaction
from django.http import Http404
from django.utils import timezone

from accounts.epochs import Stale
from accounts.models import Member, Space
from accounts.scope import space_scope
from accounts.text import checked
from chat import drafts, grounds, messages, outcomes, prompt, replies, window
from chat.completions import exchange, histories, wrappings
from chat.completions.calls import Call
from chat.completions.exchange import Exchange
from chat.models import Conversation
from inference import tools
from inference.engines import ChatEngine, PromptTooLong, Request, ToolCall, Turn, Usage
from inference.turns import with_schema_told
from memories import ledger
from memories.index import models
from memories.models import Source
from personas.models import Persona

# Tools lose the detail of their descriptions before the reply and the evidence have less than this.
ROOM_BESIDE_TOOLS = 1024


@dataclass
class Completion:
    member: Member
    persona: Persona
    space: Space
    call: Call
    writes: bool
    # The client's own id for the conversation, if it sends one.
    chat_id: str = ""
    usage: Usage = field(default_factory=Usage)
    calls: list[ToolCall] = field(default_factory=list)
    stop: threading.Event = field(default_factory=threading.Event)

    def pieces(self) -> Iterator[str]:
        engine = models().chat()
        self._check_messages(engine)
        sent = self._without_forgotten(exchange.read(self.call, self.space))
        if sent.is_chore:
            yield from self._stream(sent.turns(""), *self._fitted(sent.turns(""), engine), "", engine)
            return
        # Nothing is stored of a call that is refused.
        with transaction.atomic():
            conversation, asked = self._take_history(sent)
            stable = self._stable_part(conversation, asked, sent.earlier, engine)
            functions, spare = self._fitted(sent.turns(stable.system), engine)
        recalled, note = prompt.NOTHING, ""
        if sent.question:
            recalled, note = prompt.briefing_within(self.member, stable, asked, engine, timezone.now(), spare)
        turns, text = sent.turns(stable.system, note), ""
        built_on = grounds.of(prompt.Prompt(stable, turns, recalled, spare, False), asked)
        for piece in self._stream(turns, functions, spare - engine.count_tokens(note), stable.tenant, engine):
            text += piece
            yield piece
        if self.writes and sent.question and text.strip() and not (self.calls or self.stop.is_set()):
            self._store(conversation, asked, built_on, text, engine)

    def _check_messages(self, engine: ChatEngine) -> None:
        least_tokens = sum(len(message.text) for message in self.call.messages) // window.LONGEST_TOKEN
        least_tokens += window.TOKENS_AROUND_TURN * sum(bool(each.text) for each in self.call.messages)
        self._require_room(engine.context_tokens - least_tokens, engine)
        for message in self.call.messages:
            if not message.is_result:
                checked(message.text + (message.name or ""), "A message", messages.LONGEST_LOGGED, may_be_empty=True)

    def _require_room(self, spare: int, engine: ChatEngine) -> None:
        if spare < min(self.call.longest_reply or prompt.LEAST_ROOM, prompt.LEAST_ROOM):
            what = "The messages, the tools" if self.call.functions else "The messages"
            raise PromptTooLong(
                f"This model's maximum context length is {engine.context_tokens} tokens. {what} and the persona "
                "leave no room for a reply. Send fewer or shorter ones."
            )

    def _without_forgotten(self, sent: Exchange) -> Exchange:
        """A question that has only now been put is fresh speech."""
        talk = [line.said for line in sent.lines if line.said] if sent.is_under_way else sent.earlier
        with space_scope(self.space):
            return sent.without(histories.forgotten(talk)).with_texts(histories.blanked(talk))

    def _take_history(self, sent: Exchange) -> tuple[Conversation, Source]:
        member, question = self.member, sent.question or messages.Said("user", "")
        if self.writes and sent.question:
            # A persona with a memory of its own keeps a role-play there. Everyday memory takes nothing of one.
            is_played = not self.space.persona_id and wrappings.sets_up_role_play(sent.instructions)
            key = self.chat_id and histories.fingerprint(self.space, "chat", self.chat_id)
            talk = histories.Talk(sent.earlier, question, sent.is_under_way, bool(sent.instructions), is_played, key)
            return histories.store(member, self.space, self.persona, talk)
        asked = Source(text=question.text, speaker=question.speaker, author=member, off_record=True)
        return Conversation(space=self.space, persona_id=self.persona.id), asked

    def _stable_part(
        self, conversation: Conversation, asked: Source, earlier: Sequence[messages.Said], engine: ChatEngine
    ) -> prompt.Stable:
        # Only what the client has trimmed off needs a summary.
        trimmed = max(asked.position - len(earlier), 0)
        stable = prompt.stable_part(self.member, conversation, engine, trimmed, with_history=False)
        with space_scope(conversation.space):
            history = histories.as_sources(earlier)
        # The history may be stored in other conversations, where forgetting would not look for this reply.
        elsewhere = [source.id for source in history if source.conversation_id not in (None, conversation.id)]
        return replace(stable, history=history, primed=[*stable.primed, *elsewhere])

    def _fitted(self, turns: Sequence[Turn], engine: ChatEngine) -> tuple[tools.Tools, int]:
        """The tools as the window can take them, and the tokens that it then has to spare."""
        room = engine.context_tokens - window.cost(self._told(turns), engine)
        for functions in (self.call.functions, tools.in_brief(self.call.functions)):
            spare = room - sum(map(engine.count_tokens, tools.traffic(turns, functions)))
            if spare >= ROOM_BESIDE_TOOLS:
                break
        if spare < prompt.LEAST_ROOM and not self.call.must_call and not any(turn.calls for turn in turns):
            # Chat apps offer dozens of tools with every message, which is more than a small window holds.
            functions, spare = (), room
        self._require_room(spare, engine)
        return functions, spare

    def _told(self, turns: Sequence[Turn]) -> Sequence[Turn]:
        return turns if self.call.reply_schema is None else with_schema_told(turns, self.call.reply_schema)

    def _stream(
        self, turns: Sequence[Turn], functions: tools.Tools, spare: int, tenant: str, engine: ChatEngine
    ) -> Iterator[str]:
        call = self.call
        # Thought, and a file that is written through a tool, are longer than any reply.
        usual = spare if call.effort or functions else prompt.longest_reply(engine)
        request = Request(
            self._told(turns),
            min(call.longest_reply or usual, spare),
            call.reply_schema,
            call.temperature,
            # Only a chore has no tenant, and nobody is waiting for one.
            background=not tenant,
            sampling=call.sampling,
            member=str(self.member.id),
            tenant=tenant,
            stop=self.stop,
            usage=self.usage,
            effort=call.effort,
            tools=functions,
            must_call=call.must_call,
            one_call=not call.parallel_tool_calls,
        )
        connection.close()
        yield from _until(engine.stream(request), call.stops)
        self.calls = request.calls if call.parallel_tool_calls else request.calls[:1]

    def _store(
        self, conversation: Conversation, asked: Source, built_on: grounds.Grounds, text: str, engine: ChatEngine
    ) -> None:
        mark = histories.fingerprint(conversation.space, Source.Role.ASSISTANT, text)
        try:
            with transaction.atomic():
                reply = replies.begin(self.member, conversation, asked)
                drafts.end(reply.draft)
                reply.draft.text, reply.message.source.fingerprint = text.replace("\x00", ""), mark
                outcomes.store(reply, built_on, engine)
        except (Stale, Http404):
            # It may repeat what was deleted meanwhile, and the client will send it back.
            ledger.tombstones.leave([mark])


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
