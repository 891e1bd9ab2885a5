"""The recent turns that a prompt holds. Older ones reach it through the summary and recall."""

from collections.abc import Sequence
from copy import copy
from itertools import dropwhile
from uuid import UUID

from chat.models import Message
from inference.engines import ChatEngine, Turn
from memories import requests
from memories.models import Source

MOST_MESSAGES = 20
# The window's start moves in steps, since each move makes the model read the whole history again.
STEP = 10
MOST_TOKENS = 3000
LONGEST_PAST_TURN = 6000
TOKENS_AROUND_TURN = 10
GAP = "\n[…]\n"


def recent(conversation_id: UUID, before: int, engine: ChatEngine) -> list[Source]:
    sources = Source.objects.filter(
        conversation_id=conversation_id,
        position__range=(before - MOST_MESSAGES, before - 1),
        state=Source.State.LIVE,
        message__state__in=[Message.State.DONE, Message.State.STOPPED],
    )
    return fitted(list(sources.exclude(text="").select_related("author").order_by("position")), before, engine)


def off_record(conversation_id: UUID, before: int) -> list[Source]:
    """What members said in a temporary conversation, or while paused. Neither the summary nor recall has it."""
    said = Source.objects.filter(
        conversation_id=conversation_id,
        position__lt=before,
        state=Source.State.LIVE,
        role=Source.Role.USER,
        off_record=True,
    )
    return [source for source in said.order_by("position") if not requests.to_forget(source.text)]


def fitted(sources: Sequence[Source], before: int, engine: ChatEngine) -> list[Source]:
    start = max(0, (before - MOST_MESSAGES + STEP) // STEP * STEP)
    sources = [source for source in sources if source.position >= start]
    budget = min(MOST_TOKENS, engine.context_tokens // 3)
    costs = {source.position: cost([turn(source, is_group=True)], engine) for source in sources}
    while sum(tokens for position, tokens in costs.items() if position >= start) > budget:
        # Halve what is left, on a grid, so that the next turns choose the same start.
        step = STEP if before - start > STEP + 2 else 4 if before - start > 6 else 2
        start = (start // step + 1) * step
    kept = from_first_question([source for source in sources if source.position >= start])
    return kept or _last_exchange(sources, budget, engine)


def _last_exchange(sources: Sequence[Source], budget: int, engine: ChatEngine) -> list[Source]:
    """However long it was, "make that shorter" must know what is meant."""
    questions = [source for source in sources if source.role == Source.Role.USER]
    exchange = [copy(source) for source in dict.fromkeys([questions[-1], sources[-1]])] if questions else []
    for number, source in enumerate(exchange):
        share = budget // (len(exchange) - number) - TOKENS_AROUND_TURN
        source.text = shortened(_ends(source.text, LONGEST_PAST_TURN), share, engine)
        budget -= cost([turn(source, is_group=True)], engine)
    return exchange


def from_first_question(sources: Sequence[Source]) -> list[Source]:
    """Some chat templates refuse a history that opens with a reply."""
    return list(dropwhile(lambda source: source.role == Source.Role.ASSISTANT, sources))


def is_shown_whole(source: Source) -> bool:
    return len(source.text) <= LONGEST_PAST_TURN and GAP not in source.text


def turn(source: Source, is_group: bool, *, whole: bool = False) -> Turn:
    text = source.text if whole else _ends(source.text, LONGEST_PAST_TURN)
    if source.role == Source.Role.ASSISTANT:
        return Turn("assistant", text)
    speaker = source.speaker or (source.author.name if is_group and source.author else "")
    return Turn("user", f"{speaker}: {text}" if speaker else text)


def cost(turns: Sequence[Turn], engine: ChatEngine) -> int:
    return sum(engine.count_tokens(each.text) + TOKENS_AROUND_TURN for each in turns)


def shortened(text: str, tokens: int, engine: ChatEngine) -> str:
    kept, length = text, len(text)
    while (count := engine.count_tokens(kept)) > tokens:
        length = int(0.95 * length * tokens / count)
        kept = _ends(text, length)
    return kept


def _ends(text: str, length: int) -> str:
    """People put their request at the start or the end of what they paste."""
    return text if len(text) <= length else text[: length // 2] + GAP + text[len(text) - length // 2 :]
