"""Embeddings from an OpenAI-compatible server."""

import json
from collections.abc import Sequence

import numpy as np

from inference.catalogue import MINILM, QWEN_EMBEDDING
from inference.engines import ModelError, PromptTooLong, Vectors
from inference.remote.server import Server
from inference.remote.text import defuse, estimate_tokens
from inference.vectors import join_parts, split_evenly, unit
from inference.words import _

BATCH_TEXTS = 32
# Ollama silently cuts a text at the model's window, and few embedders have a smaller one than this.
DEFAULT_MAX_TOKENS = 256
SHORTEST_TO_SPLIT = 16


class RemoteEmbedder:
    def __init__(self, server: Server, model: str) -> None:
        """Calls the server once, to learn the size of its vectors."""
        self.server = server
        self._model = model
        self._query_prefix = QWEN_EMBEDDING.query_prefix if "qwen3-embedding" in model.lower() else ""
        self.max_tokens = MINILM.max_tokens if "paraphrase-multilingual" in model.lower() else DEFAULT_MAX_TOKENS
        self.dimensions = 0
        self.dimensions = self._request(["natmem"]).shape[1]
        self.name = f"server:{model}:{self.dimensions}"

    def embed(self, texts: Sequence[str], *, queries: bool = False) -> Vectors:
        parts = [(owner, part) for owner, text in enumerate(texts) for part in self._parts(defuse(text))]
        prefix = self._query_prefix if queries else ""
        vectors = [np.empty((0, self.dimensions), np.float32)]
        for start in range(0, len(parts), BATCH_TEXTS):
            vectors.append(self._embed([part for _, part in parts[start : start + BATCH_TEXTS]], prefix))
        return join_parts(np.concatenate(vectors), [owner for owner, _ in parts], len(texts))

    def close(self) -> None:
        """No connection outlives its call."""

    def _parts(self, text: str) -> list[str]:
        count = -(-estimate_tokens(text) // self.max_tokens)
        if count <= 1:
            return [text]
        return [part for piece in split_evenly(text, -(-len(text) // count)) for part in self._parts(piece)]

    def _embed(self, texts: list[str], prefix: str) -> Vectors:
        """If the server finds something too long, halve the batch, and then the text."""
        try:
            # Servers refuse an empty text.
            return self._request([prefix + (text.strip() or ".") for text in texts])
        except PromptTooLong:
            if len(texts) > 1:
                middle = len(texts) // 2
                return np.concatenate([self._embed(texts[:middle], prefix), self._embed(texts[middle:], prefix)])
            if len(texts[0]) < SHORTEST_TO_SPLIT:
                raise
            halves = split_evenly(texts[0], -(-len(texts[0]) // 2))
            return unit(self._embed(halves, prefix)).mean(axis=0, keepdims=True)

    def _request(self, texts: list[str]) -> Vectors:
        with self.server.post(
            "embeddings", {"model": self._model, "input": texts, "encoding_format": "float"}
        ) as reply:
            items = sorted(json.loads(reply.read())["data"], key=lambda item: item.get("index", 0))
            vectors = np.array([item["embedding"] for item in items], np.float32)
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
            raise ModelError(
                _("%(server)s did not return one vector of numbers for each text.", server=self.server.title)
            )
        if self.dimensions not in (0, vectors.shape[1]):
            raise ModelError(
                _(
                    "%(server)s has changed its embedding model. Restart natmem to use the new one.",
                    server=self.server.title,
                )
            )
        return vectors
