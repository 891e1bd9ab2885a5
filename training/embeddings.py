"""An embedder that keeps its vectors on disk, so that a second run takes seconds."""

import sqlite3
from collections.abc import Sequence

import numpy as np

from inference.engines import Embedder, Vectors


class CachedEmbedder:
    def __init__(self, embedder: Embedder, path: str) -> None:
        self.name, self.dimensions, self.max_tokens = embedder.name, embedder.dimensions, embedder.max_tokens
        self._embedder = embedder
        self._database = sqlite3.connect(path, timeout=60)
        self._database.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")
        self._known = dict(self._database.execute("SELECT key, vector FROM vectors"))

    def embed(self, texts: Sequence[str], *, queries: bool = False) -> Vectors:
        keys = [f"{self.name} {queries} {text}" for text in texts]
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in self._known}:
            vectors = self._embedder.embed(list(new.values()), queries=queries)
            rows = [(key, vector.astype(np.float32).tobytes()) for key, vector in zip(new, vectors, strict=True)]
            with self._database:
                self._database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
            self._known.update(rows)
        return np.frombuffer(b"".join(self._known[key] for key in keys), np.float32).reshape(-1, self.dimensions)
