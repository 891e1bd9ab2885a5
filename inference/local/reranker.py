"""Scores from a cross-encoder on this machine."""

import time
from collections.abc import Sequence

from inference.engines import ModelError, Vectors
from inference.local.encoder import Encoder
from inference.words import _

PROBE_TOKENS = 48


class LocalReranker:
    def __init__(self, name: str, encoder: Encoder, cores: int, changes: Encoder | None = None) -> None:
        if not encoder.ranks:
            raise ModelError(_("it is not a reranking model."))
        self.name, self.is_tuned, self._encoder = name, changes is not None, encoder
        self.of_changes = LocalReranker(f"{name}, of changes", changes, cores) if changes else None
        self._speed = cores * PROBE_TOKENS / min(self._probe() for _ in range(3))

    @property
    def tokens_a_second(self) -> float:
        """None are to be had behind a queue of questions: recall does without, and the queue cannot grow."""
        is_queued = self._encoder.questions_waiting or (self.of_changes and not self.of_changes.tokens_a_second)
        return 0 if is_queued else self._speed

    def score(self, question: str, texts: Sequence[str]) -> Vectors:
        """A long question is read by its end, where people put the request."""
        encoder = self._encoder
        asked = encoder.opening + encoder.tokenize(question)[-encoder.max_tokens // 3 :] + encoder.between
        room = encoder.max_tokens - len(asked) - len(encoder.closing)
        pairs = [asked + encoder.tokenize(text)[:room] + encoder.closing for text in texts]
        return encoder.encode(pairs, is_question=True)[:, 0]

    def close(self) -> None:
        self._encoder.close()
        if self.of_changes:
            self.of_changes.close()

    def _probe(self) -> float:
        """Processor time, so that other programs do not sway it."""
        started = time.thread_time()
        self.score("", ["a " * PROBE_TOKENS])
        return max(time.thread_time() - started, 1e-4)
