"""Connects to a model server, and then checks that it is still up. Each function is called again and again."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from inference.engines import ModelError
from inference.remote.chat import RemoteChat
from inference.remote.embedder import RemoteEmbedder
from inference.remote.server import Server
from inference.settings import ModelSettings
from inference.slot import Slot
from inference.status import LoadFailed

DEFAULT_CONTEXT_TOKENS = 8192
# Ollama does not say what its window is, and silently cuts a prompt that exceeds it. This is its smallest default.
OLLAMA_CONTEXT_TOKENS = 4096
OLLAMA_OWNER = "library"


def watch_chat(settings: ModelSettings, slot: Slot[RemoteChat], report: Callable[[str], None]) -> None:
    chat = slot.engine
    with _watching(slot, "NATMEM_CHAT", report):
        server = chat.server if chat else Server(settings.chat_url, settings.chat_api_key, settings.server_timeout)
        model = _find(server, settings.chat_model, "NATMEM_CHAT_MODEL")
        stated = model.get("max_model_len") or (model.get("meta") or {}).get("n_ctx")
        is_ollama = model.get("owned_by") == OLLAMA_OWNER or (":" in model["id"] and not stated)
        window = settings.context_tokens or stated or (OLLAMA_CONTEXT_TOKENS if is_ollama else DEFAULT_CONTEXT_TOKENS)
        if not chat or (chat.name, chat.context_tokens) != (model["id"], window):
            report(f"The chat model is {model['id']}, on a model server.")
            slot.problem = None
            slot.offer(RemoteChat(server, model["id"], window, cuts_silently=is_ollama))


def watch_embedder(settings: ModelSettings, slot: Slot[RemoteEmbedder], report: Callable[[str], None]) -> None:
    with _watching(slot, "NATMEM_EMBED", report):
        if slot.engine:
            slot.engine.server.models()
            return
        server = Server(settings.embed_url, settings.embed_api_key, settings.server_timeout)
        model = _find(server, settings.embed_model, "NATMEM_EMBED_MODEL")
        embedder = RemoteEmbedder(server, model["id"])
        report(f"The embedder is {model['id']}, on a model server.")
        slot.problem = None
        slot.offer(embedder)


@contextmanager
def _watching(slot: Slot, variables: str, report: Callable[[str], None]) -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        remedy = f"Start the server, or correct {variables}_URL, {variables}_MODEL or {variables}_API_KEY."
        raise LoadFailed(str(error), remedy) from None
    if slot.problem:
        slot.problem = None
        report("The model server is back.")


def _find(server: Server, name: str, variable: str) -> dict[str, Any]:
    """The server's entry for the model. A name that it does not list may still work: llama-server takes any."""
    models = server.models()
    if not name and len(models) != 1:
        offered = ", ".join(str(model["id"]) for model in models[:20]) or "none"
        raise LoadFailed(
            f"{server.title} lists these models: {offered}.", f"Set {variable} to the one to use, and restart natmem."
        )
    for model in models:
        if not name or model["id"] in (name, f"{name}:latest"):
            return model | {"id": name or model["id"]}
    return (models[0] if len(models) == 1 else {}) | {"id": name}
