"""Models that keep their results on disk, so that a second run takes seconds."""

import sqlite3
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from inference.engines import Embedder, Reranker, Vectors
from inference.local.minilm.session import CHANGES, TUNING


class Kept:
    def __init__(self, path: str) -> None:
        self._database = sqlite3.connect(path, timeout=60)
        self._database.execute("PRAGMA synchronous = OFF")
        self._database.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")
        self._known = dict(self._database.execute("SELECT key, vector FROM vectors"))

    def of(self, prefix: str, texts: Sequence[str], make: Callable[[list[str]], Vectors]) -> Vectors:
        keys = [f"{prefix} {text}" for text in texts]
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in self._known}:
            made = make(list(new.values()))
            rows = [(key, each.astype(np.float32).tobytes()) for key, each in zip(new, made, strict=True)]
            with self._database:
                self._database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
            self._known.update(rows)
        return np.frombuffer(b"".join(self._known[key] for key in keys), np.float32)


class CachedEmbedder:
    def __init__(self, embedder: Embedder, kept: Kept) -> None:
        self.name, self.dimensions, self.max_tokens = embedder.name, embedder.dimensions, embedder.max_tokens
        self._embedder, self._kept = embedder, kept

    def embed(self, texts: Sequence[str], *, queries: bool = False) -> Vectors:
        flat = self._kept.of(f"{self.name} {queries}", texts, lambda new: self._embedder.embed(new, queries=queries))
        return flat.reshape(-1, self.dimensions)


class CachedReranker:
    # So that the weights do not depend on the machine that fits them.
    tokens_a_second = float("inf")

    def __init__(self, reranker: Reranker, kept: Kept, tuning: Path = TUNING) -> None:
        self.name = f"{reranker.name} {zlib.crc32(tuning.read_bytes())}"
        self.of_changes = reranker.of_changes and CachedReranker(reranker.of_changes, kept, CHANGES)
        self.is_tuned, self._reranker, self._kept = reranker.is_tuned, reranker, kept

    def score(self, question: str, texts: Sequence[str]) -> Vectors:
        return self._kept.of(f"{self.name} {question} |", texts, lambda new: self._reranker.score(question, new))
