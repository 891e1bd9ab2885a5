"""Assembles a reply's prompt.

The stable parts come first: persona, settings, profile, summary, date, recent turns. This turn's evidence rides
in the newest turn, and is not kept in the history. So the stable part is the same bytes from turn to turn, and the
model's state after it can be saved.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import epochs, spaces
from accounts.epochs import Epochs
from accounts.models import Member
from accounts.spaces import Reach
from chat import conversations, instructions, window
from chat.models import Conversation
from chat.prompts import render
from inference.engines import ChatEngine, PromptTooLong, Turn
from memories import requests
from memories.engines import models
from memories.forming import summaries
from memories.models import Source
from memories.recall import Question, Recall, evidence_prefix, profile, profile_text, recall
from personas.models import Persona
from personas.prompt import introduction, knowledge

LONGEST_REPLY = 2048
LEAST_ROOM = 128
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
    # The records in the system turn.
    primed: Sequence[UUID]
    is_group: bool
    reads_memory: bool
    # Facts newer than this are not in the profile. None if the persona goes without one.
    profile_time: datetime | None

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


def stable_part(member: Member, conversation: Conversation, engine: ChatEngine, before: int) -> Stable:
    """For the message at position `before`. The conversation need not be saved."""
    reach = spaces.reach(member, conversation.space)
    is_group = conversation.kind == Conversation.Kind.GROUP
    persona = conversations.persona_of(member, conversation)
    settings = None if is_group else instructions.of(member)
    profile_time = conversation.created_at if conversation.reads_memory and persona.with_profile else None
    with reach.scope():
        read = epochs.read(reach.reads)
        facts = profile(member, profile_time) if profile_time else []
        history = window.recent(conversation.id, before, engine)
        shown_from = history[0].position if history else before
        summary = summaries.of(conversation.id, shown_from)
        excerpts = summaries.in_passing(window.off_record(conversation.id, shown_from), engine.count_tokens)
    system = render(
        "system",
        persona=introduction(persona),
        today=f"{timezone.localtime(timezone=member.zone):%A %Y-%m-%d}",
        is_group=is_group,
        instructions=settings,
        profile=profile_text(facts, member.zone),
        summary="\n".join([summary.text if summary else "", excerpts]).strip(),
    )
    primed = [each for fact in facts for each in (fact.record_id, *fact.also_shows)] + ([summary.id] if summary else [])
    return Stable(reach, read, persona, system, history, primed, is_group, conversation.reads_memory, profile_time)


def assemble(member: Member, stable: Stable, asked: Source, engine: ChatEngine, now: datetime) -> Prompt:
    recalled = recall(question(member, stable, asked, engine, now)) if stable.reads_memory else NOTHING
    note = render(
        "note",
        not_saved=asked.off_record and requests.to_remember(asked.text),
        not_forgotten=requests.to_forget(asked.text),
        knowledge=knowledge(stable.persona, "\n".join(each.text for each in [*stable.history[-2:], asked])),
        evidence=evidence_prefix(recalled, member.zone),
    )
    max_tokens = min(LONGEST_REPLY, engine.context_tokens // 4)
    words = window.turn(asked, stable.is_group, whole=True).text
    room = engine.context_tokens - max_tokens - window.cost([Turn("user", note)], engine)
    needed = engine.count_tokens(words)
    # A long message pushes the history out before it is shortened itself. The persona is never cut.
    while stable.history and window.cost(stable.turns, engine) + needed > room:
        stable = replace(stable, history=window.from_first_question(stable.history[1:]))
    room -= window.cost(stable.turns, engine)
    if room < min(needed, LEAST_ROOM):
        raise PromptTooLong(_("The persona and your instructions leave no room in this model's window. Shorten them."))
    newest = Turn("user", f"{note}\n\n" * bool(note) + window.shortened(words, room, engine))
    return Prompt(stable, [*stable.turns, newest], recalled, max_tokens, read_in_part=needed > room)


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
        earlier_turns=[source.text for source in stable.history[-4:]],
        in_prompt=frozenset([asked.id, *whole]),
        profile_time=stable.profile_time,
        with_earlier_values=persona.with_earlier_values,
    )
