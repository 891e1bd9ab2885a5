"""Tells an episode as a narrative that stands alone, with a cue that names its topic."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel, Field

from memories.forming.asking import Model
from memories.forming.guards.prose import faithful, faithful_cue, narrates
from memories.forming.transcript import language, lines, longest_for, testimony
from memories.forming.values import Episode
from memories.language.dates import with_dates
from memories.language.script import sentences
from memories.language.statements import Message
from memories.language.words import share_found


class Story(BaseModel):
    narrative: str = Field(max_length=700)
    cue: str = Field(max_length=80)


def narrate(model: Model, messages: Sequence[Message]) -> Episode | None:
    """None if nothing that the model wrote is borne out by the members' words."""
    dated = [
        replace(m, text=with_dates(m.own_words, m.said_at, only_certain=True), borrowed=()) if m.by_member else m
        for m in messages
    ]
    shown = lines(dated, longest=longest_for(model.engine))
    story = model.ask("narrate", Story, 900, lines=shown, language=language(messages))
    evidence = testimony(messages)
    replies = "\n".join(message.text for message in messages if not message.by_member)

    def fits(sentence: str) -> bool:
        is_the_assistants = share_found(sentence, replies) >= 0.9 and share_found(sentence, evidence) < 0.75
        return narrates(sentence) and not is_the_assistants

    narrative = faithful(story.narrative, evidence, model.tally, fits)
    # The messages' own words are in the index already.
    if all(narrative[start:end].rstrip(".。!！").lower() in evidence.lower() for start, end in sentences(narrative)):
        model.tally["episodes.dropped"] += 1
        return None
    times = [message.said_at for message in messages]
    return Episode(
        faithful_cue(story.cue, evidence), with_dates(narrative, min(times), only_certain=True), min(times), max(times)
    )
