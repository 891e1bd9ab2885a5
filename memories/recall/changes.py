"""Has the reranker's second tuning say whether a later message changes an answer.

In a hurried message much changes besides the thing that is asked about, and seldom in the words of the first telling.
"""

from collections.abc import Sequence

from inference.engines import ModelError, Reranker, Vectors
from memories.index.chunking import stretches
from memories.recall.follow_ups import THEN
from memories.recall.pool import Pool
from memories.recall.reranking import as_read

# For one answer: the time, the most later records that are read, and the usual size of each with the question.
SECONDS, MOST, TOKENS = 0.3, 8, 65
# In place of a question, for a line of the agenda in either language.
STILL_ON = "is that still on"


def read(pool: Pool, leader: int, later: Sequence[int], reranker: Reranker) -> Vectors | None:
    """A logit for each of the first of those rows: as many as time allows. None if it read none."""
    changes, speed = reranker.of_changes, reranker.tokens_a_second
    count = int(min(MOST, len(later), SECONDS * speed / TOKENS))
    # It was tuned on members' short questions about their own lives.
    if not (changes and count) or pool.query.is_long or pool.query.speakers:
        return None
    try:
        asked = question_about(pool, leader, reranker)
        return changes.score(asked, [as_read(pool, pool.entries[row]) for row in later[:count]])
    except ModelError:
        return None


def question_about(pool: Pool, row: int, reranker: Reranker) -> str:
    """The words of that record which answer, then the question. Its other words may well have changed."""
    text = as_read(pool, pool.entries[row])
    pieces = list(dict.fromkeys(text[start:end].strip() for start, end in stretches(text)))
    best = int(reranker.score(pool.query.text, pieces).argmax()) if pieces[1:] else 0
    return pieces[best] + THEN + pool.query.text
