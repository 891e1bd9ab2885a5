"""A llama.cpp context: the model's working memory. Only one thread at a time may use it."""

import ctypes
import mmap
import weakref
from collections.abc import Sequence
from typing import Any

import llama_cpp
import numpy as np

from inference.engines import ModelError, Vectors
from inference.local.weights import Weights
from inference.words import _

ABORTED = 2


class Interrupted(Exception):
    """The evaluation was abandoned. The context must be cleared before it is used again."""


class AbortFlag:
    """Stops an evaluation from another thread.

    llama.cpp asks after every operation, and a Python callback would queue for the GIL each time. So the callback is
    C's strlen, on a string that is empty until the flag is set.
    """

    callback = ctypes.cast(ctypes.CDLL(None).strlen, llama_cpp.ggml_abort_callback)

    def __init__(self) -> None:
        self.string = ctypes.create_string_buffer(2)

    def set(self) -> None:
        self.string.value = b"1"

    def clear(self) -> None:
        self.string.value = b""

    def is_set(self) -> bool:
        return bool(self.string.value)


class Context:
    def __init__(self, weights: Weights, abort: AbortFlag | None = None, **options: Any) -> None:
        """The options are fields of llama_context_params."""
        params = llama_cpp.llama_context_default_params()
        for name, value in options.items():
            setattr(params, name, value)
        handle = llama_cpp.llama_init_from_model(weights.model, params)
        if not handle:
            raise ModelError(
                _("There is not enough memory for a window of %(tokens)s tokens.", tokens=f"{params.n_ctx:,}")
            )
        self._handle = handle
        self._weights = weights
        self._abort = abort
        self._batch = llama_cpp.llama_batch_init(params.n_batch, 0, 1)
        weakref.finalize(self, _free, handle, self._batch, weights).atexit = False
        self.capacity: int = llama_cpp.llama_n_ctx(handle)
        self.pools: bool = llama_cpp.llama_pooling_type(handle) in (
            llama_cpp.LLAMA_POOLING_TYPE_MEAN,
            llama_cpp.LLAMA_POOLING_TYPE_CLS,
            llama_cpp.LLAMA_POOLING_TYPE_LAST,
        )
        self.ranks: bool = llama_cpp.llama_pooling_type(handle) == llama_cpp.LLAMA_POOLING_TYPE_RANK
        self.dimensions: int = 1 if self.ranks else llama_cpp.llama_model_n_embd_out(weights.model)
        self._threads = 0
        if abort:
            llama_cpp.llama_set_abort_callback(handle, abort.callback, ctypes.cast(abort.string, ctypes.c_void_p))

    def read(self, tokens: Sequence[int], position: int, threads: int) -> None:
        """Evaluate one batch of tokens, which follow the `position` tokens that the context holds."""
        for index, token in enumerate(tokens):
            self._place(index, token, position + index, 0, is_output=index == len(tokens) - 1)
        self._decode(len(tokens), threads)

    def logits(self) -> Vectors:
        """The scores for the next token. They are llama.cpp's own buffer, valid until the next call."""
        pointer = llama_cpp.llama_get_logits_ith(self._handle, -1)
        return np.ctypeslib.as_array(pointer, (self._weights.vocabulary_size,))

    def embed(self, sequences: Sequence[Sequence[int]], threads: int) -> Vectors:
        index = 0
        for number, tokens in enumerate(sequences):
            for position, token in enumerate(tokens):
                self._place(index, token, position, number, is_output=True)
                index += 1
        try:
            self._decode(index, threads)
            pointers = [llama_cpp.llama_get_embeddings_seq(self._handle, number) for number in range(len(sequences))]
            return np.stack([np.ctypeslib.as_array(pointer, (self.dimensions,)) for pointer in pointers])
        finally:
            self.clear()

    def save(self) -> mmap.mmap:
        size = llama_cpp.llama_state_seq_get_size(self._handle, 0)
        # A mapping of its own goes straight back to the system when dropped, and leaves no copy in the heap.
        state = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
        if llama_cpp.llama_state_seq_get_data(self._handle, _pointer(state), size, 0) != size:
            raise ModelError(_("The model's state could not be saved."))
        return state

    def restore(self, state: mmap.mmap) -> bool:
        return bool(llama_cpp.llama_state_seq_set_data(self._handle, _pointer(state), len(state), 0))

    def clear(self) -> None:
        if memory := llama_cpp.llama_get_memory(self._handle):
            llama_cpp.llama_memory_clear(memory, True)

    def _place(self, index: int, token: int, position: int, sequence: int, *, is_output: bool) -> None:
        batch = self._batch
        batch.token[index] = token
        batch.pos[index] = position
        batch.n_seq_id[index] = 1
        batch.seq_id[index][0] = sequence
        batch.logits[index] = is_output

    def _decode(self, count: int, threads: int) -> None:
        if threads != self._threads:
            llama_cpp.llama_set_n_threads(self._handle, threads, threads)
            self._threads = threads
        self._batch.n_tokens = count
        code = llama_cpp.llama_decode(self._handle, self._batch)
        # A GPU never asks the flag, so it is checked here too.
        if code == ABORTED or (self._abort and self._abort.is_set()):
            raise Interrupted
        if code:
            raise ModelError(_("llama.cpp failed with code %(code)s. The machine may be short of memory.", code=code))


def _pointer(state: mmap.mmap) -> Any:
    return ctypes.byref(ctypes.c_uint8.from_buffer(state))


def _free(handle: Any, batch: llama_cpp.llama_batch, weights: Weights) -> None:
    """Takes the weights so that they outlive the context."""
    llama_cpp.llama_batch_free(batch)
    llama_cpp.llama_free(handle)
