"""Messages as the model sees them, and how many of them fit one call."""

from collections.abc import Sequence
from dataclasses import dataclass

from inference.engines import ChatEngine
from memories.forming.values import Message
from memories.language.dates import with_dates
from memories.language.script import is_chinese
from memories.language.words import is_small_talk

WINDOW = 20
# A few messages left over would cost as many calls as a whole window, so the last window takes them in.
LONGEST_WINDOW = 30
LONGEST_MESSAGE = 3000
# A reply is only context for what the member says next, so its two ends are enough.
LONGEST_REPLY = 400


@dataclass(frozen=True)
class Line:
    number: int
    time: str
    speaker: str
    text: str


def lines(messages: Sequence[Message], *, longest: int = LONGEST_MESSAGE) -> list[Line]:
    """A line has a time only if it is the first, or follows a pause."""
    shown = []
    for number, message in enumerate(messages, 1):
        paused = number == 1 or abs((message.said_at - messages[number - 2].said_at).total_seconds()) > 600
        text = clipped(message.own_words, longest if message.by_member else min(longest, LONGEST_REPLY))
        shown.append(Line(number, f"{message.said_at:%a %Y-%m-%d %H:%M}" if paused else "", message.speaker, text))
    return shown


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length * 2 // 3]} […] {text[-length // 3 :]}"


def longest_for(engine: ChatEngine) -> int:
    """A character can be a token, and one message must leave room for the instructions and the answer."""
    return min(LONGEST_MESSAGE, engine.context_tokens // 4)


def window(messages: Sequence[Message], engine: ChatEngine) -> list[Message]:
    """As many of the first messages as one call can take."""
    room, taken = engine.context_tokens // 3, 0
    for line in lines(messages[: WINDOW if len(messages) > LONGEST_WINDOW else None], longest=longest_for(engine)):
        room -= engine.count_tokens(line.text) + 12
        if room < 0 and taken:
            break
        taken += 1
    return list(messages[:taken])


def worth_forming(messages: Sequence[Message]) -> bool:
    return any(message.by_member and not is_small_talk(message.own_words) for message in messages)


def testimony(messages: Sequence[Message]) -> str:
    """All that the members themselves said, with who said it and when. Nothing else is evidence."""
    return "\n".join(
        f"{message.speaker}, {message.said_at:%A %Y-%m-%d}: {with_dates(message.own_words, message.said_at)}"
        for message in messages
        if message.by_member
    )


def language(messages: Sequence[Message]) -> str:
    """Naming Chinese outright keeps a model that is told everything else in English from answering in it."""
    said = " ".join(message.text for message in messages if message.by_member)
    return "Chinese" if is_chinese(said) else "the language of the messages"
