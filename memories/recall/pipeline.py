"""The read path, from top to bottom."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from inference.engines import ModelError
from memories.index.vectors import table_of
from memories.language.phrases import ASKED, may_ask
from memories.language.search_terms import terms
from memories.recall import router
from memories.recall.embedding import PERHAPS_RISKY, current_embedding, current_reranker, risk_of
from memories.recall.follow_ups import in_context
from memories.recall.items import further_items, items_of, without_scraps
from memories.recall.leftovers import rests_on_doubt, with_leftovers_in_doubt, with_overtaken_in_doubt
from memories.recall.lines import Line, lines_of
from memories.recall.lookups import looked_up
from memories.recall.lookups.agenda import with_days_named
from memories.recall.lookups.tallies import tallied
from memories.recall.profiles import newer_prohibitions
from memories.recall.query import Query, read_query
from memories.recall.ranking import Hit, Ranking, rank
from memories.recall.router.priors import sounds_like
from memories.recall.stored import StoredIndex
from memories.recall.values import Item, Question, Recall
from memories.recall.verdict import Verdict

# Some hits turn out to be duplicates, or retracted.
SPARE_HITS = 10
LOOKS_WEIGHT, ASKS = 0.5, 0.25
NEAREST, OF_A_LIST, LONG_SHOT, CLOSE = 3, 5, 0.15, 0.4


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
            most = len(lines) if question.room else max(question.limit, question.depth)
            items = items_of(lines, most, question.room or question.budget)
            left_out = len(items_of(lines, len(lines), sys.maxsize)) - len(items) if len(items) < len(lines) else 0
        recalled = Recall("found" if items else "none", items, personal=True, left_out=left_out, leading=items)
        return Explanation(None, None, recalled)
    query, ranking = ranked(question)
    is_needed = question.is_search or _may_miss_a_warning(query, ranking)
    judgement = replace(ranking.judgement, need=1.0) if is_needed else ranking.judgement
    depth = max(question.limit, question.depth) + len(question.in_prompt) + SPARE_HITS
    hits = [] if judgement.verdict == "none" else ranking.hits[:depth]
    counted = tallied(question)
    with question.reach.scope():
        rules = newer_prohibitions(question.profile_time) if question.profile_time else []
        lines = lines_of(hits, ranking.hits, query.cues, with_earlier=question.with_earlier_values)
        lines = list(with_leftovers_in_doubt(lines, terms(query.text)))
        is_in_doubt = rests_on_doubt([line for line in lines if line.shown or question.is_search], terms(query.text))
        lines = list(without_scraps(with_overtaken_in_doubt(lines, hits), terms(query.text)))
        given = [line for line in lines if line.shown or question.is_search]
        items = items_of(rules + counted + given, question.limit + len(rules), question.budget, question.in_prompt)
        further = further_items(lines, items, question.depth)
    verdict = "found" if counted else _as_shown(judgement.verdict, hits, lines)
    verdict = "unsure" if verdict == "found" and is_in_doubt else verdict
    personal = judgement.need >= 0.5 and _wants_a_fact(question.text, query)
    recalled = Recall(verdict, items, personal, query.text, judgement.is_beside_the_point, further=further)
    leading = _leading(counted or _best(_near(given, hits), hits, query, verdict), items, question)
    return Explanation(query, ranking, replace(recalled, leading=leading))


def ranked(question: Question) -> tuple[Query, Ranking]:
    query, index = _read(question)
    return query, rank(query, index, router.trained(), current_reranker(), question.depth)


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


def _may_miss_a_warning(query: Query, ranking: Ranking) -> bool:
    """A dose sounds like general knowledge, but what a member has said of that medicine comes first."""
    is_passed_over = ranking.judgement.need < 0.5 and any(hit.words for hit in ranking.hits if hit.shown)
    return is_passed_over and risk_of(query.text) > PERHAPS_RISKY


def _near(lines: Sequence[Line], hits: Sequence[Hit]) -> list[Line]:
    """A model may be given a long shot. On the screen it would only show something private."""
    wordless = [hit for hit in hits[1:] if not hit.words]
    far = {hit.entry.id for hit in wordless if hits[0].words > 0.99 or hit.chance < LONG_SHOT * hits[0].chance}
    near, is_near = [], True
    for line in lines:
        # A linked line goes with the one before it.
        if is_near := is_near if line.link else far.isdisjoint([line.record.id, line.stands_for]):
            near.append(line)
    return near


def _best(lines: Sequence[Line], hits: Sequence[Hit], query: Query, verdict: Verdict) -> list[Line]:
    """For a sure answer, the best line and its close rivals, and otherwise a few. The last has its partner."""
    current = [line for line in lines if query.cues["earlier"] or not line.is_earlier]
    close = {hit.entry.id for hit in hits if hit.chance > CLOSE * hits[0].chance}
    rivals = takewhile(lambda line: line.link or close & {line.record.id, line.stands_for}, current[1:NEAREST])
    is_sure = verdict == "found" and not query.cues["earlier"]
    count = (
        OF_A_LIST if query.cues["several"] or _asks_what_is_on(query) else 1 + len([*rivals]) if is_sure else NEAREST
    )
    return [*current[:count], *takewhile(lambda line: line.link, current[count:])]


def _asks_what_is_on(query: Query) -> bool:
    return (
        bool(query.periods)
        and len(query.words) < 2
        and not any(query.cues[name] for name in ("when", "amount", "name"))
    )


def _leading(best: Sequence[Line], items: Sequence[Item], question: Question) -> list[Item]:
    if any(line.record.source_id in question.in_prompt for line in best):
        return []
    ids = {record.id for line in best for record in (line.record, line.fact or line.record)}
    return [item for item in items if item.record_id in ids]


def _as_shown(verdict: Verdict, hits: Sequence[Hit], lines: Sequence[Line]) -> Verdict:
    """The message that covered the question may have been left out, because its fact was retracted."""
    if not lines:
        return "none"
    best = hits[0].entry
    is_there = any(best.id in (line.record.id, line.stands_for) for line in lines)
    return verdict if is_there or best.kind != "utterance" else "unsure"


def _wants_a_fact(typed: str, query: Query) -> bool:
    """Advice may draw on memory, but is free to name what memory does not. A follow-up's query holds more words."""
    looks_so = may_ask(typed) and "wants_ideas" not in ASKED.found_in(typed)
    return not query.is_long and (query.is_bare or sounds_like(typed, "asking") + LOOKS_WEIGHT * looks_so > ASKS)
