"""How the candidates bear on one of them, the leader: what they share with it, and what they add."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from inference.engines import Vectors
from memories.recall.pool import Pool


@dataclass(frozen=True)
class Links:
    """A value for each candidate, which is 0 for the leader itself and for what no person told."""

    alike: Vectors
    # The rarest name or code, and the rarest other word, that both hold and the question lacks.
    name: Vectors
    word: Vectors
    # The rarest of either that is in the leader's matching clause, since a hurried message tells several things.
    focus_word: Vectors


def links_to(pool: Pool, leader: int) -> Links:
    others = pool.is_told * (1 - pool.retells) * (np.arange(len(pool.entries)) != leader)
    terms = pool.entries[leader].terms.keys() - pool.query.term_weights.keys()
    shared = [
        terms & entry.terms.keys() if counts else set() for entry, counts in zip(pool.entries, others, strict=True)
    ]
    holders = Counter(term for common in shared for term in common)
    name, word, focus_word = np.zeros((3, len(shared)), np.float32)
    in_focus = pool.entries[leader].clauses[pool.focus[leader] - pool.starts[leader]].terms
    for row, common in enumerate(shared):
        for term in common:
            rarity = (1 if len(term) > 1 else 0.3) / holders[term]
            focus_word[row] = max(focus_word[row], rarity * (term in in_focus))
            if term in pool.new_names[leader] or term in pool.new_names[row]:
                name[row] = max(name[row], holders[term] ** -0.5)
            else:
                word[row] = max(word[row], rarity)
    alike = pool.best_clause(pool.clauses @ pool.clauses[pool.focus[leader]])
    return Links(alike.clip(0) * others, name, word, focus_word)
