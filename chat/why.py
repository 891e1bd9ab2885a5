"""Tries a question as the first of a new conversation, and tells each step. Nothing is stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import epochs, spaces
from accounts.errors import Refused
from accounts.models import Member, Project
from accounts.scope import member_scope
from accounts.text import checked
from chat import prompt
from chat.models import Conversation
from inference.engines import ChatEngine, Request
from memories import ledger, recall
from memories.index import Progress, models
from memories.models import Record, Source
from memories.recall import Explanation, explain, reindex_progress
from personas import roster

LONGEST_QUESTION = 4000
LONGEST_ANSWER = 300
MOST_CANDIDATES = 15


@dataclass(frozen=True)
class Trial:
    member: Member
    project: Project
    persona_id: UUID
    text: str


@dataclass(frozen=True)
class Candidate:
    id: UUID
    kind: str
    text: str
    chance: float
    meaning: float
    words: float
    shown: bool


@dataclass(frozen=True)
class Steps:
    stored: int
    mentions: Sequence[recall.mentions.Mention]
    # None once every record can be found by meaning.
    indexing: Progress | None
    explanation: Explanation
    prompt: prompt.Prompt

    @property
    def candidates(self) -> list[Candidate]:
        shown = {each for item in self.prompt.recalled.items for each in (item.record_id, *item.also_shows)}
        hits = self.explanation.ranking.hits[:MOST_CANDIDATES] if self.explanation.ranking else []
        return [
            Candidate(h.entry.id, h.entry.kind, h.entry.text, h.chance, h.meaning, h.words, h.entry.id in shown)
            for h in hits
        ]


def steps(trial: Trial) -> Steps:
    member, engine, now = trial.member, models().chat(), timezone.now()
    stable, asked = _setting(trial, engine)
    with stable.reach.scope():
        stored, indexing = ledger.listing.worth_showing(Record.objects.all()).count(), reindex_progress()
    with member_scope(member):
        found = recall.mentions.of(trial.text, stable.reach.reads)
    explanation = explain(prompt.question(member, stable, asked, engine, now))
    return Steps(stored, found, indexing, explanation, prompt.assemble(member, stable, asked, engine, now))


def answer(trial: Trial, *, with_memory: bool) -> str:
    engine = models().chat()
    stable, asked = _setting(trial, engine, reads_memory=with_memory)
    assembled = prompt.assemble(trial.member, stable, asked, engine, timezone.now())
    most = min(LONGEST_ANSWER, assembled.max_tokens)
    request = Request(assembled.turns, most, member=str(trial.member.id), tenant=stable.tenant)
    text = "".join(assembled.reply(engine, request)).strip()
    with stable.reach.scope():
        if epochs.read(stable.epochs) != stable.epochs:
            raise Refused(_("Memory changed while this answer was written. Ask again."))
    return f"{text}…" if request.usage.cut_off else text


def _setting(trial: Trial, engine: ChatEngine, *, reads_memory: bool = True) -> tuple[prompt.Stable, Source]:
    member, persona = trial.member, roster.get(trial.member, trial.persona_id)
    space = spaces.own_space(member, trial.project, persona.id if persona.own_memory else None)
    conversation = Conversation(space=space, starter=member, persona_id=persona.id, reads_memory=reads_memory)
    asked = Source(space=space, author=member, text=checked(trial.text, _("The question"), LONGEST_QUESTION))
    return prompt.stable_part(member, conversation, engine, 0), asked
