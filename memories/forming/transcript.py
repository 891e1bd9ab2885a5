"""Messages as the model sees them, and how many of them fit one call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from inference.engines import ChatEngine
from memories.forming.proposals import MOST_FACTS
from memories.language.dates import find_periods, with_dates
from memories.language.script import is_chinese
from memories.language.statements import Message, Quote
from memories.language.words import is_small_talk

WINDOW = 20
# A few messages left over would cost as many calls as a whole window, so the last window takes them in.
LONGEST_WINDOW = 30
LONGEST_MESSAGE = 3000
# A reply is only context for what the member says next, so its two ends are enough.
LONGEST_REPLY = 400
# But "the third one" may be in its middle.
LONGEST_REPLY_FOR_FACTS = 1000
TOKENS_A_FACT, BYTES_A_FACT = 100, 25
# The instructions, the known facts and the messages.
PROMPT_TOKENS = 2400


@dataclass(frozen=True)
class Line:
    speaker: str
    text: str
    time: str = ""


def lines(messages: Sequence[Message], *, longest: int = LONGEST_MESSAGE) -> list[Line]:
    """For telling what happened: the members' own words. A line has a time if it is the first, or after a pause."""
    shown = []
    for number, message in enumerate(messages, 1):
        paused = number == 1 or abs((message.said_at - messages[number - 2].said_at).total_seconds()) > 600
        text = clipped(message.own_words, longest if message.by_member else min(longest, LONGEST_REPLY))
        shown.append(Line(message.speaker, text, f"{message.said_at:%a %Y-%m-%d %H:%M}" if paused else ""))
    return shown


def line_of(part: Quote) -> Line:
    """For reading facts: all that was typed. A later part has its message's opening, which tells what it is."""
    message = part.message
    text = f"{message.text[:80]} […] {part.text}" if part.start > 80 else message.text[: part.end]
    return Line(message.speaker, text if message.by_member else clipped(text, LONGEST_REPLY_FOR_FACTS))


def most_facts(engine: ChatEngine) -> int:
    return min(MOST_FACTS, max(8, (engine.context_tokens - PROMPT_TOKENS) // TOKENS_A_FACT))


def batches(messages: Sequence[Message], engine: ChatEngine) -> list[list[Quote]]:
    """Every word that members typed, in runs so short that one answer has room for all their facts."""
    room, used = most_facts(engine) * BYTES_A_FACT, 0
    runs: list[list[Quote]] = [[]]
    for part in (part for message in messages for part in _parts(message, room)):
        size = len(part.text.encode()) if part.message.by_member else min(len(part.text), LONGEST_REPLY_FOR_FACTS) // 4
        if part.message.by_member and used and used + size > room:
            runs, used = [*runs, []], 0
        runs[-1].append(part)
        used += size
    return [run for run in runs if any(part.message.by_member and not is_small_talk(part.text) for part in run)]


def _parts(message: Message, room: int) -> Iterator[Quote]:
    """Cut between sentences, where there are any."""
    start, text = 0, message.text
    while message.by_member:
        fits = text[start : start + room].encode()[:room].decode(errors="ignore")
        if start + len(fits) == len(text):
            break
        stop = max(fits.rfind(mark, len(fits) // 2) for mark in (". ", "\n", "。", "! ", "? "))
        end = start + (stop + 1 or fits.rfind(" ", len(fits) // 2) + 1 or len(fits))
        yield Quote(message, start, end)
        start = end
    yield Quote(message, start, len(text))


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


def as_evidence(message: Message) -> str:
    """Its words, with who said them, and the days that they name in every way that a model may spell those."""
    days = [
        period.start for ahead in (True, False) for period in find_periods(message.text, message.said_at, ahead=ahead)
    ]
    spelt = " ".join(f"{day:%A %Y-%m-%d}" for day in days)
    return f"{message.speaker}, {message.said_at:%B %Y}: {message.text}\n{spelt}"


def language(messages: Sequence[Message]) -> str:
    """Naming Chinese outright keeps a model that is told everything else in English from answering in it."""
    said = " ".join(message.text for message in messages if message.by_member)
    return "Chinese" if is_chinese(said) else "the language of the messages"
