"""Questions about a named list. Only its open items answer them."""

from memories.language import lists as language
from memories.ledger import lists
from memories.recall.lines import Line
from memories.recall.values import Question


def listed(question: Question) -> list[Line] | None:
    if (name := language.asked_for(question.text)) is None:
        return None
    with question.reach.scope():
        found = lists.named(name, question.reach.reads)
    return [Line(item) for each in found for item in each.open] if found else None
