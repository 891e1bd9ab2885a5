"""A long message of several sentences tells more than it asks, so it is matched as a statement."""

import numpy as np

from inference.engines import Vectors
from memories.recall.pool import Pool

LEAST_SENTENCES = 3
# The scorer's signals that hold for any message. The others suit a question.
_OF_VOICE = {"other_speaker", "assistant", "assistant_asked", "only_asks", "focus_asks", "supposed", "reacting"}


def applies(pool: Pool) -> bool:
    return pool.query.meaning is not None and len(pool.query.meaning.vectors) > LEAST_SENTENCES


def of_voice(found: dict[str, Vectors]) -> dict[str, Vectors]:
    return {name: values * (name in _OF_VOICE) for name, values in found.items()}


def reminder_signals(pool: Pool, found: dict[str, Vectors]) -> dict[str, Vectors]:
    meaning = pool.query.meaning
    assert meaning
    whole, *sentences = meaning.calibration.statements(meaning.vectors)
    # People open with small talk, and come to the point.
    ending = np.mean(sentences[len(sentences) // 2 :] or [whole], 0)
    return {
        "alike": _standard(pool.distinct @ whole),
        "like_the_ending": _standard(pool.distinct @ ending),
        "expected": _standard(pool.expected_meaning),
        "keywords_lead": found["keywords_lead"],
        "hub": pool.hub,
    }


def _standard(values: Vectors) -> Vectors:
    return (values - values.mean()) / (values.std() + 0.02)
