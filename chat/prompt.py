"""Assembles a reply's prompt.

The stable parts come first: persona, settings, profile, summary, date, recent turns. This turn's evidence rides
in the newest turn, and is not kept in the history. So the stable part is the same bytes from turn to turn, and the
model's state after it can be saved.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from itertools import chain
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import epochs, spaces
from accounts.epochs import Epochs
from accounts.models import Member
from accounts.spaces import Reach
from chat import attached, attachments, conversations, instructions, lists, lookback, openings, reminders, window
from chat.models import Conversation
from chat.openings import Opening
from chat.prompts import render, without_rules
from inference.engines import ChatEngine, PromptTooLong, Request, Turn
from memories import forming, language
from memories.index import models
from memories.models import Attachment, Source
from memories.recall import Item, Question, Recall, evidence_prefix, profile, profile_text, recall
from personas.models import Persona
from personas.prompt import introduction, knowledge

LONGEST_REPLY = 2048
LEAST_ROOM = 128
# Evidence gives way to a long history, down to this many tokens.
LEAST_EVIDENCE = 350
NOTHING = Recall("none", ())


@dataclass(frozen=True)
class Stable:
    """All that does not depend on the newest message."""

    reach: Reach
    # Read before any content, and confirmed when the reply is stored.
    epochs: Epochs
    persona: Persona
    system: str
    history: Sequence[Source]
    # What members have said here that recall cannot find.
    off_record: Sequence[Source]
    # The records in the system turn.
    primed: Sequence[UUID]
    is_group: bool
    reads_memory: bool
    # Facts newer than this are not in the profile. None if the persona goes without one.
    profile_time: datetime | None
    # Those of the newest message too.
    files: Sequence[Attachment]
    profile: Sequence[Item]

    @property
    def turns(self) -> list[Turn]:
        return [Turn("system", self.system), *(window.turn(source, self.is_group) for source in self.history)]

    @property
    def tenant(self) -> str:
        return " ".join(f"{space_id.hex}:{epoch}" for space_id, epoch in sorted(self.epochs.items()))


@dataclass(frozen=True)
class Prompt:
    stable: Stable
    turns: Sequence[Turn]
    recalled: Recall
    max_tokens: int
    read_in_part: bool
    # Those that the newest turn holds.
    photos: Sequence[Attachment] = ()
    opening: Opening = field(default_factory=Opening)

    def reply(self, engine: ChatEngine, request: Request) -> Iterable[str]:
        if self.opening.is_all:
            return [self.opening.text]
        if not self.opening.text:
            return engine.stream(request)
        if self.opening.is_apart:
            return chain([f"{self.opening.text}\n\n"], engine.stream(request))
        most = min(request.max_tokens, openings.MOST_TOKENS_AFTER)
        return self.opening.ended(engine.stream(replace(request, opening=self.opening.text, max_tokens=most)))

    @property
    def told(self) -> list[str]:
        """All in it that a reply may rest on."""
        return [without_rules(turn.text) if turn.role == "system" else turn.text for turn in self.turns]


def stable_part(
    member: Member,
    conversation: Conversation,
    engine: ChatEngine,
    before: int,
    *,
    with_history: bool = True,
    now: datetime | None = None,
) -> Stable:
    """For the message at position `before`. The conversation need not be saved."""
    reach = spaces.reach(member, conversation.space)
    is_group = conversation.kind == Conversation.Kind.GROUP
    persona = conversations.persona_of(member, conversation)
    settings = None if is_group else instructions.of(member)
    profile_time = conversation.created_at if conversation.reads_memory and persona.with_profile else None
    with reach.scope():
        read = epochs.read(reach.reads)
        facts = profile(member, profile_time) if profile_time else []
        project = conversation.space.project.name
        system = partial(
            render,
            "system",
            persona=introduction(persona),
            greeting=_ending(conversations.greeting_of(conversation, persona), engine) if with_history else "",
            today=f"{timezone.localtime(now, member.zone):%A %Y-%m-%d}",
            is_group=is_group,
            member=" ".join(member.name.split()),
            place=f", in the project {json.dumps(project, ensure_ascii=False)}" if project else "",
            instructions=settings,
            profile=profile_text(facts, member.zone),
        )
        room = _room(system(summary=""), engine) - LEAST_EVIDENCE
        files = attachments.up_to(conversation.id, before)
        filled = partial(attached.into, files=files, engine=engine)
        history = window.recent(conversation.id, before, room, engine, filled) if with_history else []
        shown_from = history[0].position if history else before
        summary = forming.summaries.of(conversation.id, shown_from)
        off_record = window.off_record(conversation.id, before)
        past = [source for source in off_record if source.position < shown_from]
        excerpts = forming.summaries.in_passing(past, engine.count_tokens)
    text = system(summary="\n".join([summary.text if summary else "", excerpts]).strip())
    primed = [each for fact in facts for each in (fact.record_id, *fact.also_shows)] + ([summary.id] if summary else [])
    return Stable(
        reach,
        read,
        persona,
        text,
        history,
        off_record,
        primed,
        is_group,
        conversation.reads_memory,
        profile_time,
        files,
        facts,
    )


def assemble(member: Member, stable: Stable, asked: Source, engine: ChatEngine, now: datetime) -> Prompt:
    """A long message pushes the history out before it is shortened itself. The persona is never cut."""
    words = window.turn(attached.into(asked, stable.files, engine), stable.is_group).text
    needed, room = engine.count_tokens(words), _room(stable.system, engine) - window.TOKENS_AROUND_TURN
    # Before recall, which leaves out what the history shows.
    stable = replace(stable, history=window.within(stable.history, room - needed - LEAST_EVIDENCE, engine))
    spare = room - needed - window.cost(stable.turns[1:], engine)
    recalled, note_with = _briefing(member, stable, asked, engine, now, max(spare, LEAST_EVIDENCE))
    note = note_with(recalled)
    room -= engine.count_tokens(note)
    stable = replace(stable, history=window.within(stable.history, room - needed, engine))
    room -= window.cost(stable.turns[1:], engine)
    if room < min(needed, LEAST_ROOM):
        raise PromptTooLong(_("The persona and your instructions leave no room in this model's window. Shorten them."))
    photos = attached.photos(stable.files, {each.id for each in [*stable.history, asked]})
    has_notes = "\n" in note_with(NOTHING).strip()
    opening = openings.of(engine, asked.text, recalled, stable, member, now, has_notes=has_notes)
    if opening.text and not opening.is_apart:
        # The opening is all that such a model can use of memory. More only misleads it, and is most of the wait.
        recalled = replace(recalled, items=opening.among(recalled.items))
        note = note_with(replace(NOTHING, personal=not opening.quotes))
    newest = Turn("user", note + window.shortened(words, room, engine), images=attached.as_urls(photos, stable.reach))
    return Prompt(stable, [*stable.turns, newest], recalled, longest_reply(engine), needed > room, photos, opening)


def briefing_within(
    member: Member, stable: Stable, asked: Source, engine: ChatEngine, now: datetime, spare: int
) -> tuple[Recall, str]:
    """For a prompt that leaves out nothing that was said. Evidence and the reply share the spare tokens."""
    recalled, note_with = _briefing(member, stable, asked, engine, now, spare // 2)
    if "\n" not in (note := note_with(recalled)).strip():
        # Only the clock, which is no reason to change a program's message.
        return recalled, ""
    return (NOTHING, "") if engine.count_tokens(note) > spare - LEAST_ROOM else (recalled, note)


def longest_reply(engine: ChatEngine) -> int:
    return min(LONGEST_REPLY, engine.context_tokens // 4)


def _ending(greeting: str, engine: ChatEngine) -> str:
    """As much as takes about an eighth of the window. A greeting asks its question last."""
    return greeting.encode()[-3 * engine.context_tokens // 8 :].decode(errors="ignore")


def _room(system: str, engine: ChatEngine) -> int:
    """For the history and the newest turn."""
    return engine.context_tokens - longest_reply(engine) - window.cost([Turn("system", system)], engine)


def _briefing(
    member: Member, stable: Stable, asked: Source, engine: ChatEngine, now: datetime, most_tokens: int
) -> tuple[Recall, Callable[[Recall], str]]:
    """What memory has on the message, and how to make the note that goes before it."""
    asking = question(member, stable, asked, engine, now)
    budget = min(asking.budget, most_tokens)
    unseen = [source for source in stable.off_record if source.id not in asking.in_prompt]
    is_whole = window.is_shown_whole(attached.into(asked, stable.files, engine))
    unseen += attached.unseen(stable.files, asking.in_prompt - (set() if is_whole else {asked.id}))
    passages = lookback.passages(asked.text, unseen, budget, engine.count_tokens) if unseen else ""
    budget -= engine.count_tokens(passages) if passages else 0
    room = max(budget, min(most_tokens, engine.context_tokens // 2) - engine.count_tokens(passages))
    recalled = recall(replace(asking, budget=budget, room=room)) if stable.reads_memory else NOTHING
    note = partial(
        render,
        "note",
        clock=f"{now.astimezone(member.zone):%a %H:%M}",
        not_saved=asked.off_record and language.commands.to_remember(asked.text),
        not_forgotten=language.commands.to_forget(asked.text),
        reminders=reminders.for_the_model(member, stable.reach, asked),
        lists=lists.for_the_model(stable.reach, asked) if stable.reads_memory else "",
        knowledge=knowledge(stable.persona, "\n".join(each.text for each in [*stable.history[-2:], asked])),
        passages=passages,
    )
    return recalled, lambda given: note(evidence=evidence_prefix(given, member.zone, now)) + "\n\n"


def question(member: Member, stable: Stable, asked: Source, engine: ChatEngine, now: datetime) -> Question:
    persona = stable.persona
    whole = [source.id for source in stable.history if window.is_shown_whole(source)]
    return Question(
        asked.text,
        member,
        stable.reach,
        now,
        limit=persona.most_records,
        budget=min(persona.budget, models().plan().evidence_tokens, engine.context_tokens // 4),
        earlier_turns=_exchanges(stable.history)[-4:],
        in_prompt=frozenset([asked.id, *whole]),
        profile_time=stable.profile_time,
        with_earlier_values=persona.with_earlier_values,
    )


def _exchanges(history: Sequence[Source]) -> list[str]:
    """Each member's message, then the reply to it. In a group there is often none."""
    turns: list[str] = []
    for source in history:
        if source.role == Source.Role.USER:
            turns += [source.text, ""]
        else:
            turns[-2:] = [turns[-2] if turns else "", source.text]
    return turns
