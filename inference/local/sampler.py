"""Picks each next token.

Asking a grammar about a whole vocabulary costs more than running a small model. So, as in llama.cpp's own server, the
sampled token is checked first. If it is refused, the grammar is asked about ever more of the likeliest tokens.
"""

import sys
from collections import deque

import numpy as np

from inference.catalogue import Sampling
from inference.engines import ModelError, Vectors
from inference.local.grammar import Grammar, Tokens
from inference.words import _

PENALTY_WINDOW = 64
SEARCH_WIDTHS = (256, 2048)
SAMPLE_STRIDE = 16


class Sampler:
    def __init__(self, sampling: Sampling, grammar: Grammar | None = None) -> None:
        self._sampling = sampling
        self._grammar = grammar
        self._random = np.random.default_rng(None if sampling.seed is None else sampling.seed % 2**64)
        self._top_k = sampling.top_k if sampling.top_k > 0 else sys.maxsize
        self._recent: deque[int] = deque(maxlen=PENALTY_WINDOW)

    def pick(self, logits: Vectors) -> int:
        """Changes `logits`."""
        self._penalize(logits)
        token = self._draw(logits, _likeliest(logits, self._top_k if self._sampling.temperature else 1))
        if self._grammar:
            if not len(self._grammar.allowed(np.array([token]))):
                token = self._draw(logits, _likeliest_allowed(logits, self._grammar)[: self._top_k])
            self._grammar.accept(token)
        self._recent.append(token)
        return token

    def _penalize(self, logits: Vectors) -> None:
        sampling, repeat = self._sampling, self._sampling.repeat_penalty
        if self._recent and (repeat != 1 or sampling.presence_penalty or sampling.frequency_penalty):
            seen, counts = np.unique(self._recent, return_counts=True)
            penalties = sampling.presence_penalty + counts * sampling.frequency_penalty
            scores = logits[seen]
            logits[seen] = np.where(scores > 0, scores / repeat, scores * repeat) - penalties

    def _draw(self, logits: Vectors, candidates: Tokens) -> int:
        """The candidates come likeliest first."""
        if not self._sampling.temperature:
            return int(candidates[0])
        scores = logits[candidates].astype(np.float64)
        odds = np.exp((scores - scores[0]) / self._sampling.temperature)
        mass = odds[odds >= self._sampling.min_p].cumsum()
        last = min(int(mass.searchsorted(self._sampling.top_p * mass[-1])), len(mass) - 1)
        return int(candidates[min(int(mass.searchsorted(self._random.random() * mass[last])), last)])


def _likeliest(logits: Vectors, count: int) -> Tokens:
    if count == 1:
        return np.array([logits.argmax()])
    # A sample gives a floor that the best tokens all reach, at a fraction of the cost of ranking the vocabulary.
    sample = logits[::SAMPLE_STRIDE]
    floor = np.sort(sample)[-count] if count <= len(sample) else -np.inf
    tokens = (logits >= floor).nonzero()[0]
    if not len(tokens):
        raise ModelError(_("The model's scores are not numbers. Its file may be damaged."))
    return _ranked(logits, tokens)[:count]


def _ranked(logits: Vectors, tokens: Tokens) -> Tokens:
    return tokens[(-logits[tokens]).argsort()]


def _likeliest_allowed(logits: Vectors, grammar: Grammar) -> Tokens:
    for width in SEARCH_WIDTHS:
        if len(allowed := grammar.allowed(_likeliest(logits, width))):
            return allowed
    # The model has no useful opinion. A vocabulary starts with single bytes and common pieces, which spell anything.
    for width in (SEARCH_WIDTHS[-1], len(logits)):
        if len(allowed := grammar.allowed(np.arange(len(logits))[:width])):
            return _ranked(logits, allowed)
    raise ModelError(_("The model cannot write anything that fits the JSON schema."))
