"""What the scorer knows of each candidate."""

from collections import Counter
from datetime import timedelta

import numpy as np

from inference.engines import Vectors
from memories.index.postings import USUAL_TERMS
from memories.recall.pool import Pool

RIVALS = 40
# People tell of a thing in the days after it, and seldom before.
DAYS_AFTER, DAYS_BEFORE = 7, 2
LONGEST_EVENT = timedelta(days=100)


def signals(pool: Pool) -> dict[str, Vectors]:
    matches = _matches(pool)
    return matches | _context(pool, matches) | _voice(pool) | _fit(pool) | _dates(pool)


def _matches(pool: Pool) -> dict[str, Vectors]:
    meaning = {
        "whole": pool.whole_meaning,
        "clause": pool.best_clause(pool.clause_meaning),
        "stated_clause": pool.best_clause(pool.clause_meaning * (1 - 0.5 * pool.clause_asks)),
        "distinct": pool.distinct_meaning,
    }
    wording = {"keywords": pool.keywords, "clause_words": pool.best_clause(pool.clause_words)}
    # A long message shares only a small part of its words with any record.
    floor = 0.15 / np.sqrt(len(pool.weights)) / (3 if pool.query.is_long else 1)
    leads = {f"{name}_lead": _lead(values, 0.05) for name, values in meaning.items()}
    leads["sentence_lead"] = _lead(pool.sentence_meaning, 0.05)
    leads |= {f"{name}_lead": _lead(values, floor) for name, values in wording.items()}
    expected = _lead(pool.expected_meaning, 0.05) * (not pool.query.is_long)
    return (
        meaning
        | wording
        | leads
        | {
            "focus_own": pool.clause_is_own[pool.focus],
            "focus_asks": pool.clause_asks[pool.focus],
            "only_asks": pool.only_asks,
            "clauses": np.log([len(entry.clauses) for entry in pool.entries]),
            "hub": pool.hub,
            "asks_the_same": pool.only_asks * meaning["clause"].clip(0),
            "long_keywords": leads["keywords_lead"] * pool.query.is_long,
            "expected": expected * (not pool.query.speakers),
            "expected_of_speaker": expected * bool(pool.query.speakers),
            "long_whole": leads["distinct_lead"] * pool.query.is_long,
        }
    )


def _lead(values: Vectors, floor: float) -> Vectors:
    """How far each stands out from the best of its rivals, which keeps one scale in small and large spaces."""
    rivals = np.sort(values)[-RIVALS:]
    return np.maximum((values - rivals.mean()) / (rivals.std() + floor), -4)


def _context(pool: Pool, matches: dict[str, Vectors]) -> dict[str, Vectors]:
    """Between people, an answer often lacks the words of the turn that prompted it. With an assistant, less so."""
    entries, talks = pool.entries, pool.conversations.tolist()
    voices = Counter(talk for talk, key in {*zip(talks, (each.speaker_key for each in entries), strict=True)} if key)
    is_among_people = [bool(entry.speaker) or voices[talk] > 1 for talk, entry in zip(talks, entries, strict=True)]
    named = pool.each(is_among_people) * (1 - pool.is_assistant)
    match = np.maximum(_lead(matches["clause"] + pool.keywords, 0.05) + 1, 0) / 3
    places = [
        (talk, -9 if entry.position is None else entry.position) for talk, entry in zip(talks, entries, strict=True)
    ]
    turns = {places[row]: row for row in np.argsort(match).tolist()}
    steps = {step: np.array([turns.get((talk, turn + step), -1) for talk, turn in places]) for step in (-2, -1, 1, 2)}

    def at(step: int, values: np.ndarray) -> Vectors:
        """The values of the turn that many steps on, or 0 where it is no candidate."""
        return np.concatenate([values, np.zeros_like(values[:1])])[steps[step]]

    held = np.zeros_like(pool.held)
    np.maximum.at(held, talks, pool.held)
    around = np.maximum.reduce([pool.held, at(-2, pool.held), at(-1, pool.held), at(1, pool.held)])
    between_people = {
        "before": at(-1, match),
        "prompted": at(-1, match * pool.said["ends_asking"]),
        "two_before": at(-2, match),
        "after": at(1, match),
        "two_after": at(2, match),
        "words_around": (around - pool.held) @ pool.weights,
        "words_in_conversation": held[talks] @ pool.weights,
    }
    alone = (1 - named) * (1 - pool.is_assistant)
    return {name: values * named for name, values in between_people.items()} | {
        "follows_match": at(-1, match) * alone,
        "echoed": at(1, match * pool.is_assistant) * alone,
    }


def _voice(pool: Pool) -> dict[str, Vectors]:
    asks_assistant = pool.query.cues["you_said"]
    # A long message is likelier to hold a fact. Other kinds of record are short because they hold nothing else.
    is_utterance = [entry.kind == "utterance" for entry in pool.entries]
    return {
        "other_speaker": pool.other_speaker,
        "assistant": pool.is_assistant * (1 - asks_assistant),
        "assistant_asked": pool.is_assistant * asks_assistant,
        "length": np.log(np.where(is_utterance, np.minimum(pool.lengths, 40), USUAL_TERMS) + 2),
    } | {name: pool.said[name] for name in ("news", "supposed", "reacting", "standing", "one_off")}


def _fit(pool: Pool) -> dict[str, Vectors]:
    """Whether it holds the sort of thing that is asked for."""
    asked, said = pool.query.cues, pool.said
    advised = max(asked["advice"], asked["wants_ideas"]) * (not pool.query.is_long)
    return {
        "gives_time": asked["when"] * said["dated"],
        "gives_amount": asked["amount"] * said["number"],
        "gives_name": asked["name"] * pool.gives_name,
        "gives_reason": asked["why"] * said["reason"],
        "gives_promise": asked["promise"] * said["promise"],
        "gives_limit": said["limit"] * advised,
        "sounds_limiting": pool.sounds_like("limit") * advised,
    }


def _dates(pool: Pool) -> dict[str, Vectors]:
    said_then, about_then = np.zeros((2, len(pool.entries)), np.float32)
    for asked in pool.query.periods:
        for row, entry in enumerate(pool.entries):
            late, early = (
                (entry.time - asked.end) / timedelta(DAYS_AFTER),
                (asked.start - entry.time) / timedelta(DAYS_BEFORE),
            )
            said_then[row] = max(said_then[row], np.exp(-max(late, early, 0)))
            about_then[row] = about_then[row] or any(
                told.start < asked.end and asked.start < told.end and told.end - told.start < LONGEST_EVENT
                for told in entry.periods
            )
    # "What shall I cook tonight?" names a time, but does not ask about it.
    weight = 1 - pool.query.cues["advice"] * (1 - pool.query.cues["past"])
    return {"said_then": said_then * weight, "about_then": about_then * weight}
