"""Embeddings from llama.cpp, in batches, with queries ahead of a backlog."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import llama_cpp
import numpy as np

from inference.cores import Cores, give_way
from inference.engines import ModelError, ModelUnavailable, Vectors
from inference.local.context import Context
from inference.local.unigram import Unigram
from inference.local.weights import Weights
from inference.vectors import join_parts, split_evenly

# Attention spans the whole batch, so a larger one is slower per token. A query also waits for one batch at most.
BATCH_TOKENS = 128
BATCH_TEXTS = 16


class LocalEmbedder:
    def __init__(
        self,
        name: str,
        weights: Weights,
        cores: Cores,
        max_tokens: int,
        query_prefix: str = "",
        tokenizer: Unigram | None = None,
    ) -> None:
        self.name = name
        self.dimensions: int = llama_cpp.llama_model_n_embd_out(weights.model)
        self.max_tokens = min(max_tokens, weights.trained_tokens)
        self._tokenizer = tokenizer or weights
        self._cores = cores
        self._query_prefix = self._tokenizer.tokenize(query_prefix)
        self._opening, self._closing = _frame(self._tokenizer)
        room = max(self.max_tokens, BATCH_TOKENS)
        self._context = Context(
            weights, embeddings=True, n_ctx=room, n_batch=room, n_ubatch=room, n_seq_max=BATCH_TEXTS, kv_unified=True
        )
        if not self._context.pools:
            raise ModelError("it is not an embedding model")
        self._changed = threading.Condition()
        self._is_busy = self._is_closed = False
        self._queries_waiting = 0

    def embed(self, texts: Sequence[str], *, queries: bool = False) -> Vectors:
        parts = [(owner, part) for owner, text in enumerate(texts) for part in self._parts(text, queries)]
        vectors = [np.empty((0, self.dimensions), np.float32)]
        batches = list(_batches([part for _, part in parts]))
        with self._cores.working("embedding"):
            for batch in batches:
                if not queries and len(batches) > 1:
                    give_way()
                with self._turn(queries):
                    vectors.append(self._context.embed(batch, self.dimensions, self._cores.threads("embedding")))
        return join_parts(np.concatenate(vectors), [owner for owner, _ in parts], len(texts))

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.wait_for(lambda: not self._is_busy)

    def _parts(self, text: str, is_query: bool) -> list[list[int]]:
        opening = self._opening + (self._query_prefix if is_query else [])
        tokens = self._tokenizer.tokenize(text) or self._tokenizer.tokenize(".")
        room = self.max_tokens - len(opening) - len(self._closing)
        return [opening + part + self._closing for part in split_evenly(tokens, room)]

    @contextmanager
    def _turn(self, is_query: bool) -> Iterator[None]:
        with self._changed:
            self._queries_waiting += is_query
            self._changed.wait_for(lambda: not self._is_busy and (is_query or not self._queries_waiting))
            self._queries_waiting -= is_query
            if self._is_closed:
                self._changed.notify_all()
                raise ModelUnavailable("natmem is stopping.")
            self._is_busy = True
        try:
            yield
        finally:
            with self._changed:
                self._is_busy = False
                self._changed.notify_all()


def _frame(tokenizer: Unigram | Weights) -> tuple[list[int], list[int]]:
    """The tokens that the model expects before and after a text."""
    bare, framed = tokenizer.tokenize("a"), tokenizer.tokenize("a", add_special=True)
    start = framed.index(bare[0])
    return framed[:start], framed[start + len(bare) :]


def _batches(sequences: list[list[int]]) -> Iterator[list[list[int]]]:
    batch: list[list[int]] = []
    for tokens in sequences:
        if batch and (len(batch) == BATCH_TEXTS or sum(map(len, batch)) + len(tokens) > BATCH_TOKENS):
            yield batch
            batch = []
        batch.append(tokens)
    if batch:
        yield batch
