"""What a member must see where a weak model's reply could do harm. Such a model ignores an allergy that it has read."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from memories import language
from memories.models import Record, Source
from memories.recall import (
    PERHAPS_A_MEAL,
    PERHAPS_RISKY,
    PLAINLY_A_MEAL,
    PLAINLY_RISKY,
    Item,
    Recall,
    meal_of,
    names_an_allergy,
    risk_of,
)

if TYPE_CHECKING:
    from chat.prompt import Stable

MOST_WARNINGS, MOST_BEFORE_A_MEAL = 3, 8


def of_safety(asked: str, recalled: Recall, best: Sequence[Item], stable: "Stable") -> list[Item] | None:
    """What to quote for a question of safety, or None for any other."""
    known = _allergies(stable)
    at_stake = [item for item in [*best[:1], *_sharing_a_word(known, asked)] if names_an_allergy(item.text)]
    # A question that is wrongly taken for risky loses only a weak model's words, so an allergy lowers the line.
    if risk_of(recalled.asked or asked) <= (PERHAPS_RISKY if at_stake else PLAINLY_RISKY):
        return None
    # After "him" or "it", the best line may be about the question before.
    is_sure = recalled.verdict == "found" and set(language.terms(recalled.asked)) <= set(language.terms(asked))
    # A warning need not be the best line, nor name an allergy.
    near = [*best[: int(is_sure)], *_sharing_a_word(quotable(recalled.items), asked)[:MOST_WARNINGS]]
    return [*at_stake[:MOST_WARNINGS], *near] or known[:MOST_WARNINGS]


def of_a_meal(asked: str, stable: "Stable") -> list[Item] | None:
    """Everyone's allergies, since a request seldom says who will eat. None if it needs no caution."""
    known, is_named = _allergies(stable), names_an_allergy(asked)
    at_stake = _sharing_a_word(known, asked)
    if not (known or is_named) or meal_of(asked) <= (PERHAPS_A_MEAL if at_stake or is_named else PLAINLY_A_MEAL):
        return None
    return [*at_stake, *(item for item in known if item not in at_stake)][:MOST_BEFORE_A_MEAL]


def quotable(items: Sequence[Item]) -> list[Item]:
    return [item for item in items if item.kind in (Record.Kind.FACT, Record.Kind.UTTERANCE)]


def _allergies(stable: "Stable") -> list[Item]:
    """Even from a question or a pasted letter: a needless line costs less than a missed one."""
    return [item for item in [*_sentences_of(stable.history), *stable.profile] if names_an_allergy(item.text)]


def _sentences_of(history: Sequence[Source]) -> Iterator[Item]:
    """Neither the profile nor recall has what this conversation shows."""
    for said in reversed(history):
        if said.role == Source.Role.USER and said.author:
            for start, end in language.sentences(said.text):
                words = said.text[start:end]
                yield Item(said.id, Record.Kind.UTTERANCE, words, said.said_at, said.author.name, [said.id])


def _sharing_a_word(items: Sequence[Item], asked: str) -> list[Item]:
    wanted = {term for term in language.terms(asked) if len(term) > 1}
    return [item for item in items if wanted.intersection(language.terms(item.text))]
