"""Questions that want every record of some sort, which no ranking gives.

A lookup opens its own scope, and returns its lines in order, or None if the question is of another sort.
"""

from collections.abc import Callable

from memories.recall.lines import Line
from memories.recall.lookups import agenda, lists, oneself, subjects
from memories.recall.values import Question

LOOKUPS: list[Callable[[Question], list[Line] | None]] = [
    oneself.listed,
    lists.listed,
    agenda.listed,
    subjects.listed,
]


def looked_up(question: Question) -> list[Line] | None:
    return next((lines for lookup in LOOKUPS if (lines := lookup(question)) is not None), None)
