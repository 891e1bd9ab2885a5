"""A GGUF loaded into llama.cpp: its weights, metadata and vocabulary. Safe to read from any thread."""

import ctypes
import os
import weakref
from collections import deque
from pathlib import Path

import llama_cpp

from inference.engines import ModelError
from inference.words import _

LOG_LEVEL_WARNING = 3
_complaints: deque[str] = deque(maxlen=8)


@llama_cpp.llama_log_callback
def _on_log(level: int, text: bytes, _: ctypes.c_void_p) -> None:
    # llama.cpp's log can quote a prompt, so it is never printed. Only the reason for a failed load is kept.
    if level >= LOG_LEVEL_WARNING and b"error loading model" in text:
        _complaints.append(text.decode(errors="replace").partition("error loading model")[2].strip(": \n"))


llama_cpp.llama_log_set(_on_log, ctypes.c_void_p())
llama_cpp.llama_backend_init()

# The library's binding gives up the GIL at each call. Beside a busy thread, a walk over the vocabulary would take ages.
_token_attributes = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int)(
    ("llama_vocab_get_attr", llama_cpp.llama_cpp._lib)
)


def _without_vocabulary(size: int) -> ctypes.Array:
    # An empty key ends the list.
    overrides: ctypes.Array = (llama_cpp.llama_model_kv_override * 3)()
    kind, count = overrides[0], overrides[1]
    kind.key, kind.tag, kind.value.val_str = b"tokenizer.ggml.model", llama_cpp.LLAMA_KV_OVERRIDE_TYPE_STR, b"none"
    count.key, count.tag, count.value.val_i64 = b"bert.vocab_size", llama_cpp.LLAMA_KV_OVERRIDE_TYPE_INT, size
    return overrides


class Weights:
    def __init__(self, path: Path, gpu_layers: int | None = None, *, bare_vocabulary: int = 0) -> None:
        """With `bare_vocabulary`, llama.cpp is told only that number of tokens, and cannot tokenise."""
        params = llama_cpp.llama_model_default_params()
        if bare_vocabulary:
            params.kv_overrides = _without_vocabulary(bare_vocabulary)
        params.n_gpu_layers = -1 if gpu_layers is None else gpu_layers
        _complaints.clear()
        model = llama_cpp.llama_model_load_from_file(os.fsencode(path), params)
        if not model:
            raise ModelError(
                _(
                    "llama.cpp could not load it (%(reason)s).",
                    reason=_complaints[0] if _complaints else "no reason given",
                )
            )
        # Freed when the last user lets go, so that no thread can be left with a dangling pointer.
        weakref.finalize(self, llama_cpp.llama_model_free, model).atexit = False
        self.model = model
        self.on_gpu = bool(params.n_gpu_layers and llama_cpp.llama_supports_gpu_offload())
        vocabulary = llama_cpp.llama_model_get_vocab(model)
        assert vocabulary is not None
        self.vocabulary = vocabulary
        self.vocabulary_size: int = llama_cpp.llama_vocab_n_tokens(vocabulary)
        self.trained_tokens: int = llama_cpp.llama_model_n_ctx_train(model)
        table = self.vocabulary_size * llama_cpp.llama_model_n_embd(model)
        self.block_weights: int = max(llama_cpp.llama_model_n_params(model) - table, 1)
        self.size_bytes: int = llama_cpp.llama_model_size(model)

    def metadata(self, key: str) -> str:
        length = llama_cpp.llama_model_meta_val_str(self.model, key.encode(), b"", 0)
        buffer = ctypes.create_string_buffer(max(length, 0) + 1)
        llama_cpp.llama_model_meta_val_str(self.model, key.encode(), buffer, len(buffer))
        return buffer.value.decode(errors="replace")

    def tokenize(self, text: str, *, parse_special: bool = False, add_special: bool = False) -> list[int]:
        data = text.encode(errors="replace")
        room = len(data) + 8
        while True:
            tokens = (llama_cpp.llama_token * room)()
            count = llama_cpp.llama_tokenize(self.vocabulary, data, len(data), tokens, room, add_special, parse_special)
            if count >= 0:
                return tokens[:count]
            room = -count

    def piece(self, token: int) -> bytes:
        """What the token adds to a reply: nothing for a control token, and perhaps part of a character."""
        room = 64
        while True:
            buffer = ctypes.create_string_buffer(room)
            length = llama_cpp.llama_token_to_piece(self.vocabulary, token, buffer, room, 0, False)
            if length >= 0:
                return buffer.raw[:length]
            room = -length

    def spelling(self, token: int) -> str:
        return llama_cpp.llama_vocab_get_text(self.vocabulary, token).decode(errors="replace") if token >= 0 else ""

    def ends_reply(self, token: int) -> bool:
        return llama_cpp.llama_vocab_is_eog(self.vocabulary, token)

    def markup(self) -> list[str]:
        """The spellings of control tokens, and of added ones like <think>, which llama.cpp matches in any text."""
        special = (
            llama_cpp.LLAMA_TOKEN_ATTR_CONTROL
            | llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED
            | llama_cpp.LLAMA_TOKEN_ATTR_UNKNOWN
        )
        tokens = (token for token in range(self.vocabulary_size) if _token_attributes(self.vocabulary, token) & special)
        return [spelling for spelling in map(self.spelling, tokens) if spelling.strip(" \t\r\n▁")]
