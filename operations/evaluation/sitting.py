"""One world, under one way of remembering: its history goes in through chat, and its questions through the prompt."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby
from uuid import UUID

from accounts import projects, spaces
from accounts.models import Member
from accounts.scope import space_scope
from chat import conversations, messages, prompt, window
from chat.models import Conversation
from inference.engines import ChatEngine, Request, Turn
from memories import forming
from memories.forming import Model
from memories.language import share_found
from memories.models import Edge, Record, Source
from operations.evaluation import changes, marking
from operations.evaluation.exams import Question, World
from personas.built_in import EVERYDAY
from personas.models import Persona

MODES = ("direct", "full")
WAYS = ("none", "history", *MODES)
LONGEST_ANSWER = 120


@dataclass
class Result:
    marks: list[marking.Mark] = field(default_factory=list)
    checks: list[changes.Check] = field(default_factory=list)
    # The facts in use, and those of them that rest on no message that states a value or that a question needs.
    facts: list[str] = field(default_factory=list)
    junk: list[str] = field(default_factory=list)
    forming: Counter[str] = field(default_factory=Counter)


class Sitting:
    def __init__(self, member: Member, world: World, way: str, engine: ChatEngine) -> None:
        self.member, self.world, self.way, self.engine = member, world, way, engine
        self.project = projects.create(member, way)
        self.space = spaces.own_space(member, self.project)
        self.persona_id = self._persona()
        # The world's id for each stored message.
        self.message_ids: dict[UUID, str] = {}
        # Each fact and episode, and the messages behind it.
        self.formed: dict[Record, set[str]] = {}

    def sit(self, result: Result, progress: Callable[[str], None]) -> None:
        if self.way in MODES:
            self._tell()
            self._form(result, progress)
            self._read_memory()
            self._mark_memory(result)
        # As after a restart, the model has nothing but what the prompt gives it.
        self.engine.drop_states()
        for number, question in enumerate(self.world.questions, 1):
            self._ask(question, result)
            progress(f"asked {number} of {len(self.world.questions)} questions")

    def _persona(self) -> UUID:
        if not self.world.persona:
            return EVERYDAY
        with space_scope(self.space):
            return Persona.objects.create(space=self.space, owner=self.member, **self.world.persona.model_dump()).id

    def _tell(self) -> None:
        sessions = defaultdict(list)
        for message in self.world.messages:
            sessions[message.session].append(message)
        for session in sessions.values():
            conversation = conversations.start(self.member, self.project, persona_id=self.persona_id)
            talk = [messages.Said(each.role, each.text, each.name or "", each.time) for each in session]
            added = messages.add_finished(self.member, conversation, talk)
            self.message_ids |= {message.pk: each.id for each, message in zip(session, added, strict=True)}

    def _form(self, result: Result, progress: Callable[[str], None]) -> None:
        model, started = Model(self.engine, tenant=str(self.space.id), tally=result.forming), time.monotonic()
        for done, total in forming.rebuild.form_now(self.space, model, self.way):
            progress(f"formed {done} of {total} conversations")
        result.forming["seconds"] += round(time.monotonic() - started)

    def _read_memory(self) -> None:
        with space_scope(self.space):
            for record in Record.objects.filter(kind__in=[Record.Kind.FACT, Record.Kind.EPISODE]):
                edges = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id=record.id)
                parents = edges.values_list("parent_id", flat=True)
                self.formed[record] = {self.message_ids[each] for each in parents if each in self.message_ids}

    def _in_use(self) -> dict[Record, set[str]]:
        return {record: behind for record, behind in self.formed.items() if record.status == Record.Status.ACTIVE}

    def _mark_memory(self, result: Result) -> None:
        result.checks += changes.Marker(self.world, self.formed).stored()
        needed = {each for question in self.world.questions for each in (*question.evidence, *question.stale)}
        needed |= {message.id for message in self.world.messages if message.states}
        facts = {record: behind for record, behind in self._in_use().items() if record.kind == Record.Kind.FACT}
        result.facts += [fact.text for fact in facts]
        result.junk += [fact.text for fact, behind in facts.items() if not behind & needed]

    def _prompt(self, question: Question, *, reads_memory: bool) -> prompt.Prompt:
        # Neither is saved, so that no question or answer helps the next.
        conversation = Conversation(space=self.space, persona_id=self.persona_id, reads_memory=reads_memory)
        asked = Source(text=question.text, author=self.member)
        stable = prompt.stable_part(self.member, conversation, self.engine, before=0, now=question.time)
        return prompt.assemble(self.member, stable, asked, self.engine, question.time)

    def _added_by_memory(self, question: Question, turns: list[Turn]) -> list[str]:
        """The question itself, or today's date, may hold an old value too."""
        bare = {line for turn in self._prompt(question, reads_memory=False).turns for line in turn.text.splitlines()}
        return [line for turn in turns for line in turn.text.splitlines() if line not in bare]

    def _ask(self, question: Question, result: Result) -> None:
        started = time.monotonic()
        assembled = self._prompt(question, reads_memory=self.way in MODES)
        turns = list(assembled.turns)
        if self.way == "history":
            turns[1:1] = self._history(
                self.engine.context_tokens * 7 // 8 - LONGEST_ANSWER - window.cost(turns[:1], self.engine)
            )
        request = Request(turns, LONGEST_ANSWER, temperature=0, tenant=assembled.stable.tenant)
        reply = "".join(assembled.reply(self.engine, request)).strip()
        seconds = time.monotonic() - started
        right = marking.is_right(question, reply)
        blame = self._blame(question, turns) if right is False and self.way in MODES else ""
        refused, tokens = marking.refuses(reply), request.usage.prompt_tokens
        result.marks.append(
            marking.Mark(self.world.id, question.kind, question.text, reply, right, refused, blame, tokens, seconds)
        )
        if self.way in MODES and question.stale:
            result.checks += changes.Marker(self.world, self.formed).shown(
                question, self._added_by_memory(question, turns)
            )

    def _history(self, room: int) -> list[Turn]:
        """The newest messages that fit, as turns that alternate and carry their dates."""
        kept = []
        for message in reversed(self.world.messages):
            text = f"{message.name}: {message.text}" if message.name else message.text
            turn = Turn(message.role, f"[{message.time:%Y-%m-%d}] {text}" if message.role == "user" else text)
            if (room := room - window.cost([turn], self.engine)) < 0:
                break
            kept.append(turn)
        turns = [
            Turn(role, "\n".join(turn.text for turn in run)) for role, run in groupby(kept[::-1], lambda t: t.role)
        ]
        turns = turns[1:] if turns and turns[0].role == "assistant" else turns
        return [*turns, Turn("assistant", "OK.")] if len(turns) % 2 else turns

    def _blame(self, question: Question, turns: list[Turn]) -> marking.Blame:
        evidence = set(question.evidence)
        words = [message.text for message in self.world.messages if message.id in question.evidence]
        seen = "\n".join(turn.text for turn in turns)
        shown = marking.states(question, seen) or (bool(words) and all(share_found(each, seen) > 0.9 for each in words))
        formed = any(
            behind & evidence and marking.states(question, each.text) for each, behind in self._in_use().items()
        )
        return marking.blame(question, shown=shown, formed=formed)
