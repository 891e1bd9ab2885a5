"""Embeddings from a model on this machine."""

from collections.abc import Sequence

from inference.engines import ModelError, Vectors
from inference.local.encoder import Encoder
from inference.vectors import join_parts, split_evenly
from inference.words import _


class LocalEmbedder:
    def __init__(self, name: str, encoder: Encoder, query_prefix: str = "") -> None:
        if not encoder.pools:
            raise ModelError(_("it is not an embedding model."))
        self.name, self.dimensions, self.max_tokens = name, encoder.dimensions, encoder.max_tokens
        self._encoder = encoder
        self._query_prefix = encoder.tokenize(query_prefix)

    def embed(self, texts: Sequence[str], *, queries: bool = False) -> Vectors:
        parts = [(owner, part) for owner, text in enumerate(texts) for part in self._parts(text, queries)]
        vectors = self._encoder.encode([part for _, part in parts], is_question=queries)
        return join_parts(vectors, [owner for owner, _ in parts], len(texts))

    def close(self) -> None:
        self._encoder.close()

    def _parts(self, text: str, is_query: bool) -> list[list[int]]:
        encoder = self._encoder
        opening = encoder.opening + (self._query_prefix if is_query else [])
        tokens = encoder.tokenize(text) or encoder.tokenize(".")
        room = self.max_tokens - len(opening) - len(encoder.closing)
        return [opening + part + encoder.closing for part in split_evenly(tokens, room)]
