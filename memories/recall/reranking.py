"""Has the reranker read the likeliest candidates, and scores every candidate again with what it found."""

import numpy as np

from inference.engines import ModelError, Reranker, Vectors
from memories.index.chunking import size
from memories.recall.entries import Entry
from memories.recall.pool import Pool
from memories.recall.query import in_own_voice
from memories.recall.router.head import softmax

SECONDS = 0.8
FEWEST, MOST = 4, 24
# In logits. The reranker does not lift a candidate that is further behind the leader than this.
WITHIN_REACH = 4.5
LETTERS_A_TOKEN = 3.5
LONGEST_QUESTION = 400
SEEMS_TO_ANSWER = 0.5
ANSWERING_NOTHING = ("The kettle is grey.", "Moss grows on stones.", "河边起了雾。")


def read(pool: Pool, scores: Vectors, reranker: Reranker, most: int = MOST) -> None:
    """Behind a clear leader it reads only the few that the verdict rests on, and on a slow machine what time allows."""
    if size(pool.query.text) > LONGEST_QUESTION:
        return
    best = [row for row in np.argsort(-scores, kind="stable") if not pool.only_asks[row]][:most]
    texts = [as_read(pool, pool.entries[row]) for row in best]
    tokens = np.cumsum([(size(pool.query.text) + size(text)) / LETTERS_A_TOKEN for text in texts])
    wanted = max(FEWEST, int((scores[best] > scores.max() - WITHIN_REACH).sum()))
    if count := min(wanted, int((tokens <= SECONDS * reranker.tokens_a_second).sum())):
        try:
            answers = reranker.score(pool.query.text, texts[:count])
            if _takes_anything(pool, answers, reranker):
                return
        except ModelError:
            return
        pool.reranked = {pool.entries[row].id: float(answer) for row, answer in zip(best, answers, strict=False)}


def _takes_anything(pool: Pool, answers: Vectors, reranker: Reranker) -> bool:
    """It was tuned on questions. To a message that asks nothing, such as "look at this", every line seems an answer."""
    if pool.query.is_long or np.median(answers) < SEEMS_TO_ANSWER:
        return False
    return bool(reranker.score(pool.query.text, ANSWERING_NOTHING).min() > SEEMS_TO_ANSWER)


def as_read(pool: Pool, entry: Entry) -> str:
    """A fact names its speaker, where a question says "I"."""
    speakers = pool.query.speakers or frozenset([pool.query.asker] if pool.query.asker else [])
    return entry.text if entry.kind == "utterance" else in_own_voice(entry.text, speakers)


def second_signals(pool: Pool, first: Vectors, expected: Vectors) -> dict[str, Vectors]:
    """The reranker counts by how far it differs from what was `expected`, so one that it did not read loses nothing."""
    query = pool.query
    # What advice must respect is no answer to the request, which is all that the reranker knows of.
    surprise = (pool.answers - expected) * (not (query.cues["wants_ideas"] or query.is_long))
    chances = softmax(first + 2 * surprise)
    focus = pool.clauses[pool.focus]
    return {
        "first": first - first.max(),
        "surprise": surprise,
        "surprise_of_speaker": surprise * bool(query.speakers),
        # One answer of several is often more like the others than like the question.
        "like_the_best": (focus @ focus.T).clip(0) @ chances,
    }
