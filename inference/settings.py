"""Which models to use, and how."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

HUGGING_FACE = "https://huggingface.co"


@dataclass(frozen=True)
class ModelSettings:
    """An empty name or a zero means the default. docs/models.md describes each setting."""

    cache_dir: Path
    chat_model: str = ""
    embed_model: str = ""
    chat_url: str = ""
    embed_url: str = ""
    chat_api_key: str = field(default="", repr=False)
    embed_api_key: str = field(default="", repr=False)
    hf_endpoint: str = HUGGING_FACE
    threads: int = 0
    context_tokens: int = 0
    state_cache_mb: int = 0
    # None puts every layer on the GPU, if llama.cpp was built for one.
    gpu_layers: int | None = None
    server_timeout: float = 300

    @classmethod
    def from_environment(cls, cache_dir: Path) -> Self:
        """Raises ValueError, naming the variable, for a value that cannot be right."""
        return cls(
            cache_dir,
            chat_model=_text("NATMEM_CHAT_MODEL"),
            embed_model=_text("NATMEM_EMBED_MODEL"),
            chat_url=_url("NATMEM_CHAT_URL"),
            embed_url=_url("NATMEM_EMBED_URL"),
            chat_api_key=_key("NATMEM_CHAT_API_KEY"),
            embed_api_key=_key("NATMEM_EMBED_API_KEY"),
            hf_endpoint=_url("HF_ENDPOINT") or HUGGING_FACE,
            threads=_number("NATMEM_THREADS", least=1) or 0,
            context_tokens=_number("NATMEM_CONTEXT_TOKENS", least=1024) or 0,
            state_cache_mb=_number("NATMEM_STATE_CACHE_MB", least=1) or 0,
            gpu_layers=_number("NATMEM_GPU_LAYERS", least=0),
            server_timeout=_number("NATMEM_MODEL_TIMEOUT", least=1) or cls.server_timeout,
        )


def _text(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _key(variable: str) -> str:
    key = _text(variable)
    if not (key.isascii() and key.isprintable()):
        raise ValueError(f"{variable} holds a character that cannot be sent in a header.")
    return key


def _url(variable: str) -> str:
    url = _text(variable)
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if url and not is_valid:
        raise ValueError(f"{variable} must be an address that starts with http:// or https://.")
    return url.rstrip("/")


def _number(variable: str, least: int) -> int | None:
    if not (text := _text(variable)):
        return None
    if not text.isdecimal() or int(text) < least:
        raise ValueError(f"{variable} must be a whole number, {least} or more, but it is {text!r}.")
    return int(text)
