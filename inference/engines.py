"""The seam between natmem and its models: a chat engine streams, an embedder embeds, a reranker scores."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Role = Literal["system", "user", "assistant", "tool"]
Vectors = NDArray[np.float32]

SAMPLING_RANGES = {
    "top_p": (0, 1),
    # 0 and -1 both turn it off.
    "top_k": (-1, 2**31 - 1),
    "min_p": (0, 1),
    "presence_penalty": (-2, 2),
    "frequency_penalty": (-2, 2),
    "seed": (-(2**63), 2**63 - 1),
}


class ModelError(Exception):
    """A model call failed. The message is for a member to read, and holds none of the prompt."""


class ModelUnavailable(ModelError):
    """The model is still downloading or loading, or its server is down. The same call may work later."""


class ModelBusy(ModelUnavailable):
    """Too many requests are waiting for the model."""


class BadSchema(ModelError):
    """No grammar can be made of a JSON schema."""


class PromptTooLong(ModelError):
    """The prompt does not fit the model's window."""


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    # A JSON object.
    arguments: str


@dataclass(frozen=True)
class Turn:
    role: Role
    text: str
    # The calls that an assistant's turn made, and the one that a tool's turn answers.
    calls: Sequence[ToolCall] = ()
    call_id: str = ""
    # As data: URLs.
    images: Sequence[str] = ()


@dataclass
class Usage:
    """What a call cost. The engine fills it in."""

    prompt_tokens: int = 0
    # How many of the prompt's tokens came from a saved state, and so were not read again.
    cached_tokens: int = 0
    reply_tokens: int = 0
    cut_off: bool = False
    saw_images: bool = False


@dataclass(frozen=True)
class Request:
    turns: Sequence[Turn]
    max_tokens: int
    schema: dict[str, Any] | None = None
    # None is the model's own recommended sampling; 0 is greedy.
    temperature: float | None = None
    # Background work gives way to replies.
    background: bool = False
    # Members take fair turns at the model.
    member: str = ""
    # Saved model states are shared only between requests with the same tenant. None are kept without one.
    tenant: str = ""
    # Once set, the stream ends early and without an error.
    stop: threading.Event = field(default_factory=threading.Event)
    # Told how many requests are ahead, whenever that changes.
    on_wait: Callable[[int], None] | None = None
    usage: Usage = field(default_factory=Usage)
    # Overrides among SAMPLING_RANGES, with the meanings that OpenAI and llama.cpp give them.
    sampling: Mapping[str, float] = field(default_factory=dict)
    # How hard the model may think first, in OpenAI's words. Empty is not at all.
    effort: str = ""
    # The functions that it may call, each with a name, and perhaps a description and a schema of parameters.
    tools: Sequence[dict[str, Any]] = ()
    must_call: bool = False
    # A hint: an engine may make several all the same.
    one_call: bool = False
    # The reply's first words, which the stream starts with and the model goes on from.
    opening: str = ""
    # The calls that it made. The engine fills it in by the end of the stream.
    calls: list[ToolCall] = field(default_factory=list)

    def checked_sampling(self) -> dict[str, Any]:
        for name, value in self.sampling.items():
            if name not in SAMPLING_RANGES:
                raise ModelError(f"Sampling can set only {', '.join(SAMPLING_RANGES)}.")
            least, most = SAMPLING_RANGES[name]
            if not least <= value <= most:
                raise ModelError(f"{name} must be from {least} to {most}.")
        return {name: int(value) if name in ("top_k", "seed") else value for name, value in self.sampling.items()}


class ChatEngine(Protocol):
    name: str
    context_tokens: int
    is_starter: bool
    # Only a local one acts on `prepare`, and takes a request's `opening`.
    is_local: bool

    def count_tokens(self, text: str) -> int: ...

    def stream(self, request: Request) -> Iterator[str]:
        """Yield the reply in pieces. Safe to call from any thread."""

    def prepare(self, turns: Sequence[Turn], tenant: str) -> None:
        """Hint that the tenant's next request will start with these turns. Returns at once."""

    def drop_states(self) -> None:
        """Discard every saved state and prompt, because something was deleted."""


class Embedder(Protocol):
    # Differs whenever the vectors would, so that an index can record which embedder made it.
    name: str
    dimensions: int
    max_tokens: int

    def embed(self, texts: Sequence[str], *, queries: bool = False) -> Vectors:
        """One unit vector a text. Safe to call from any thread; queries go ahead of other work."""


class Reranker(Protocol):
    name: str
    # Whether it was taught to tell an answer from other words on the same topic.
    is_tuned: bool

    @property
    def of_changes(self) -> "Reranker | None":
        """The same model with another tuning, if it has one. It scores how surely a text changes a given answer."""

    @property
    def tokens_a_second(self) -> float:
        """How fast it can read on this machine, just now."""

    def score(self, question: str, texts: Sequence[str]) -> Vectors:
        """How well each text answers, on the model's own scale. Safe to call from any thread."""
