"""What each head learns from, in the order in which they depend on each other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from memories.recall import hops, verdict
from memories.recall.ranking import WORTH_A_HOP, follow
from memories.recall.router import Router
from memories.recall.router.head import Head, Signals
from memories.recall.signals import signals
from memories.recall.succession import successor_signals
from training.cases import Case
from training.fitting import choice, fit, yes_or_no

# The errors that each yes-or-no head is allowed on the training cases. A wrong `none` is the worst.
NEEDED_BUT_REFUSED = 0.012
RELATED_BUT_REFUSED = 0.001
UNKNOWN_BUT_FOUND = 0.09
# A stale value does more harm than a current one in second place.
CHANGE_WEIGHT = 1.7
UNTRAINED = Head({})


def train(cases: Sequence[Case], probes: Sequence[Case]) -> Router:
    answerable = [case for case in cases if case.evidence.any()]
    whole = [case for case in answerable if case.variant == "whole"]
    scorer = fit_scorer(answerable)
    hop = fit_hop(whole, scorer)
    router = Router(scorer, hop, fit_bridge(whole, scorer, hop), *[UNTRAINED] * 4)
    return replace(
        router,
        successor=fit_successor(answerable, router),
        need=fit_need([*cases, *probes]),
        related=fit_related(cases),
        cover=fit_cover(cases, router),
    )


def weight(case: Case) -> float:
    """Generated worlds and variants repeat themselves."""
    return (0.4 if case.world.startswith("look-alikes") else 1) * (1 if case.variant == "whole" else 0.4)


def fit_scorer(cases: Sequence[Case]) -> Head:
    """A stale record is a good match too. Putting it second is the successor head's work."""
    targets = [case.evidence + case.stale * (case.example.kind == "update") for case in cases]
    against = (
        "other_speaker",
        "assistant",
        "supposed",
        "reacting",
        "one_off",
        "focus_asks",
        "only_asks",
        "asks_the_same",
        "clauses",
        "hub",
    )
    head = fit([signals(case.pool) for case in cases], choice(targets, [*map(weight, cases)]), 0.01, against)
    return Head(head.weights)


def _first_hop(case: Case, scorer: Head) -> tuple[dict[int, float], list[int]]:
    leaders = hops.leaders_of(case.pool, scorer(signals(case.pool)))
    return leaders, [next(iter(leaders))]


def fit_hop(cases: Sequence[Case], scorer: Head) -> Head:
    chains = [case.example.kind == "multihop" and not case.pool.query.speakers for case in cases]
    examples = [hops.hop_signals(case.pool, *_first_hop(case, scorer)) for case in cases]
    return fit(examples, yes_or_no(chains), 0.01, against=("about_a_speaker", "long", "dated", "advice"))


def fit_bridge(cases: Sequence[Case], scorer: Head, hop: Head) -> Head:
    """Among the questions that hop: with the leader set aside, which record comes next?"""
    examples, targets, offsets = [], [], []
    for case in cases:
        leaders, path = _first_hop(case, scorer)
        scores, target = scorer(signals(case.pool)), case.evidence + case.stale
        if target[path[0]] and target.sum() > 1:
            scores[path], target[path] = -100, 0
        if hop.chance(hops.hop_signals(case.pool, leaders, path)) >= WORTH_A_HOP:
            examples.append(hops.bridge_signals(case.pool, leaders, path))
            targets.append(target)
            offsets.append(scores)
    return Head(fit(examples, choice(targets, [1] * len(targets), offsets), 0.003).weights)


def fit_successor(cases: Sequence[Case], router: Router) -> Head:
    examples, targets, weights = [], [], []
    for case in cases:
        pool, scores, _ = follow(case.pool, case.index, router)
        evidence, stale = case.among(case.example.evidence, pool), case.among(case.example.stale, pool)
        for leader in np.flatnonzero(evidence + stale):
            rows, found = successor_signals(pool, scores, int(leader))
            replaced = stale[leader] and case.example.kind == "update"
            if (target := evidence[rows] if replaced else (rows == leader).astype(np.float32)).any():
                examples.append(found)
                targets.append(target)
                weights.append(weight(case) * (CHANGE_WEIGHT if replaced or case.example.kind == "exception" else 1))
    return Head(fit(examples, choice(targets, weights), 0.01, ("hub", "same_talk"), either=("stays",)).weights)


def fit_need(cases: Sequence[Case]) -> Head:
    examples = [verdict.need_signals(case.pool.query, case.pool) for case in cases]
    needed = [case.example.kind != "general" for case in cases]
    # Plain personal questions are many and easy. The line runs between requests for advice and for knowledge.
    weights = [weight(case) * (4 if case.example.kind in ("implicit", "personal") else 1) for case in cases]
    head = fit(examples, yes_or_no(needed, weights), 0.003, against=("knowledge",))
    answerable = [each for each, case in zip(examples, cases, strict=True) if case.example.evidence]
    return _shifted(head, answerable, NEEDED_BUT_REFUSED)


def fit_related(cases: Sequence[Case]) -> Head:
    cases = [
        case for case in cases if case.example.evidence or (case.example.kind, case.variant) == ("unknown", "small")
    ]
    examples, related = (
        [verdict.related_signals(case.pool) for case in cases],
        [bool(c.example.evidence) for c in cases],
    )
    head = fit(examples, yes_or_no(related), 0.01)
    return _shifted(head, [each for each, yes in zip(examples, related, strict=True) if yes], RELATED_BUT_REFUSED)


def fit_cover(cases: Sequence[Case], router: Router) -> Head:
    examples, covered, kept = [], [], []
    for case in cases:
        pool, scores, _ = follow(case.pool, case.index, router)
        leads = case.among(case.example.evidence | case.example.stale, pool)[np.argsort(-scores)[: verdict.BEST]].any()
        if case.example.kind == "unknown" or (leads and case.example.kind != "implicit"):
            examples.append(verdict.cover_signals(pool, scores))
            covered.append(bool(leads))
            kept.append(case)
    against = [name for name in examples[0] if name.startswith("lacks") or name.endswith("only")]
    against += [
        "owner_missing",
        "wrong_owner",
        "anothers",
        "defines_another",
        "other_speaker",
        "focus_asks",
        "amount_in_doubt",
    ]
    head = fit(examples, yes_or_no(covered, [*map(weight, kept)]), 0.005, against)
    unknown = [
        each for each, yes, case in zip(examples, covered, kept, strict=True) if not yes and case.variant == "whole"
    ]
    return _shifted(head, unknown, 1 - UNKNOWN_BUT_FOUND)


def _shifted(head: Head, examples: Sequence[Signals], share_below: float) -> Head:
    """Moved so that this share of the examples gets a no."""
    line = np.quantile([head(each)[0] for each in examples], share_below)
    return Head(head.weights, round(head.bias - float(line), 3))
