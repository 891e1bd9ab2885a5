"""Splits a window into episodes, by topic, intent and pauses."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field

from memories.forming.asking import Model
from memories.forming.transcript import LONGEST_WINDOW, lines, worth_forming
from memories.language.statements import Message

# A message's opening tells its topic.
GLIMPSE = 240
# Fewer of the members' messages than this are one episode, without asking.
FEWEST_TO_SPLIT = 3


class Groups(BaseModel):
    episodes: list[Annotated[list[int], Field(max_length=LONGEST_WINDOW)]] = Field(max_length=LONGEST_WINDOW)


def partition(model: Model, messages: Sequence[Message]) -> list[list[Message]]:
    """Each message is in exactly one group, whatever the model answers."""
    telling = sum(worth_forming([message]) for message in messages)
    if telling < FEWEST_TO_SPLIT:
        return [list(messages)]
    answer = model.ask("partition", Groups, 400, most=(telling + 1) // 2, lines=lines(messages, longest=GLIMPSE))
    first_named = {number: group for group, numbers in reversed(list(enumerate(answer.episodes))) for number in numbers}
    groups: dict[int, list[Message]] = defaultdict(list)
    group = 0
    for number, message in enumerate(messages, 1):
        # A reply, and a message that the model left out, stay with the one before.
        if message.by_member:
            group = first_named.get(number, group)
        groups[group].append(message)
    return list(groups.values())
