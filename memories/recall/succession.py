"""Puts "I've moved to Leeds" ahead of "I live in York", though the old words fit the question better."""

import numpy as np

from inference.engines import Reranker, Vectors
from memories.recall import changes
from memories.recall.aim import defined_by
from memories.recall.links import links_to
from memories.recall.pool import Pool
from memories.recall.router import Router
from memories.recall.router.head import Head, softmax

LEADERS, MOST_LEADERS = 3, 5
# Crumbs from a leader would outweigh all that is known of the lesser candidates.
LEAST_SHARE, SURE_SHARE = 0.2, 0.6
WORTH_CHECKING, OUT_OF_REACH = 0.15, -5.0


def newest_first(
    pool: Pool, scores: Vectors, router: Router, reranker: Reranker | None = None
) -> tuple[Vectors, set[int]]:
    """Each leader hands its chance on to whatever probably replaced it. With the rows that were, most likely."""
    chances, inherited, replaced, overtaken = softmax(scores), np.zeros_like(scores), [], set()
    waiting, worth_checking = np.argsort(-scores)[:LEADERS].tolist(), min(WORTH_CHECKING, chances.max())
    for _ in range(MOST_LEADERS):
        if not waiting:
            break
        waiting.remove(leader := min(waiting, key=lambda row: pool.entries[row].time))
        rows, signals = successor_signals(pool, scores, leader)
        head, may_check = router.successor, reranker and chances[leader] >= worth_checking
        if reranker and may_check and (checked := with_changes(pool, rows, signals, head, reranker)):
            (rows, signals), head = checked, router.checked_successor
        shares = softmax(head(signals))[1:]
        handed = chances[leader] * shares * (shares > LEAST_SHARE)
        if handed.any():
            replaced.append((leader, chances[leader], rows[1:][handed.argmax()]))
            overtaken |= {int(leader)} if shares.max() > SURE_SHARE else set()
        chances[leader] -= handed.sum()
        # A record replaces one thing, so it keeps only the most that any leader hands it.
        more = (handed - inherited[rows[1:]]).clip(0)
        chances[rows[1:]] += more
        inherited[rows[1:]] += more
        # What was moved once may have been moved again.
        if head is router.checked_successor:
            waiting += [row for row in rows[1:][more >= worth_checking].tolist() if row not in waiting]
    # Each keeps a place just behind its successor: as the earlier value, or in case the head is wrong.
    for leader, before, successor in reversed(replaced):
        chances[leader] = max(chances[leader], min(before, 0.99 * chances[successor]))
    return np.log(chances.clip(1e-30)), overtaken


def with_changes(
    pool: Pool, rows: np.ndarray, signals: dict[str, Vectors], head: Head, reranker: Reranker
) -> tuple[np.ndarray, dict[str, Vectors]] | None:
    """The leader and its likeliest successors, with what the reranker makes of each. None if it read none."""
    logits = head(signals)
    likely = [at for at in np.argsort(-logits).tolist() if at and logits[at] - logits.max() > OUT_OF_REACH]
    if (read := changes.read(pool, rows[0], rows[likely].tolist(), reranker)) is None:
        return None
    kept = [0, *likely[: len(read)]]
    found = {"first": logits[kept] - logits[0], "changes": np.concatenate([[0], read]).astype(np.float32)}
    return rows[kept], {name: values[kept] for name, values in signals.items()} | found


def successor_signals(pool: Pool, scores: Vectors, leader: int) -> tuple[np.ndarray, dict[str, Vectors]]:
    """The leader, which stands for "nothing replaced it", then what the same speaker said later, and not for once."""
    old, said, asked = pool.entries[leader], pool.said, pool.query.cues
    lasting = np.flatnonzero(pool.is_told * (1 - pool.retells) * (said["one_off"] <= said["standing"])).tolist()
    later = [
        row for row in lasting if (new := pool.entries[row]).time > old.time and new.speaker_key == old.speaker_key
    ]
    later = [row for row in later if said["change"][row] or not _defines_another(pool, leader, row)]
    # Nothing that was said afterwards changes what happened in March.
    for past in (each for each in pool.query.periods if each.start <= old.time < each.end <= pool.query.time):
        later = [row for row in later if pool.entries[row].time < past.end]
    rows, links = np.array([leader, *later]), links_to(pool, leader)
    is_change = np.maximum((pool.sounds_like("change") + 0.3).clip(0, 1.3), 0.7 * said["change"])
    rivals = np.sort(scores[later])
    of_successor = {
        "place": -np.log1p(len(rivals) - np.searchsorted(rivals, scores, side="right")),
        "score": np.maximum(scores - scores[leader], -10).clip(max=0),
        "hub": pool.hub,
        "same_keywords": pool.held @ (pool.held[leader] * pool.weights),
        "alike": links.alike,
        # Below 0 if it is more like some other earlier record, and so rather replaces that.
        "closest": pool.alike_earlier[:, leader] - pool.alike_earlier.max(1),
        "linked_change": np.maximum(links.name, links.word) * is_change,
        "asked_change": pool.expected_meaning.clip(0) * is_change,
        "name": links.name,
        "word": links.word,
        "focus_word": links.focus_word,
        "reply": pool.replies_match,
        "changing": pool.changing,
        "sounds_changed": pool.sounds_like("change"),
        "answers": pool.answers,
        "expected": pool.expected_meaning,
        "fits_both": np.minimum(pool.expected_meaning, links.alike),
        "supposed": said["supposed"],
        "both_numbers": said["number"] * said["number"][leader],
        "gives": np.maximum(asked["when"] * said["dated"], asked["amount"] * said["number"]),
        "gives_name": asked["name"] * pool.gives_name,
        "same_talk": pool.conversations == pool.conversations[leader],
    }
    of_leader = {
        "stays": 1,
        "rivals": np.log(len(rows)),
        "is_rule": said["standing"][leader],
        "is_change": said["change"][leader],
        "sounds_new": old.sounds_like["change"],
        "asks_past": asked["past"],
        "asks_earlier": asked["earlier"],
        "asks_promise": asked["promise"],
        "asks_advice": asked["advice"],
        "asks_date": bool(pool.query.periods),
        "about_a_speaker": bool(pool.query.speakers),
        "asks_several": asked["several"],
        "long": pool.query.is_long,
    }
    is_leader = rows == leader
    return rows, {name: values[rows] * ~is_leader for name, values in of_successor.items()} | {
        name: np.float32(value) * is_leader for name, value in of_leader.items()
    }


def _defines_another(pool: Pool, leader: int, row: int) -> bool:
    """An employee number does not replace a desk number, however alike the two sentences are."""
    if not (old := _defined(pool, leader)) or old <= pool.entries[row].terms.keys():
        return False
    return bool(_defined(pool, row) - old)


def _defined(pool: Pool, row: int) -> set[str]:
    return defined_by(pool.entries[row].text[slice(*pool.focus_span(row))])
