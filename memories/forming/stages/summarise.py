"""Working memory: a long conversation's goal, decisions and open items, in a fixed number of tokens."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, Field

from memories.forming.asking import Model
from memories.forming.guards.prose import faithful
from memories.forming.transcript import clipped, language, lines, longest_for, testimony
from memories.language.script import sentences
from memories.language.specifics import specifics
from memories.language.statements import Message
from memories.language.words import is_small_talk

SUMMARY_TOKENS = 250
Item = Annotated[str, Field(max_length=160)]

_SETTLES = re.compile(
    r"\b(?:let['’]?s|decided?|go with|agreed?|must|need to|todo|will)\b|决定|就用|定了|必须|还要|还没", re.I
)


class Notes(BaseModel):
    goal: Item
    decisions: list[Item] = Field(max_length=6)
    open: list[Item] = Field(max_length=4)


def summarise(model: Model, summary: str, messages: Sequence[Message], *, by_model: bool = True) -> str:
    """The summary, brought up to date. It reaches prompts unreviewed, so the starter model has no part in it."""
    # A draft or a role-play is the very thing that this conversation must keep track of.
    messages = [replace(message, borrowed=()) for message in messages]
    written = _written(model, summary, messages) if by_model and not model.engine.is_starter else []
    count_tokens = model.engine.count_tokens
    return _bounded(written, count_tokens) if written else excerpts(summary, messages, count_tokens)


def _written(model: Model, summary: str, messages: Sequence[Message]) -> list[str]:
    shown = lines(messages, longest=longest_for(model.engine))
    notes = model.ask("summarise", Notes, 1200, notes=summary, lines=shown, language=language(messages))
    evidence = "\n".join([summary, testimony(messages), *(m.text for m in messages if not m.by_member)])
    items = [("Goal", notes.goal), *(("Decided", d) for d in notes.decisions), *(("Open", o) for o in notes.open)]
    return [f"{label}: {kept}" for label, item in items if (kept := faithful(item, evidence, model.tally))]


def excerpts(summary: str, messages: Sequence[Message], count_tokens: Callable[[str], int]) -> str:
    """The members' own sentences: the first, which sets the goal, and those that settle or specify something."""
    kept = summary.splitlines()
    for message in messages:
        for start, end in sentences(message.text) if message.by_member else ():
            sentence = " ".join(clipped(message.text[start:end], 160).split())
            if not is_small_talk(sentence) and (not kept or _SETTLES.search(sentence) or specifics(sentence)):
                kept.append(f"{message.speaker} said: {sentence}")
    return _bounded(list(dict.fromkeys(kept)), count_tokens)


def _bounded(items: list[str], count_tokens: Callable[[str], int]) -> str:
    """The goal stays, and the oldest of the rest go first."""
    items = items[:1] + items[1:][-30:]
    while len(items) > 1 and count_tokens("\n".join(items)) > SUMMARY_TOKENS:
        del items[1]
    summary = "\n".join(items)
    while count_tokens(summary) > SUMMARY_TOKENS:
        summary = summary[:-10]
    return summary
