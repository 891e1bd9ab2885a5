"""From a window of messages to episodes and facts. It reads memory, and leaves the writing to its caller."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from memories.forming.asking import Model
from memories.forming.guards.facts import guarded
from memories.forming.guards.updates import confirmed
from memories.forming.stages.consolidate import consolidate
from memories.forming.stages.distil import distil
from memories.forming.stages.integrate import integrate
from memories.forming.stages.narrate import narrate
from memories.forming.stages.partition import partition
from memories.forming.stages.predict import predict
from memories.forming.transcript import worth_forming
from memories.forming.values import Claim, Episode, Fact, Formed, Message


class Memory(Protocol):
    def episodes_near(self, episode: Episode) -> Sequence[Episode]: ...
    def facts_related_to(self, text: str) -> Sequence[Fact]: ...
    def facts_near(self, claim: Claim) -> Sequence[Fact]: ...
    def attributes(self, known: Sequence[Fact]) -> Sequence[str]: ...


def form(model: Model, memory: Memory, window: Sequence[Message], mode: str) -> Iterator[Formed]:
    """An episode at a time, so that each can be committed before the next is begun. The `direct` mode only distils."""
    for messages in partition(model, window) if mode == "full" else [list(window)]:
        yield _form_episode(model, memory, messages, mode) if worth_forming(messages) else Formed(messages)


def _form_episode(model: Model, memory: Memory, messages: list[Message], mode: str) -> Formed:
    told = narrate(model, messages) if mode == "full" else None
    episode = integrate(model, told, memory.episodes_near(told)) if told else None
    known = memory.facts_related_to(" ".join(message.own_words for message in messages if message.by_member))
    prediction = predict(model, told, known, unseen=messages)
    proposals = distil(model, messages, prediction, known, memory.attributes(known))
    claims = guarded(proposals.facts, messages, model.tally)
    updates = confirmed(proposals.updates, known, messages, model.tally)
    return Formed(messages, episode, consolidate(model, claims, memory.facts_near), updates)
