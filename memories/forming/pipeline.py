"""From a window of messages to episodes and facts. It reads memory, and leaves the writing to its caller."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from memories.forming.asking import Model
from memories.forming.guards.facts import confirmed, guarded
from memories.forming.scene import Cast, Scene
from memories.forming.stages.consolidate import Near, consolidate, hunches
from memories.forming.stages.distil import distil
from memories.forming.stages.integrate import integrate
from memories.forming.stages.narrate import narrate
from memories.forming.stages.partition import partition
from memories.forming.stages.predict import predict
from memories.forming.transcript import batches, worth_forming
from memories.forming.values import Episode, Fact, Formed
from memories.language import rules
from memories.language.statements import Claim, Message, Quote, Statement


class Memory(Protocol):
    @property
    def cast(self) -> Cast: ...
    def episodes_near(self, episode: Episode) -> Sequence[Episode]: ...
    def said_before(self, message: Message) -> Sequence[Message]: ...
    def facts_related_to(self, parts: Sequence[Quote]) -> Sequence[Fact]: ...
    def facts_near(self, statement: Statement, message: Message, others: Sequence[Statement]) -> Sequence[Near]: ...
    def knows(self, name: str) -> bool: ...


def form(model: Model, memory: Memory, window: Sequence[Message], mode: str) -> Iterator[Formed]:
    """An episode at a time, so that each can be committed before the next is begun. Only `full` tells episodes."""
    for messages in partition(model, window) if mode == "full" else [list(window)]:
        told = narrate(model, messages) if mode == "full" and worth_forming(messages) else None
        formed = Formed(messages, integrate(model, told, memory.episodes_near(told)) if told else None)
        readers = ("model", "starter") if model.engine.is_starter else ("model",)
        unread = [message for message in messages if message.read_by not in readers]
        claims: list[Claim] = []
        for parts in batches(unread, model.engine) if mode != "rules" else ():
            known = memory.facts_related_to(parts)
            prediction = predict(model, told, known, messages)
            scene = Scene(parts, memory.said_before(parts[0].message), known, memory.cast, prediction)
            proposals = distil(model, scene)
            claims += guarded(proposals.facts, scene, memory.knows, model)
            formed.updates += confirmed(proposals.updates, scene, model)
        # What the rules found may replace a fact in quite other words, which they cannot see.
        plain = [claim for message in unread for claim in rules.read(message)]
        claims += [each for each in plain if not any(each.quote.meets(claim.quote) for claim in claims)]
        formed.claims = consolidate(model, claims, memory.facts_near, memory.cast)
        if not model.is_trusted:
            formed.claims += hunches(unread, plain if model.engine.is_starter else claims, memory.facts_near)
        yield formed
