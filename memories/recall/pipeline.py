"""The read path, from top to bottom."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace

from inference.engines import ModelError
from memories.index.vectors import table_of
from memories.language.cues import is_question
from memories.recall import router
from memories.recall.embedding import current_embedding
from memories.recall.follow_ups import in_context
from memories.recall.items import items_of
from memories.recall.lines import Line, lines_of
from memories.recall.lookups import looked_up
from memories.recall.lookups.agenda import with_days_named
from memories.recall.lookups.tallies import tallied
from memories.recall.profiles import newer_prohibitions
from memories.recall.query import Query, read_query
from memories.recall.ranking import Hit, Ranking, rank
from memories.recall.stored import StoredIndex
from memories.recall.values import Question, Recall
from memories.recall.verdict import Verdict

# Some hits turn out to be duplicates, or retracted.
SPARE_HITS = 10


@dataclass(frozen=True)
class Explanation:
    """Each step of one recall. A question that wants a list has no query and no ranking."""

    query: Query | None
    ranking: Ranking | None
    recall: Recall


def recall(question: Question) -> Recall:
    """Opens its own scopes, and calls no chat model."""
    steps = explain(question)
    return with_days_named(question, steps.recall) if steps.ranking else steps.recall


def explain(question: Question) -> Explanation:
    if (lines := looked_up(question)) is not None:
        with question.reach.scope():
            items = items_of(lines, len(lines) if question.room else question.limit, question.room or question.budget)
            left_out = len(items_of(lines, len(lines), sys.maxsize)) - len(items) if len(items) < len(lines) else 0
        return Explanation(None, None, Recall("found" if items else "none", items, personal=True, left_out=left_out))
    query, index = _read(question)
    ranking = rank(query, index, router.trained())
    judgement = replace(ranking.judgement, need=1.0) if question.is_search else ranking.judgement
    hits = [] if judgement.verdict == "none" else ranking.hits[: question.limit + len(question.in_prompt) + SPARE_HITS]
    counted = tallied(question)
    with question.reach.scope():
        rules = newer_prohibitions(question.profile_time) if question.profile_time else []
        lines = lines_of(
            hits, ranking.hits, asks_earlier=bool(query.cues["earlier"]), with_earlier=question.with_earlier_values
        )
        items = items_of(rules + counted + lines, question.limit + len(rules), question.budget, question.in_prompt)
    personal = judgement.need >= 0.5 and _wants_a_fact(query)
    verdict = "found" if counted else _as_shown(judgement.verdict, hits, lines)
    return Explanation(query, ranking, Recall(verdict, items, personal, query.text, judgement.is_beside_the_point))


def _read(question: Question) -> tuple[Query, StoredIndex]:
    """While the embedder is away, keywords alone are used."""
    asked = (in_context(question.text, question.earlier_turns), question.time.astimezone(question.member.zone))
    try:
        embedding = current_embedding()
        index = StoredIndex(question, table_of(embedding.embedder))
        return read_query(*asked, question.member.name, index, embedding), index
    except ModelError:
        index = StoredIndex(question, None)
        return read_query(*asked, question.member.name, index, None), index


def _as_shown(verdict: Verdict, hits: Sequence[Hit], lines: Sequence[Line]) -> Verdict:
    """The message that covered the question may have been left out, because its fact was retracted."""
    if not lines:
        return "none"
    best = hits[0].entry
    return "unsure" if best.kind == "utterance" and all(line.record.id != best.id for line in lines) else verdict


def _wants_a_fact(query: Query) -> bool:
    """Advice may draw on memory, but is free to name what memory does not."""
    asks = is_question(query.text) or query.cues["recalls"] or query.cues["when"] or query.cues["name"]
    return bool(asks and not query.is_long and not query.cues["wants_ideas"])
