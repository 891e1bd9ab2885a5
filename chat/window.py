"""The recent turns that a prompt holds. Older ones reach it through the summary and recall."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from itertools import dropwhile
from uuid import UUID

from django.db.models.functions import Length

from chat.models import Message
from inference.engines import ChatEngine, Turn
from memories import language
from memories.models import Source

MOST_MESSAGES = 20
# The window's start moves in steps, since each move makes the model read the whole history again.
STEP = 10
MOST_TOKENS = 3000
# A member's message of this size is something to ask about. It stays, with all that follows, while the model has room.
PASTE_TOKENS = 500
MOST_MESSAGES_SINCE_PASTE = 200
# No real text has more characters a token, so a longer one need not be counted.
LONGEST_TOKEN = 16
LEAST_EXCHANGE = 100
TOKENS_AROUND_TURN = 10
GAP = "\n[…]\n"


def recent(
    conversation_id: UUID, before: int, room: int, engine: ChatEngine, filled: Callable[[Source], Source]
) -> list[Source]:
    """In at most `room` tokens, each `filled` with its attachments."""
    sources = Source.objects.filter(
        conversation_id=conversation_id,
        position__range=(_first_step(before, MOST_MESSAGES_SINCE_PASTE), before - 1),
        state=Source.State.LIVE,
        message__state__in=[Message.State.DONE, Message.State.STOPPED],
    ).exclude(text="")
    if not sources.alias(length=Length("text")).filter(role=Source.Role.USER, length__gt=PASTE_TOKENS // 2).exists():
        sources = sources.filter(position__gte=_first_step(before, MOST_MESSAGES))
    return _fitted(list(map(filled, sources.select_related("author").order_by("position"))), before, room, engine)


def off_record(conversation_id: UUID, before: int) -> list[Source]:
    """What members said in a temporary conversation, or while paused. Neither the summary nor recall has it."""
    said = Source.objects.filter(
        conversation_id=conversation_id,
        position__lt=before,
        state=Source.State.LIVE,
        role=Source.Role.USER,
        off_record=True,
    )
    return [source for source in said.order_by("position") if not language.commands.to_forget(source.text)]


def within(history: Sequence[Source], room: int, engine: ChatEngine) -> Sequence[Source]:
    """What is left of a history that must make way for a long message."""
    costs, kept = {source.position: _cost_of(source, engine) for source in history}, history
    while kept and _total(costs, kept[0].position) > room:
        kept = _from_first_question(kept[1:])
    return kept or _last_exchange(history, room, engine)


def _fitted(sources: Sequence[Source], before: int, room: int, engine: ChatEngine) -> list[Source]:
    budget = _usual_budget(room, engine)
    reachable, costs = _reachable(sources, room, engine)
    pastes = [
        source.position
        for source in reachable
        if source.role == Source.Role.USER and costs[source.position] >= PASTE_TOKENS and is_shown_whole(source)
    ]
    widest = _start(costs, before, MOST_MESSAGES_SINCE_PASTE, room)
    held = [each for each in pastes if each >= widest] or [each for each in pastes[-1:] if _total(costs, each) <= room]
    start = min([_start(costs, before, MOST_MESSAGES, budget), *held])
    kept = _from_first_question([source for source in reachable if source.position >= start])
    return kept or _last_exchange(sources, room, engine)


def _usual_budget(room: int, engine: ChatEngine) -> int:
    return max(0, min(MOST_TOKENS, engine.context_tokens // 3, room))


def _reachable(sources: Sequence[Source], room: int, engine: ChatEngine) -> tuple[list[Source], dict[int, int]]:
    """Back to the first that overflows the room, and their costs by position. One that alone does keeps its ends."""
    reachable: list[Source] = []
    costs: dict[int, int] = {}
    for source in reversed(sources):
        if (tokens := _cost_of(source, engine)) > room:
            source = _cut(source, _usual_budget(room, engine) // 2, engine)
            tokens = _cost_of(source, engine)
        reachable.insert(0, source)
        costs[source.position] = tokens
        if sum(costs.values()) > room:
            break
    return reachable, costs


def _first_step(before: int, most_messages: int) -> int:
    return max(0, (before - most_messages + STEP) // STEP * STEP)


def _start(costs: Mapping[int, int], before: int, most_messages: int, budget: int) -> int:
    start = _first_step(before, most_messages)
    while start < before and _total(costs, start) > budget:
        # Halve what is left, on a grid, so that the next turns choose the same start.
        step = STEP if before - start > STEP + 2 else 4 if before - start > 6 else 2
        start = (start // step + 1) * step
    return start


def _total(costs: Mapping[int, int], start: int) -> int:
    return sum(tokens for position, tokens in costs.items() if position >= start)


def _last_exchange(sources: Sequence[Source], room: int, engine: ChatEngine) -> list[Source]:
    """However long it was, "make that shorter" must know what is meant."""
    questions = [source for source in sources if source.role == Source.Role.USER]
    exchange = list(dict.fromkeys([questions[-1], sources[-1]])) if questions and room >= LEAST_EXCHANGE else []
    if sum(_cost_of(source, engine) for source in exchange) <= room:
        return exchange
    budget = _usual_budget(room, engine)
    for number, source in enumerate(exchange):
        exchange[number] = _cut(source, budget // (len(exchange) - number), engine)
        budget -= _cost_of(exchange[number], engine)
    return exchange


def _from_first_question(sources: Sequence[Source]) -> list[Source]:
    """Some chat templates refuse a history that opens with a reply."""
    return list(dropwhile(lambda source: source.role == Source.Role.ASSISTANT, sources))


def is_shown_whole(source: Source) -> bool:
    return GAP not in source.text


def turn(source: Source, is_group: bool) -> Turn:
    text = language.blanks.for_a_model(source.text)
    if source.role == Source.Role.ASSISTANT:
        return Turn("assistant", text)
    speaker = source.speaker or (source.author.name if is_group and source.author else "")
    return Turn("user", f"{speaker}: {text}" if speaker else text)


def cost(turns: Sequence[Turn], engine: ChatEngine) -> int:
    return sum(engine.count_tokens(each.text) + TOKENS_AROUND_TURN for each in turns)


def _cost_of(source: Source, engine: ChatEngine) -> int:
    if len(source.text) > LONGEST_TOKEN * engine.context_tokens:
        return len(source.text)
    return cost([turn(source, is_group=True)], engine)


def _cut(source: Source, tokens: int, engine: ChatEngine) -> Source:
    cut = copy(source)
    cut.text = ""
    cut.text = shortened(source.text, tokens - _cost_of(cut, engine), engine)
    return cut


def shortened(text: str, tokens: int, engine: ChatEngine) -> str:
    length = min(len(text), LONGEST_TOKEN * max(tokens, 0))
    while (count := engine.count_tokens(kept := _ends(text, length))) > tokens and length:
        length = int(0.95 * length * tokens / count)
    return kept


def _ends(text: str, length: int) -> str:
    """People put their request at the start or the end of what they paste."""
    return text if len(text) <= length else text[: length // 2] + GAP + text[len(text) - length // 2 :]
