"""After the reply: does it state something that memory did not give?"""

import re
from collections.abc import Sequence
from datetime import timedelta

from memories.language.dates import with_dates
from memories.language.names import names
from memories.language.search_terms import terms, with_kinds
from memories.language.specifics import unsupported
from memories.recall.evidence import quoted
from memories.recall.values import Item, Recall

# The first few lines may answer in other words. One further down must share words with the question.
TRUSTED_LINES = 3
SHARE_OF_WORDS = 0.5
_OWNER = re.compile(r"(?i)\b(?:my|our) (\w+)['’]s\b")


def not_from_memory(reply: str, recall: Recall, conversation: Sequence[str]) -> bool:
    """Whether an answer to a personal question states a name, number or code that nothing bearing on it holds.

    `conversation` is the prompt's turns, with the evidence in them or without.
    """
    if not recall.personal:
        return False
    evidence = tuple(quoted(item) for item in recall.items)
    known = [line for turn in conversation for line in turn.splitlines() if not line.endswith(evidence)]
    for item in _bearing(recall):
        # The member's zone may put it on the day before or after.
        days = {f"{item.time + timedelta(hours=hours):%A %Y-%m-%d}" for hours in (-12, 0, 14)}
        known += [with_dates(item.text, item.time), item.note, *days]
    return bool(unsupported(reply, "\n".join(known + [item.speaker for item in recall.items])))


def _bearing(recall: Recall) -> Sequence[Item]:
    """Asked what was never told, a weak model borrows a name or number from a line about something else."""
    if recall.verdict == "found":
        return recall.items
    if recall.is_beside_the_point:
        return []
    asked = set(terms(recall.asked))
    named = set(terms(" ".join([*names(recall.asked), *_OWNER.findall(recall.asked)])))
    held = [set(with_kinds(terms(f"{item.speaker} {item.note} {item.text}"))) for item in recall.items]
    about = [item for item, words in zip(recall.items, held, strict=True) if named <= words]
    # A name in the best line about them may lead to the answer: "Mei's teacher is Ms Roy", "Ms Roy charges 20".
    bridges = set(terms(" ".join(names(about[0].text)))) if about else set()
    return [
        item
        for place, (item, words) in enumerate(zip(recall.items, held, strict=True))
        if (named <= words or bridges & words)
        and (place < TRUSTED_LINES or len(asked & words) >= SHARE_OF_WORDS * len(asked))
    ]
