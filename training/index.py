"""A world's index in memory, with the same lookups as the one in PostgreSQL."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from uuid import UUID

import numpy as np

from inference.engines import Embedder, Vectors
from memories.index.chunking import chunks
from memories.index.parts import embed_records
from memories.index.postings import postings
from memories.index.readings import read
from memories.recall.entries import Counts, Entry
from training.worlds import World


class ListIndex:
    def __init__(self, entries: Sequence[Entry], keys: Sequence[Mapping[str, float]]) -> None:
        self.entries, self._keys = entries, keys
        self._postings: dict[str, dict[int, float]] = defaultdict(dict)
        self._turns = defaultdict(list)
        for row, entry in enumerate(entries):
            self._turns[entry.conversation, entry.position].append(row)
            for term, strength in keys[row].items():
                self._postings[term][row] = strength
        vectors = [entry.vectors for entry in entries if entry.vectors is not None]
        self._vectors, self._starts = np.concatenate(vectors), np.cumsum([0, *map(len, vectors[:-1])])

    def only(self, rows: Sequence[int]) -> "ListIndex":
        return ListIndex([self.entries[row] for row in rows], [self._keys[row] for row in rows])

    def count(self, terms: Collection[str]) -> Counts:
        return Counts(len(self.entries), {term: len(self._postings.get(term, ())) for term in terms})

    def search(self, weights: Mapping[str, float], vector: Vectors | None, limit: int) -> list[Entry]:
        scores: dict[int, float] = defaultdict(float)
        for term in sorted(weights):
            for row, strength in self._postings.get(term, {}).items():
                scores[row] += weights[term] * strength
        rankings = [sorted(scores, key=lambda row: -scores[row])]
        if vector is not None:
            rankings.append(np.argsort(-np.maximum.reduceat(self._vectors @ vector, self._starts)).tolist())
        rows = {row for ranking in rankings for row in ranking[:limit]}
        for entry in (self.entries[row] for each in rankings for row in each[: limit // 2] if vector is not None):
            for step in () if entry.position is None else (-1, 0, 1, 2):
                rows.update(self._turns.get((entry.conversation, (entry.position or 0) + step), ()))
        return [self.entries[row] for row in sorted(rows)]


def index_of(world: World, embedder: Embedder) -> tuple[ListIndex, dict[UUID, frozenset[str]]]:
    """The index, and each entry's labels."""
    entries: list[Entry] = []
    labels, keys = {}, []
    positions: Counter[str] = Counter()
    for message in world.messages:
        label = message.fact_label
        positions[message.conversation] += not label
        for text in (message.text[start:end] for start, end in chunks(message.text)):
            entry = Entry(
                *(UUID(int=len(entries)), "fact" if label else "utterance", text, message.time, read(label, text)),
                *(embed_records(embedder, [(label, text)])[0], message.role, message.speaker, world.member),
                conversation=message.conversation,
                position=None if label else positions[message.conversation],
            )
            entries.append(entry)
            keys.append(postings(entry.terms, text, entry.speaker_key[1:], entry.time))
            labels[entry.id] = message.labels
    return ListIndex(entries, keys), labels
