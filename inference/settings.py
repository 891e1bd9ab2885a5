"""Which models to use, and how."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit

from inference.choices import EVIDENCE_RANGE, FORMING_MODES, Forming

HUGGING_FACE = "https://huggingface.co"


@dataclass(frozen=True)
class ModelSettings:
    """An empty name or a zero means the default. docs/configuration.md describes each setting."""

    cache_dir: Path
    chat_model: str = ""
    embed_model: str = ""
    chat_url: str = ""
    embed_url: str = ""
    chat_api_key: str = field(default="", repr=False)
    embed_api_key: str = field(default="", repr=False)
    rerank_model: str = ""
    rerank_url: str = ""
    rerank_api_key: str = field(default="", repr=False)
    hf_endpoint: str = HUGGING_FACE
    threads: int = 0
    context_tokens: int = 0
    state_cache_mb: int = 0
    # None puts every layer on the GPU, if llama.cpp was built for one.
    gpu_layers: int | None = None
    server_timeout: float = 300
    evidence_tokens: int = 0
    forming: Forming | Literal[""] = ""
    # Whether the chat model may replace a fact by itself. None leaves it to the probe.
    trust_chat_model: bool | None = None
    # Where an admin's choices are kept. Without it they last as long as the process.
    choices_file: Path | None = None

    @property
    def models_dir(self) -> Path:
        return self.cache_dir / "models"

    @property
    def reranks(self) -> bool:
        return self.rerank_model.lower() != "none"

    @property
    def connection_file(self) -> Path | None:
        """It holds a key, and so stays out of backups."""
        return self.choices_file and self.choices_file.with_name("model-server.json")

    @property
    def fixed(self) -> dict[str, str]:
        """The choices that are not the admin's to make, each with the variable that has made it."""
        variables = (
            ("chat_model", "NATMEM_CHAT_MODEL", self.chat_model),
            ("chat_model", "NATMEM_CHAT_URL", self.chat_url),
            ("embed_model", "NATMEM_EMBED_MODEL", self.embed_model),
            ("embed_model", "NATMEM_EMBED_URL", self.embed_url),
            ("evidence_tokens", "NATMEM_EVIDENCE_TOKENS", self.evidence_tokens),
            ("forming", "NATMEM_FORMING", self.forming),
        )
        return {choice: variable for choice, variable, value in variables if value}

    @classmethod
    def from_environment(cls, cache_dir: Path, choices_file: Path | None = None) -> Self:
        """Raises ValueError, naming the variable, for a value that cannot be right."""
        return cls(
            cache_dir,
            chat_model=_text("NATMEM_CHAT_MODEL"),
            embed_model=_text("NATMEM_EMBED_MODEL"),
            chat_url=_url("NATMEM_CHAT_URL"),
            embed_url=_url("NATMEM_EMBED_URL"),
            chat_api_key=_key("NATMEM_CHAT_API_KEY"),
            embed_api_key=_key("NATMEM_EMBED_API_KEY"),
            rerank_model=_text("NATMEM_RERANK_MODEL"),
            rerank_url=_url("NATMEM_RERANK_URL"),
            rerank_api_key=_key("NATMEM_RERANK_API_KEY"),
            hf_endpoint=_url("HF_ENDPOINT") or HUGGING_FACE,
            threads=_number("NATMEM_THREADS", least=1) or 0,
            context_tokens=_number("NATMEM_CONTEXT_TOKENS", least=1024) or 0,
            state_cache_mb=_number("NATMEM_STATE_CACHE_MB", least=1) or 0,
            gpu_layers=_number("NATMEM_GPU_LAYERS", least=0),
            server_timeout=_number("NATMEM_MODEL_TIMEOUT", least=1) or cls.server_timeout,
            evidence_tokens=_number("NATMEM_EVIDENCE_TOKENS", least=EVIDENCE_RANGE[0]) or 0,
            forming=_forming("NATMEM_FORMING"),
            trust_chat_model=_switch("NATMEM_TRUST_CHAT_MODEL"),
            choices_file=choices_file,
        )


def _text(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _forming(variable: str) -> Forming | Literal[""]:
    text = _text(variable)
    if text and text not in FORMING_MODES:
        raise ValueError(f"{variable} must be one of {', '.join(FORMING_MODES)}.")
    return next((mode for mode in FORMING_MODES if mode == text), "")


def _switch(variable: str) -> bool | None:
    if (text := _text(variable)) not in ("", "0", "1"):
        raise ValueError(f"{variable} must be 1, 0 or empty, but it is {text!r}.")
    return text == "1" if text else None


def _key(variable: str) -> str:
    key = _text(variable)
    if not (key.isascii() and key.isprintable()):
        raise ValueError(f"{variable} holds a character that cannot be sent in a header.")
    return key


def is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False


def _url(variable: str) -> str:
    url = _text(variable)
    if url and not is_address(url):
        raise ValueError(f"{variable} must be an address that starts with http:// or https://.")
    return url.rstrip("/")


def _number(variable: str, least: int) -> int | None:
    if not (text := _text(variable)):
        return None
    if not text.isdecimal() or int(text) < least:
        raise ValueError(f"{variable} must be a whole number, {least} or more, but it is {text!r}.")
    return int(text)
