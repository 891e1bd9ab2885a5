"""What each head learns from, in the order in which they depend on each other."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from inference.engines import Reranker, Vectors
from memories.recall import hops, reminding, reranking, stopping, verdict
from memories.recall.pool import Pool
from memories.recall.ranking import WORTH_A_HOP, first_scores, follow, score
from memories.recall.router import Router
from memories.recall.router.head import Head, Signals, softmax
from memories.recall.signals import signals
from memories.recall.succession import WORTH_CHECKING, newest_first, successor_signals, with_changes
from training.cases import Case
from training.fitting import choice, fit, least_squares, yes_or_no
from training.worlds import tunes_the_reranker

# The errors that each yes-or-no head is allowed on the training cases. A wrong `none` is the worst.
NEEDED_BUT_REFUSED = 0.02
RELATED_BUT_REFUSED = 0.001
UNKNOWN_BUT_FOUND, UNKNOWN_BUT_ROUGHLY_FOUND = 0.045, 0.1
# A fact says one thing in plain words, so its reader soon sees if that is not what was asked.
UNKNOWN_BUT_FOUND_AMONG_FACTS = 0.09
NEEDED_BUT_HIDDEN = 0.045
# A stale value does more harm than a current one in second place.
CHANGE_WEIGHT, CHECKED_CHANGE_WEIGHT = 6, 3
AFTER_CHECKING = ("first", "changes", "stays", "is_change", "sounds_new", "asks_")
UNTRAINED = Head({})
# Each case's candidates and their scores, after the hops.
Followed = Mapping[Case, tuple[Pool, Vectors]]


def train(cases: Sequence[Case], probes: Sequence[Case], changing: Sequence[Case], reranker: Reranker) -> Router:
    """The heads that lean on the reranker learn only from the worlds that it was not tuned on."""
    answerable = [case for case in cases if case.evidence.any()]
    whole = [case for case in answerable if case.variant == "whole"]
    fresh = [case for case in cases if not tunes_the_reranker(case.world)]
    router = Router(fit_scorer(answerable), fit_reminder(whole), *[UNTRAINED] * 11)
    for case in [*cases, *probes]:
        # Of a probe, only the best answer is wanted.
        most = reranking.FEWEST if case.example.kind in ("personal", "general") else reranking.MOST
        reranking.read(case.pool, router.scorer(signals(case.pool)), reranker, most)
    router = replace(router, stand_in=fit_stand_in(cases))
    router = replace(router, rescorer=fit_rescorer([case for case in fresh if case.evidence.any()], router))
    router = replace(router, hop=fit_hop(whole, router))
    router = replace(router, bridge=fit_bridge(whole, router))
    followed = {case: follow(case.pool, case.index, router)[:2] for case in cases}
    unread = {case: follow(Pool(case.pool.query, case.pool.entries), case.index, router)[:2] for case in cases}
    # Only among friends is a question put about one speaker that the other's words would answer.
    among_friends = [case for case in cases if case.world.startswith("friends")]
    router = replace(
        router,
        successor=fit_successor({case: followed[case] for case in answerable}),
        need=fit_need([*cases, *probes], router),
        related=fit_related(cases),
        cover=fit_cover({case: followed[case] for case in [*fresh, *among_friends]}, UNKNOWN_BUT_FOUND),
        rough_cover=fit_cover(unread, UNKNOWN_BUT_ROUGHLY_FOUND),
    )
    shown = {case: followed[case] for case in whole if not tunes_the_reranker(case.world)}
    checked = fit_checked_successor([*unseen_changes(whole), *changing], router, reranker)
    return replace(router, show=fit_show(shown, router), checked_successor=checked)


def unseen_changes(cases: Sequence[Case]) -> list[Case]:
    return [case for case in cases if case.world.startswith(("lived", "rushed", "home"))]


def weight(case: Case) -> float:
    """Generated worlds and variants repeat themselves, and the worlds with replies ask of each line several times."""
    is_repetitive = case.world.startswith(("look-alikes", "replies"))
    return (0.4 if is_repetitive else 1) * (1 if case.variant == "whole" else 0.4)


def _matches(case: Case) -> Vectors:
    """A stale record is a good match too. Putting it second is the successor head's work."""
    return case.evidence + case.stale * (case.example.kind == "update")


def fit_scorer(cases: Sequence[Case]) -> Head:
    targets = [*map(_matches, cases)]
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


def fit_reminder(cases: Sequence[Case]) -> Head:
    cases = [case for case in cases if reminding.applies(case.pool)]
    examples = [reminding.reminder_signals(case.pool, signals(case.pool)) for case in cases]
    return Head(fit(examples, choice([*map(_matches, cases)], [1] * len(cases)), 0.02, against=("hub",)).weights)


def fit_stand_in(cases: Sequence[Case]) -> Head:
    examples, answers = [], []
    for pool in (case.pool for case in cases if case.pool.reranked):
        rows = [row for row, entry in enumerate(pool.entries) if entry.id in pool.reranked]
        examples.append({name: values[rows] for name, values in signals(pool).items()})
        answers += [pool.reranked[pool.entries[row].id] for row in rows]
    return fit(examples, least_squares(answers), 0.01, either=examples[0])


def fit_rescorer(cases: Sequence[Case], router: Router) -> Head:
    examples = [reranking.second_signals(case.pool, *first_scores(case.pool, router)) for case in cases]
    gradient = choice([*map(_matches, cases)], [*map(weight, cases)])
    return Head(fit(examples, gradient, 0.001, either=("surprise_of_speaker",)).weights)


def _first_hop(case: Case, router: Router) -> tuple[dict[int, float], list[int]]:
    leaders = hops.leaders_of(case.pool, score(case.pool, router))
    return leaders, [next(iter(leaders))]


def fit_hop(cases: Sequence[Case], router: Router) -> Head:
    chains = [case.example.kind == "multihop" and not case.pool.query.speakers for case in cases]
    examples = [hops.hop_signals(case.pool, *_first_hop(case, router)) for case in cases]
    return fit(examples, yes_or_no(chains), 0.01, against=("about_a_speaker", "long", "dated"))


def fit_bridge(cases: Sequence[Case], router: Router) -> Head:
    """Among the questions that hop: with the leader set aside, which record comes next?"""
    examples, targets, offsets = [], [], []
    for case in cases:
        leaders, path = _first_hop(case, router)
        scores, target = score(case.pool, router), case.evidence + case.stale
        if target[path[0]] and target.sum() > 1:
            scores[path], target[path] = -100, 0
        if router.hop.chance(hops.hop_signals(case.pool, leaders, path)) >= WORTH_A_HOP:
            examples.append(hops.bridge_signals(case.pool, leaders, path))
            targets.append(target)
            offsets.append(scores)
    return Head(fit(examples, choice(targets, [1] * len(targets), offsets), 0.003).weights)


def fit_successor(followed: Followed) -> Head:
    examples, targets, weights = [], [], []
    for case, (pool, scores) in followed.items():
        evidence, stale = case.among(case.example.evidence, pool), case.among(case.example.stale, pool)
        for leader in np.flatnonzero(evidence + stale):
            rows, found = successor_signals(pool, scores, int(leader))
            replaced = stale[leader] and not evidence[leader] and case.example.kind == "update"
            if (target := evidence[rows] if replaced else (rows == leader).astype(np.float32)).any():
                examples.append(found)
                targets.append(target)
                weights.append(weight(case) * (CHANGE_WEIGHT if replaced or case.example.kind == "exception" else 1))
    against = ("hub", "same_talk", "supposed")
    return Head(fit(examples, choice(targets, weights), 0.01, against, either=("stays",)).weights)


def fit_checked_successor(cases: Sequence[Case], router: Router, reranker: Reranker) -> Head:
    examples, targets, weights = [], [], []
    for case in cases:
        reranking.read(case.pool, router.scorer(signals(case.pool)), reranker)
        pool, scores, _ = follow(case.pool, case.index, router)
        evidence, stale = case.among(case.example.evidence, pool), case.among(case.example.stale, pool)
        for leader in np.flatnonzero((evidence + stale) * (softmax(scores) > WORTH_CHECKING)):
            rows, found = successor_signals(pool, scores, int(leader))
            if checked := with_changes(pool, rows, found, router.successor, reranker):
                rows, found = checked
                replaced = stale[leader] and not evidence[leader] and case.example.kind == "update"
                if (target := (evidence + stale)[rows].clip(max=1) * ((rows == leader) != replaced)).any():
                    # Beside the reranker, a successor's other signals earn no more than their sum does.
                    examples.append({name: found[name] for name in found if name.startswith(AFTER_CHECKING)})
                    targets.append(target)
                    weights.append(CHECKED_CHANGE_WEIGHT if replaced else 1)
    return Head(fit(examples, choice(targets, weights), 0.002, either=("stays",)).weights)


def fit_need(cases: Sequence[Case], router: Router) -> Head:
    for case in cases:
        first_scores(case.pool, router)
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


def fit_cover(followed: Followed, wrongly_found: float) -> Head:
    examples, covered, kept = [], [], []
    for case, (pool, scores) in followed.items():
        leads = case.among(case.example.evidence | case.example.stale, pool)[np.argsort(-scores)[: verdict.BEST]].any()
        if case.example.kind == "unknown" or (leads and case.example.kind != "implicit"):
            examples.append(verdict.cover_signals(pool, scores))
            covered.append(bool(leads))
            kept.append(case)
    against = [name for name in examples[0] if name.startswith("lacks") or name.endswith("only")]
    against += [
        "owner_missing",
        "name_missing",
        "wrong_owner",
        "defines_another",
        "other_speaker",
        "focus_asks",
        "amount_in_doubt",
        "open_words",
        "asks_at_length",
        "unheard_words",
        "same_topic",
    ]
    # The worlds with replies ask of untold details far more often than members do, and would make every answer unsure.
    weights = [weight(case) * (0.4 if case.example.reply else 1) for case in kept]
    head = fit(examples, yes_or_no(covered, weights), 0.005, against)
    is_usual = [case.variant == "whole" and not (case.example.reply or case.pool.query.speakers) for case in kept]
    unknown = [each for each, yes, counts in zip(examples, covered, is_usual, strict=True) if counts and not yes]
    head = _shifted(head, [each for each in unknown if each["a_fact_answers"] <= 0], 1 - wrongly_found)
    among_facts = [each for each in unknown if each["a_fact_answers"] > 0]
    return _reweighted(head, "a_fact_answers", among_facts, UNKNOWN_BUT_FOUND_AMONG_FACTS)


def fit_show(followed: Followed, router: Router) -> Head:
    """A piece of evidence is needed once, so only the first record that holds it counts."""
    examples, needed = [], []
    for case, (pool, scores) in followed.items():
        if not case.pool.query.speakers and not case.pool.query.is_long:
            cover = router.cover.chance(verdict.cover_signals(pool, scores))
            scores, left = newest_first(pool, scores, router)[0], set(case.example.evidence)
            examples.append(stopping.show_signals(pool, scores, cover))
            for labels in (case.labels[pool.entries[row].id] for row in stopping.best_rows(pool, scores)):
                needed.append(bool(labels & left))
                left -= labels
    head = fit(examples, yes_or_no(needed), 0.003, against=("behind", "place", "covered"))
    line = np.quantile(np.concatenate([head(each) for each in examples])[needed], NEEDED_BUT_HIDDEN)
    return Head(head.weights, round(head.bias - float(line), 3))


def _shifted(head: Head, examples: Sequence[Signals], share_below: float) -> Head:
    """Moved so that this share of the examples gets a no."""
    line = np.quantile([head(each)[0] for each in examples], share_below)
    return Head(head.weights, round(head.bias - float(line), 3))


def _reweighted(head: Head, name: str, examples: Sequence[dict[str, float]], share_above: float) -> Head:
    """With that signal's weight changed so that this share of the examples gets a yes."""
    change = np.quantile([-head(each)[0] / each[name] for each in examples], share_above)
    return Head({**head.weights, name: round(head.weights[name] + float(change), 3)}, head.bias)
