"""The candidates for one question, and how each matches it: by meaning, by words, and clause by clause."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from uuid import UUID

import numpy as np

from inference.engines import Vectors
from inference.vectors import unit
from memories.index.postings import strength
from memories.language.phrases import SAID
from memories.language.script import Span
from memories.language.search_terms import terms_of
from memories.recall.entries import Entry
from memories.recall.query import Query


class Pool:
    """Arrays have a row for each entry, or for each clause: entry `i`'s clauses begin at row `starts[i]`."""

    def __init__(self, query: Query, entries: Sequence[Entry], reranked: Mapping[UUID, float] | None = None) -> None:
        self.query, self.entries, self.reranked = query, entries, reranked or {}
        # How well each answers: by the reranker where it has read the entry, and otherwise as the router expects.
        self.answers = np.zeros(len(entries), np.float32)
        self.said = SAID.columns([entry.reading.cues for entry in entries])
        self.is_assistant = self.each([entry.role == "assistant" for entry in entries])
        sizes = [len(entry.clauses) for entry in entries]
        self.starts, self.owners = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(entries)), sizes)
        self._clauses = [clause for entry in entries for clause in entry.clauses]
        self.clause_asks = self.each([clause.asks for clause in self._clauses])
        self.clause_is_own = self.each([clause.is_own for clause in self._clauses])
        # An episode retells its messages, so it is neither a later value than theirs nor a further step from them.
        self.retells = self.each([entry.kind == "episode" for entry in entries])
        self.only_asks = self.each([entry.reading.only_asks for entry in entries])
        # What people have told, as against asked or been told.
        self.is_told = (1 - self.is_assistant) * (1 - self.only_asks)
        self._match_words()
        self._match_meaning()

    def each(self, values: Sequence[float]) -> Vectors:
        return np.array(values, np.float32)

    def sounds_like(self, sort: str) -> Vectors:
        return self.each([entry.sounds_like[sort] for entry in self.entries])

    def best_clause(self, by_clause: Vectors) -> Vectors:
        return np.maximum.reduceat(by_clause, self.starts)

    @cached_property
    def conversations(self) -> np.ndarray:
        """A number for each entry's conversation."""
        numbers: dict[object, int] = {}
        return np.array([numbers.setdefault(entry.conversation or entry.id, len(numbers)) for entry in self.entries])

    @cached_property
    def alike_earlier(self) -> Vectors:
        """How like each entry is to each one that was told before it."""
        times = np.array([entry.time.timestamp() for entry in self.entries])
        return self.wholes @ self.wholes.T * (times[:, None] > times) * self.is_told

    @cached_property
    def replies_match(self) -> Vectors:
        """How well the assistant's reply to each entry matches. It often names what the member only alluded to."""
        matches = zip(self.entries, (self.keywords + self.whole_meaning).tolist(), strict=True)
        replies: dict[tuple, float] = {
            (e.conversation, e.position - 1): match for e, match in matches if e.role != "user" and e.position
        }
        return self.each([replies.get((entry.conversation, entry.position), 0) for entry in self.entries])

    @cached_property
    def focus(self) -> np.ndarray:
        """The row of each entry's clause that matches best."""
        return np.lexsort((-(self.clause_meaning + self.clause_words), self.owners))[self.starts]

    def focus_span(self, row: int) -> Span:
        return self._clauses[self.focus[row]].span

    @cached_property
    def other_speaker(self) -> Vectors:
        """1 where the question names another speaker. A half where it says "my" and another member spoke."""
        query = self.query
        if not query.speakers:
            others = [not e.speaker and e.speaker_key not in ("", query.asker) for e in self.entries]
            return self.each(others) * max(query.cues["about_me"], query.cues["mine"]) / 2
        # In a transcript a name is mostly a greeting. Elsewhere it says whom the words are about.
        named = {terms_of(key[1:])[0] for key in query.speakers}
        about = [named & e.terms.keys() and not (e.speaker and e.kind == "utterance") for e in self.entries]
        return self.each(
            [not (is_about or e.speaker_key in query.speakers) for e, is_about in zip(self.entries, about, strict=True)]
        )

    @cached_property
    def new_names(self) -> list[frozenset[str]]:
        """Each entry's names and codes, but for the question's own and the speakers'."""
        speakers = {terms_of(key[1:])[0] for key in {entry.speaker_key for entry in self.entries} if key}
        known = speakers | self.query.term_weights.keys()
        return [entry.names - known for entry in self.entries]

    @cached_property
    def gives_name(self) -> Vectors:
        return self.each([bool(names) for names in self.new_names])

    def _match_words(self) -> None:
        weights = self.query.term_weights or {"": 1.0}
        self.weights = self.each(list(weights.values())) / sum(weights.values())
        counts = np.array(
            [[entry.terms.get(term, 0) for entry in self.entries] for term in weights], np.float32
        ).T.copy()
        self.lengths = self.each([sum(entry.terms.values()) for entry in self.entries])
        self.held = np.minimum(counts, 1)
        self.keywords = strength(counts, self.lengths[:, None]) @ self.weights
        shares = dict(zip(weights, self.weights.tolist(), strict=True))
        self.clause_words = self.each([sum(map(shares.__getitem__, shares.keys() & c.terms)) for c in self._clauses])

    def _match_meaning(self) -> None:
        """An entry that has no vectors yet is taken to match in meaning as well as it does in words."""
        meaning = self.query.meaning
        dimensions = meaning.vectors.shape[1] if meaning else 1
        self.wholes = np.zeros((len(self.entries), dimensions), np.float32)
        self.clauses = np.zeros((len(self.owners), dimensions), np.float32)
        embedded = np.zeros(len(self.entries), bool)
        for row, entry in enumerate(self.entries if meaning else ()):
            if entry.vectors is not None:
                start, count = self.starts[row], len(entry.clauses)
                embedded[row], self.wholes[row] = True, entry.vectors[0]
                # After an upgrade, a text may be cut in other places than when it was embedded.
                fits = len(entry.vectors) == count + 1
                self.clauses[start : start + count] = entry.vectors[1:] if fits else entry.vectors[0]
        asked, changing = np.zeros((1, dimensions), np.float32), np.zeros(dimensions, np.float32)
        if meaning:
            asked, changing = meaning.calibration.questions(meaning.vectors), meaning.calibration.changing
            self.wholes = meaning.calibration.statements(self.wholes) * embedded[:, None]
            self.clauses = meaning.calibration.statements(self.clauses) * embedded[self.owners, None]
        self.whole_meaning = np.where(embedded, self.wholes @ asked[0], self.keywords)
        self.clause_meaning = np.where(embedded[self.owners], self.clauses @ asked[0], self.clause_words)
        self.sentence_meaning = np.where(embedded, (self.wholes @ asked.T).max(1), self.keywords)
        expected = meaning.expected if meaning else asked[0]
        as_expected = (self.wholes @ expected + self.best_clause(self.clauses @ expected)) / 2
        self.expected_meaning = np.where(embedded, as_expected, self.keywords)
        # Look-alikes differ in what is left once all that they share is taken out.
        self.distinct = unit(self.wholes - self.wholes.sum(0) / (embedded.sum() + 5)) * embedded[:, None]
        self.distinct_meaning = np.where(embedded, self.distinct @ asked[0], self.keywords)
        # Some records are a little like everything.
        self.hub = self.wholes @ self.wholes.sum(0) / (len(self.entries) + 5)
        self.changing = self.best_clause(self.clauses @ changing)
