"""Runs an embedder's or a reranker's weights on tokens, in batches, with questions ahead of a backlog."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import llama_cpp
import numpy as np

from inference.cores import Cores, give_way
from inference.engines import ModelUnavailable, Vectors
from inference.local.context import Context
from inference.local.minilm.session import CHANGES, Session
from inference.local.minilm.stored import Stored
from inference.local.minilm.unigram import Unigram
from inference.local.weights import Weights
from inference.words import _

# A question waits for one batch at most. In llama.cpp attention spans the batch, so a larger one is slower per token.
BATCH_TOKENS = 256
BATCH_TEXTS = 16


class Encoder:
    def __init__(self, runner: Context | Session, tokenizer: Weights | Unigram, cores: Cores, max_tokens: int) -> None:
        self.max_tokens, self.tokenize = max_tokens, tokenizer.tokenize
        self.dimensions, self.pools, self.ranks = runner.dimensions, runner.pools, runner.ranks
        # The tokens that the model expects before and after a text, and between the two texts of a pair.
        bare, framed = tokenizer.tokenize("a"), tokenizer.tokenize("a", add_special=True)
        start = framed.index(bare[0])
        self.opening, self.closing = framed[:start], framed[start + len(bare) :]
        is_roberta = isinstance(tokenizer, Unigram) or tokenizer.metadata("tokenizer.ggml.model") == "t5"
        self.between = self.closing * (2 if is_roberta else 1)
        self._runner, self._cores = runner, cores
        self._changed = threading.Condition()
        self._is_busy = self._is_closed = False
        self.questions_waiting = 0

    @classmethod
    def of_gguf(cls, weights: Weights, cores: Cores, max_tokens: int) -> "Encoder":
        return cls(_context(weights, max_tokens), weights, cores, min(max_tokens, weights.trained_tokens))

    @classmethod
    def of_minilm(cls, path: Path, gpu_layers: int | None, cores: Cores, max_tokens: int) -> "Encoder":
        tokenizer = Unigram(stored := Stored(path))
        if gpu_layers != 0 and llama_cpp.llama_supports_gpu_offload():
            weights = Weights(path, gpu_layers, bare_vocabulary=tokenizer.size)
            return cls(_context(weights, max_tokens), tokenizer, cores, max_tokens)
        return cls(Session(stored), tokenizer, cores, max_tokens)

    @classmethod
    def of_changes(cls, path: Path, cores: Cores, max_tokens: int) -> "Encoder":
        return cls(Session(stored := Stored(path), CHANGES), Unigram(stored), cores, max_tokens)

    def encode(self, sequences: Sequence[list[int]], *, is_question: bool) -> Vectors:
        vectors = [np.empty((0, self.dimensions), np.float32)]
        batches = list(_batches(sequences))
        with self._cores.working("embedding"):
            for batch in batches:
                if not is_question and len(batches) > 1:
                    give_way()
                with self._turn(is_question):
                    vectors.append(self._runner.embed(batch, self._cores.threads("embedding")))
        return np.concatenate(vectors)

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.wait_for(lambda: not self._is_busy)

    @contextmanager
    def _turn(self, is_question: bool) -> Iterator[None]:
        with self._changed:
            self.questions_waiting += is_question
            self._changed.wait_for(lambda: not self._is_busy and (is_question or not self.questions_waiting))
            self.questions_waiting -= is_question
            if self._is_closed:
                self._changed.notify_all()
                raise ModelUnavailable(_("natmem is stopping."))
            self._is_busy = True
        try:
            yield
        finally:
            with self._changed:
                self._is_busy = False
                self._changed.notify_all()


def _context(weights: Weights, max_tokens: int) -> Context:
    room = max(max_tokens, BATCH_TOKENS)
    return Context(
        weights, embeddings=True, n_ctx=room, n_batch=room, n_ubatch=room, n_seq_max=BATCH_TEXTS, kv_unified=True
    )


def _batches(sequences: Sequence[list[int]]) -> Iterator[list[list[int]]]:
    batch: list[list[int]] = []
    for tokens in sequences:
        if batch and (len(batch) == BATCH_TEXTS or sum(map(len, batch)) + len(tokens) > BATCH_TOKENS):
            yield batch
            batch = []
        batch.append(tokens)
    if batch:
        yield batch
