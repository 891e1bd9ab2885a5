"""Is memory needed, does any record relate, and does one cover what is asked?"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from inference.engines import Vectors
from memories.language.cues import is_question
from memories.language.names import names
from memories.language.script import has_chinese, is_chinese
from memories.language.search_terms import terms, terms_of
from memories.language.voice import is_borrowed
from memories.recall.aim import aim_of, belongs_to_another, defined_by
from memories.recall.entries import Entry
from memories.recall.links import links_to
from memories.recall.pool import Pool
from memories.recall.query import Query
from memories.recall.router import Router
from memories.recall.router.head import softmax
from memories.recall.router.priors import sounds_like

Verdict = Literal["found", "unsure", "none"]
BEST, NEAR = 3, 8
MANY_WORDS, MUCH_OF_THE_WORDS = 5, 0.4
# How well the best of some unrelated records seems to answer. An empty memory counts as that.
UNRELATED = 0.3
_OWNER = re.compile(r"\b(\w+)(?:['’]s\b|的)")
_OWN = re.compile(r"(?i)\b(?:my|our) (?:\d+ )?\w+|我[们家的]{1,2}\w{2}")
OUT_OF_THE_QUESTION, UNLIKELY, CLOSE_CALL = 0.05, 0.15, 0.25
DOUBTS = ("lacks_time", "lacks_amount", "lacks_name", "other_speaker", "focus_asks")


@dataclass(frozen=True)
class Judgement:
    """Chances, each of which means yes from one half."""

    need: float
    related: float = 0.0
    cover: float = 0.0

    @property
    def verdict(self) -> Verdict:
        if self.need < 0.5 or self.related < 0.5:
            return "none"
        return "found" if self.cover >= 0.5 else "unsure"

    @property
    def is_beside_the_point(self) -> bool:
        """The best record was weighed, and almost surely answers some other question."""
        return 0 < self.cover < OUT_OF_THE_QUESTION


def judge(query: Query, pool: Pool | None, scores: Vectors, router: Router) -> Judgement:
    """With no embedder there is too little to go on, and `unsure` is the safe middle."""
    if query.meaning is None:
        return Judgement(need=0.5, related=0.5 * bool(pool))
    need = router.need.chance(need_signals(query, pool))
    if pool is None:
        return Judgement(need)
    has_every_word = bool(query.words) and bool((pool.held.all(1) * pool.is_told).any())
    is_close_call = need >= CLOSE_CALL and (has_every_word or _names_someone_known(pool))
    was_settled = _was_answered_by_someone(pool)
    is_held = was_settled or _is_lookup(pool) or _is_in_a_document(pool, int(scores.argmax()))
    need = max(need, 0.5 * (is_close_call or is_held))
    # Until a record has its vectors, nothing says that it is unrelated.
    related = 1.0 if any(e.vectors is None for e in pool.entries) else router.related.chance(related_signals(pool))
    related, leader = max(related, 0.5 * was_settled), int(scores.argmax())
    clause = pool.entries[leader].text[slice(*pool.focus_span(leader))]
    if not _is_testimony(pool, leader) or belongs_to_another(clause, query.text, query.asker):
        return Judgement(need, related)
    signals = cover_signals(pool, scores)
    # "The budget is 5,000" settles "What is the budget?", though one shared word is little for the head to go on.
    is_direct = signals["defines"] or any(_is_the_fact_asked_for(pool, row) for row in np.argsort(-scores)[:BEST])
    settled = is_direct and not any(signals[name] for name in DOUBTS)
    cover = max(router.cover.chance(signals), 0.5 * settled)
    # "What day is karate?" has no "my", but memory answers it.
    return Judgement(max(need, 0.5 * (need >= UNLIKELY and cover >= 0.5)), related, cover)


def may_need_memory(pool: Pool, router: Router) -> bool:
    """Before the reranker has read anything."""
    return pool.query.meaning is not None and (
        router.need.chance(need_signals(pool.query, pool)) >= OUT_OF_THE_QUESTION
        or "passage" in {e.kind for e in pool.entries}
    )


def _names_someone_known(pool: Pool) -> bool:
    """There is no "my" in "Where was Ida born?", but the member has told of Ida."""
    named = set(terms(" ".join(names(pool.query.text))))
    return any(told and named & entry.names for entry, told in zip(pool.entries, pool.is_told, strict=True))


def _speaks_of_their_own(pool: Pool) -> bool:
    """People leave out "my" and capitals, but the member has told of "my nan" and of Ida."""
    holding = (pool.entries[row] for row in np.flatnonzero(pool.held.any(1) * pool.is_told).tolist())
    own = {term for entry in holding for term in (*entry.names, *terms(" ".join(_OWN.findall(entry.text))))}
    return any(terms_of(word)[0] in own for word in pool.query.words if len(word) > 1)


def _is_lookup(pool: Pool) -> bool:
    """A bare name, code or noun that memory holds, such as "K-471" or "stopcock?"."""
    query, wanted = pool.query, pool.query.term_weights.keys()
    return any(
        told
        and (query.is_bare or (wanted & entry.names and not is_question(query.text)))
        and wanted <= entry.terms.keys()
        for entry, told in zip(pool.entries, pool.is_told, strict=True)
    )


def _was_answered_by_someone(pool: Pool) -> bool:
    """One person asked much the same, and another spoke next. "I'll do it" has none of the question's words."""
    speakers = {(e.conversation, e.position): e.speaker_key for e in pool.entries}
    return any(
        e.speaker_key
        and e.position is not None
        and speakers.get((e.conversation, e.position + 1)) not in (None, "", e.speaker_key)
        for e, share in zip(pool.entries, pool.held @ pool.weights * pool.only_asks, strict=True)
        if share >= MUCH_OF_THE_WORDS
    )


def _is_the_fact_asked_for(pool: Pool, row: int) -> bool:
    """A fact holds one thing, so with all the question's words it is that thing. For "my", only the asker's is."""
    entry, query = pool.entries[row], pool.query
    if entry.kind != "fact" or not query.words or not pool.held[row].all():
        return False
    owners = set(terms(" ".join(_OWNER.findall(entry.text)))) - query.term_weights.keys() - set(terms(query.asker))
    is_the_askers = not owners and not entry.terms.keys().isdisjoint(terms(query.asker))
    return is_the_askers or not (query.cues["mine"] or query.cues["about_me"])


def _is_in_a_document(pool: Pool, leader: int) -> bool:
    """A manual answers just the sort of question that otherwise needs no memory."""
    if pool.entries[leader].kind != "passage":
        return False
    return bool(pool.best_clause(pool.clause_meaning)[leader] >= 1 or pool.held[leader] @ pool.weights >= 0.5)


def need_signals(query: Query, pool: Pool | None) -> dict[str, float]:
    assert query.meaning
    return {name: query.cues[name] for name in ("mine", "about_me", "you_said", "recalls", "knowledge")} | {
        "wording": sounds_like(query.text, "personal"),
        "probes": query.meaning.calibration.need_of(query.text, query.meaning.vectors[0]),
        "about_a_speaker": bool(query.speakers),
        "long": query.is_long,
        "dated": bool(query.periods),
        "words": _best_told(pool)[1] if pool else 0.0,
        "own_word": bool(pool and _speaks_of_their_own(pool)),
        "answers": float((pool.answers * pool.is_told).max()) if pool else UNRELATED,
    }


def related_signals(pool: Pool) -> dict[str, float]:
    meaning, words = _best_told(pool)
    query = pool.query
    open_ended = query.cues["advice"] or query.is_long or query.periods or query.cues["you_said"] or not query.words
    return {"meaning": meaning, "words": words, "any_word": words > 0, "open_ended": bool(open_ended)}


def _best_told(pool: Pool) -> tuple[float, float]:
    told = pool.is_told
    return float((pool.best_clause(pool.clause_meaning) * told).max()), float((pool.held @ pool.weights * told).max())


def cover_signals(pool: Pool, scores: Vectors) -> dict[str, float]:
    query, asked, said = pool.query, pool.query.cues, pool.said
    best = np.argsort(-scores)[:BEST]
    leader, entry = int(best[0]), pool.entries[best[0]]
    shares_name = links_to(pool, leader).name
    linked = [pool.entries[row] for row in best if shares_name[row]]
    held = {word: max(_holds(each, word) for each in [entry, *linked]) for word in query.words}
    aim, meaning = aim_of(query.text, query.words), pool.best_clause(pool.clause_meaning)
    own_terms = {word: terms_of(word)[0] for word in held}
    named = {word for word, term in own_terms.items() if any(term in each.names for each in pool.entries)}
    attribute, owner = _mean([held[w] for w in aim.attribute]), min((held[w] for w in aim.owner), default=1.0)
    defined = defined_by(entry.text[slice(*pool.focus_span(leader))])
    wanted = set(terms(query.text))
    comparable = is_chinese(query.text) == is_chinese(entry.text)
    share = float(pool.held[leader] @ pool.weights)
    is_at_length = len(query.words) >= MANY_WORDS and not (query.speakers or has_chinese(query.text))
    near = np.argsort(-scores)[:NEAR]
    told = (pool.answers * pool.is_told * (1 - pool.other_speaker) * (1 - pool.retells))[near]
    *_, third, second, most = np.sort(np.append(told, [0, 0]))
    return {
        "answers": pool.answers[leader],
        "best_answers": pool.answers[best].max(),
        "any_answers": told.max(),
        "any_answers_surely": max(most - 0.9, 0),
        # What was told has often been told twice, or has a fact or an earlier value. A look-alike stands alone.
        "another_answers": second,
        "a_third_answers": third,
        "likely_answers": softmax(scores) @ pool.answers,
        "a_fact_answers": (told * [pool.entries[row].kind == "fact" for row in near]).max(),
        # For the same word from the reranker, a closer topic is more often a look-alike.
        "same_topic": meaning[leader],
        "answers_lead": pool.answers[best].max() - _rivals(pool.answers, 8),
        "several": asked["several"],
        "open_words": float((1 - pool.held[best].max(0)) @ pool.weights) * comparable,
        "expected_lead": pool.expected_meaning[leader] - _rivals(pool.expected_meaning, 10),
        "answers_well": max(pool.answers[leader] - 0.6, 0),
        "some_words_only": share * (not pool.held[leader].all()),
        "words_asked": np.log1p(len(query.words)),
        "asks_why": asked["why"],
        # That a topic was discussed does not settle "What feedback did the testers give on the booking form?".
        "asks_at_length": is_at_length and not (asked["when"] or asked["amount"]),
        "unheard_words": np.log1p(sum(not query.counts.holding.get(term) for term in own_terms.values())) * comparable,
        "defines": bool(defined) and defined == wanted,
        "defines_another": bool(defined & wanted)
        and bool(defined - wanted)
        and bool(wanted - defined or not aim.owner),
        "owner_missing": (1 - owner) * comparable,
        "wrong_owner": (1 - owner) * attribute,
        "owner_only": bool(aim.owner) * owner * (1 - attribute),
        "name_only": bool(named) * (1 - _mean([share for word, share in held.items() if word not in named] or [1])),
        "name_missing": (1 - min((held[word] for word in named), default=1.0)) * comparable,
        "other_language": not comparable,
        "lacks_time": asked["when"] * (1 - said["dated"][leader]),
        "lacks_amount": asked["amount"] * (1 - said["number"][leader]),
        "lacks_name": asked["name"] * (not pool.new_names[leader]),
        "amount_in_doubt": asked["amount"] * (1 - min(held.values(), default=0.0)),
        "meaning_alone": meaning[leader] * (not pool.held[leader].any()),
        "words_held": np.log1p(min(sum(held.values()), 5)),
        "about_me": float(asked["about_me"] * (1 - asked["mine"])),
        "promise": asked["promise"] * said["promise"][leader],
        "dated": bool(query.periods),
        "about_a_speaker": bool(query.speakers),
        "other_speaker": pool.other_speaker[leader],
        "focus_asks": pool.clause_asks[pool.focus[leader]],
    }


def _rivals(values: Vectors, count: int) -> float:
    return float(np.sort(np.append(values, np.zeros(count)))[-count:].mean())


def _is_testimony(pool: Pool, row: int) -> bool:
    """The assistant may have invented its words, and a member's may be a question, a quotation or a supposition."""
    entry = pool.entries[row]
    if entry.role == "assistant":
        return bool(pool.query.cues["you_said"])
    if entry.kind != "utterance":
        return True
    return not (pool.only_asks[row] or is_borrowed(entry.text, pool.focus_span(row)))


def _holds(entry: Entry, word: str) -> float:
    whole, *characters = terms_of(word)
    return 1.0 if whole in entry.terms else 0.8 * sum(each in entry.terms for each in characters) / len(word)


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values) if values else 0.0
