"""Takes a bounded set of candidates from the index."""

from collections.abc import Collection, Sequence

from memories.language.schedules.mentions import SPELT_OUT
from memories.recall.entries import Entry, Index
from memories.recall.pool import Pool
from memories.recall.query import Query

EACH_LOOKUP = 50
EACH_HOP = 16
MOST_NAMES = 8


def gather(query: Query, index: Index, depth: int = 0) -> Pool | None:
    vector = query.meaning.vectors[0] if query.meaning else None
    entries = _distinct(index.search(query.term_weights | query.key_weights, vector, max(EACH_LOOKUP, depth)))
    return Pool(query, entries) if entries else None


def widen(pool: Pool, names: Collection[str], index: Index) -> Pool:
    """Add records that hold these names, best those that hold the question's words too. Rows keep their numbers."""
    if not names or len(pool.entries) >= pool.query.counts.records:
        return pool
    weights = {term: weight / 3 for term, weight in pool.query.term_weights.items()}
    weights |= dict.fromkeys(sorted(names)[:MOST_NAMES], 1.0)
    known = {entry.id for entry in pool.entries}
    new = [e for e in _distinct(index.search(weights, None, EACH_HOP)) if e.id not in known and e.terms.keys() & names]
    return Pool(pool.query, [*pool.entries, *new], pool.reranked) if new else pool


def _distinct(entries: Sequence[Entry]) -> list[Entry]:
    """A fact in the very words of a message would only be its rival. It comes back with it, as evidence."""
    said: dict[object, str] = {}
    for entry in entries:
        if entry.kind == "utterance":
            said[entry.conversation] = f"{said.get(entry.conversation, '')}\n{entry.text.casefold()}"
    return [e for e in entries if e.kind != "fact" or _as_typed(e.text) not in said.get(e.conversation, "")]


def _as_typed(fact: str) -> str:
    return SPELT_OUT.sub("", fact).rstrip(".。").casefold()
