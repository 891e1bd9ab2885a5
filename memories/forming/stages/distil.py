"""Asks what the real messages add to, or contradict in, the prediction. With no prediction, it is direct extraction."""

from collections.abc import Sequence

from memories.forming.asking import Model
from memories.forming.proposals import Proposals
from memories.forming.transcript import lines, longest_for
from memories.forming.values import Fact, Message
from memories.language.script import sentences

TOKENS_A_FACT = 300
# It never stops of itself, and a person must read all that it proposes.
MOST_FROM_STARTER = 3


def distil(
    model: Model, messages: Sequence[Message], prediction: str, known: Sequence[Fact], attributes: Sequence[str]
) -> Proposals:
    # A model that rambles fills whatever room it is given, so the room follows how much was said.
    said = [message.own_words for message in messages if message.by_member]
    most = 1 + sum(max(len(list(sentences(text))), len(text.encode()) // 50) for text in said)
    if model.engine.is_starter:
        most = min(most, MOST_FROM_STARTER)
    shown = lines(messages, longest=longest_for(model.engine))
    context = {"lines": shown, "prediction": prediction, "known": known, "attributes": attributes}
    return model.ask("distil", Proposals, TOKENS_A_FACT * min(most + 1, 14), most=most, **context)
