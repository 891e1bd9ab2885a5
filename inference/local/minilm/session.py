"""Runs a MiniLM's GGUF in ONNX Runtime, which on a CPU is twice as fast at this size as llama.cpp."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime

from inference.engines import Vectors
from inference.local.minilm.graph import serialised
from inference.local.minilm.stored import Stored, floats

# What training/tuning.py has taught the reranker: what answers a question, and what changes an answer.
TUNING, CHANGES = (Path(__file__).with_name(name) for name in ("tuning.npz", "changes.npz"))


class Session:
    def __init__(self, stored: Stored, tuning: Path = TUNING) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # An arena would keep what the last text left in it.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        self.ranks = "cls.weight" in stored.tensors
        graph = serialised(stored, dict(np.load(tuning)) if self.ranks else {})
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._tensors = stored.tensors
        self.pools = not self.ranks
        self.dimensions: int = 1 if self.ranks else stored.values["bert.embedding_length"]

    def embed(self, sequences: Sequence[Sequence[int]], threads: int) -> Vectors:
        """Each text runs alone, so that its result never depends on its neighbours, and no thread waits for another."""
        if min(threads, len(sequences)) == 1:
            return np.stack([self._one(tokens) for tokens in sequences])
        with ThreadPoolExecutor(threads) as pool:
            return np.stack(list(pool.map(self._one, sequences)))

    def _one(self, tokens: Sequence[int]) -> Vectors:
        tensors = self._tensors
        embeddings = floats(tensors["token_embd.weight"][list(tokens)]) + tensors["token_types.weight"][0]
        embeddings += tensors["position_embd.weight"][: len(tokens)]
        [[states]] = self._session.run(None, {"embeddings": embeddings[None]})
        if self.pools:
            return states.mean(0)
        pooled = np.tanh(tensors["cls.weight"] @ states[0] + tensors["cls.bias"])
        return tensors["cls.output.weight"] @ pooled + tensors["cls.output.bias"]
