"""What a record is found by: its terms, weighted as in Okapi BM25, its speaker and its dates."""

import math
from collections.abc import Mapping
from datetime import datetime
from typing import TypeVar

import numpy as np

from memories.index.keys import day_keys, month_keys, speaker_key
from memories.language.dates import find_periods

Amount = TypeVar("Amount", float, np.ndarray)

SATURATION = 1.2
LENGTH_PENALTY = 0.4
# A fixed length stands in for the average, so that a posting never needs rewriting.
USUAL_TERMS = 16
# Every record has this key, so records are counted as any term is.
EVERY_RECORD = "*"


def postings(counts: Mapping[str, int], text: str, speaker: str, time: datetime) -> dict[str, float]:
    length = sum(counts.values())
    found = {term: strength(count, length) for term, count in counts.items()}
    for start, end in [(time, time), *((period.start, period.end) for period in find_periods(text, time))]:
        months = month_keys(start, end)
        found |= dict.fromkeys(day_keys(start, end) | (months if len(months) <= 3 else set()), 1.0)
    return found | {EVERY_RECORD: 1.0} | ({key: 1.0} if (key := speaker_key(speaker)) else {})


def strength(count: Amount, length: Amount) -> Amount:
    return count * (SATURATION + 1) / (count + SATURATION * (1 + LENGTH_PENALTY * (length / USUAL_TERMS - 1)))


def rarity(holding: int, records: int) -> float:
    """Inverse document frequency, from near 0 for a term in every record to 1 for a term in one or none."""
    records = max(records, holding, 20)
    return math.log((records + 1) / (max(holding, 1) + 0.5)) / math.log((records + 1) / 1.5)
