"""Makes the written worlds harder: fills each with talk from the others, or takes its facts away."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from memories.language.script import has_chinese
from training.worlds import Message, World


def crowded(worlds: Sequence[World]) -> list[World]:
    chance = random.Random(0)
    return [
        replace(
            world, messages=world.messages + [m for other in _kin(world, worlds) for m in _lent(other, world, chance)]
        )
        for world in worlds
    ]


def _kin(world: World, worlds: Sequence[World]) -> list[World]:
    """Those of the same sort and language, by the first two words of their names."""
    return [other for other in worlds if other is not world and other.name.split("-")[:2] == world.name.split("-")[:2]]


def _lent(other: World, world: World, chance: random.Random) -> Iterator[Message]:
    """Friends lend everything, under the borrower's names. A member lends only small talk: two jobs would conflict."""
    theirs, ours = (dict.fromkeys(message.speaker for message in each.messages) for each in (other, world))
    names = dict(zip(theirs, ours, strict=True))
    shift = world.messages[0].time - other.messages[0].time + timedelta(days=chance.randrange(-60, 60))
    for message in other.messages:
        if message.speaker or (message.role == "user" and not message.labels):
            text = re.sub(r"\w+", lambda word: names.get(word[0], word[0]), message.text)
            yield Message(text, message.role, names[message.speaker], message.conversation, message.time + shift)


def asked_before(world: World) -> World:
    """Members ask the same thing twice, and then memory holds their question, and an answer that knew nothing."""
    if not world.name.startswith(("member", "life", "year", "hurried", "rushed", "home", "lived")):
        return world
    messages = list(world.messages)
    for number, example in enumerate(world.examples[::5]):
        conversation, time = f"{world.name} asked {number}", example.time - timedelta(days=1)
        reply = "抱歉，我不太清楚。" if has_chinese(example.text) else "Sorry, I'm not sure about that."
        messages.append(Message(example.text, "user", "", conversation, time))
        messages.append(Message(reply, "assistant", "", conversation, time + timedelta(minutes=1)))
    return replace(world, messages=messages)


def also_unformed(worlds: Sequence[World]) -> list[World]:
    """A slow machine forms few facts, and recall must then find the same answers in the messages alone."""
    return [*worlds, *(unformed(world) for world in worlds if world.name.startswith("lived"))]


def unformed(world: World) -> World:
    return replace(world, messages=[message for message in world.messages if not message.fact_label])
