"""Connects to a model server, and then checks that it is still up. Each function is called again and again."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

from inference.engines import ModelError
from inference.remote.chat import RemoteChat
from inference.remote.embedder import RemoteEmbedder
from inference.remote.reranker import RemoteReranker
from inference.remote.server import Server
from inference.settings import ModelSettings
from inference.slot import Slot
from inference.status import LoadFailed
from inference.words import _

DEFAULT_CONTEXT_TOKENS = 8192
# Ollama silently cuts a prompt that exceeds its window, and states that only for a loaded model. This is its least.
OLLAMA_CONTEXT_TOKENS = 4096
# A reply does better without the reranker than by waiting longer for it.
RERANK_SECONDS = 5
OLLAMA_OWNER = "library"
OTHER_OWNERS = ("llamacpp", "vllm")


def watch_chat(
    settings: ModelSettings, slot: Slot[RemoteChat], report: Callable[[str], None], *, from_form: bool
) -> None:
    with _watching(slot, "it under Admin, Models" if from_form else _variables("CHAT"), report):
        if (chat := connect_chat(settings, slot.engine)) is not slot.engine:
            report(f"The chat model is {chat.name}, on a model server.")
            slot.problem = None
            slot.offer(chat)


def connect_chat(settings: ModelSettings, known: RemoteChat | None = None) -> RemoteChat:
    """Returns `known` if nothing has changed."""
    server = known.server if known else Server(settings.chat_url, settings.chat_api_key, settings.server_timeout)
    model = _find(server, settings.chat_model, "NATMEM_CHAT_MODEL")
    same = known if known and known.name == model["id"] else None
    stated = _stated_window(model)
    may_be_ollama = same.cuts_silently if same else not stated and model.get("owned_by") not in OTHER_OWNERS
    loaded = server.loaded_in_ollama() if may_be_ollama else None
    # A proxy may pass on only /v1.
    looks_like_it = same or model.get("owned_by") == OLLAMA_OWNER or ":" in model["listed_as"]
    is_ollama = loaded is not None or (may_be_ollama and bool(looks_like_it))
    if is_ollama:
        windows = {each.get("name"): each.get("context_length", 0) for each in loaded or []}
        stated = windows.get(model["listed_as"], 0)
    # A model that was unloaded comes back with the window that it had.
    usual = same.context_tokens if same else settings.context_tokens
    window = stated or usual or (OLLAMA_CONTEXT_TOKENS if is_ollama else DEFAULT_CONTEXT_TOKENS)
    if settings.context_tokens:
        window = min(window, settings.context_tokens) if is_ollama else settings.context_tokens
    if same and same.context_tokens == window:
        return same
    return RemoteChat(server, model["id"], window, cuts_silently=is_ollama)


def _stated_window(model: dict[str, Any]) -> int:
    """By vLLM or llama-server, whose router gives only the arguments of a model that is not loaded."""
    status = model.get("status")
    arguments = status.get("args") or [] if isinstance(status, dict) else []
    given = [int(value) for flag, value in pairwise(arguments) if flag in ("-c", "--ctx-size") and value.isdecimal()]
    return model.get("max_model_len") or (model.get("meta") or {}).get("n_ctx") or max(given, default=0)


def watch_embedder(settings: ModelSettings, slot: Slot[RemoteEmbedder], report: Callable[[str], None]) -> None:
    with _watching(slot, _variables("EMBED"), report):
        if slot.engine:
            slot.engine.server.models()
            return
        server = Server(settings.embed_url, settings.embed_api_key, settings.server_timeout)
        model = _find(server, settings.embed_model, "NATMEM_EMBED_MODEL")
        embedder = RemoteEmbedder(server, model["id"])
        report(f"The embedder is {model['id']}, on a model server.")
        slot.problem = None
        slot.offer(embedder)


def watch_reranker(settings: ModelSettings, slot: Slot[RemoteReranker], report: Callable[[str], None]) -> None:
    with _watching(slot, _variables("RERANK"), report):
        if slot.engine:
            slot.engine.server.models()
            return
        server = Server(settings.rerank_url, settings.rerank_api_key, RERANK_SECONDS)
        model = _find(server, settings.rerank_model, "NATMEM_RERANK_MODEL")
        reranker = RemoteReranker(server, model["id"])
        report(f"The reranker is {model['id']}, on a model server.")
        slot.problem = None
        slot.offer(reranker)


def _variables(model: str) -> str:
    return f"NATMEM_{model}_URL, NATMEM_{model}_MODEL or NATMEM_{model}_API_KEY"


@contextmanager
def _watching(slot: Slot, setting: str, report: Callable[[str], None]) -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        raise LoadFailed(str(error), _("Start the server, or correct %(setting)s.", setting=setting)) from None
    if slot.problem:
        slot.problem = None
        report("The model server is back.")


def _find(server: Server, name: str, variable: str) -> dict[str, Any]:
    """The server's entry for the model. A name that it does not list may still work: llama-server takes any."""
    models = server.models()
    if not name and len(models) != 1:
        offered = ", ".join(str(model["id"]) for model in models[:20]) or "none"
        raise LoadFailed(
            _("%(server)s lists these models: %(offered)s.", server=server.title, offered=offered),
            _("Set %(variable)s to the one to use, and restart natmem.", variable=variable),
        )
    for model in models:
        if not name or model["id"] in (name, f"{name}:latest"):
            return model | {"id": name or model["id"], "listed_as": model["id"]}
    return (models[0] if len(models) == 1 else {}) | {"id": name, "listed_as": name}
