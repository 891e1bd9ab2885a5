"""natmem's three models behind one object, which fetches and loads them in the background.

Importing this is cheap: llama.cpp and the HTTP client are imported by the threads that load.
"""

import atexit
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from inference import catalogue
from inference.choices import Choices, Plan
from inference.connection import Connection
from inference.engines import ChatEngine, Embedder, ModelUnavailable, Reranker
from inference.settings import ModelSettings
from inference.slot import Slot
from inference.status import Listing, ModelStatus, Problem, Progress
from inference.words import _

if TYPE_CHECKING:
    from inference.local.loading import LocalLoader

__all__ = ["Choices", "Listing", "ModelSettings", "ModelStatus", "Models", "Plan", "Problem", "Progress"]

RETRY_SECONDS = 60
WATCH_SECONDS = 2


class Models:
    def __init__(self, settings: ModelSettings, report: Callable[[str], None] = print) -> None:
        self.settings = settings
        self._report = report
        self._lock, self._choosing = threading.Lock(), threading.Lock()
        self._choices = Choices()
        self._local_loader: LocalLoader | None = None
        file = None if "chat_model" in settings.fixed else settings.connection_file
        self.connection = self._loaded_from = Connection.read(file) if file else None
        self._chat = self._slot(_("chat model"), self._load_chat, self._chat_settings.chat_url)
        self._embedder = self._slot(_("embedder"), self._load_embedder, settings.embed_url)
        self._reranker = self._slot(_("reranker"), self._load_reranker, settings.rerank_url)
        # llama.cpp crashes if the process ends under it.
        atexit.register(self.close)

    def start(self) -> None:
        """Returns at once. The embedder goes first, because it is small and memory needs it."""
        self._embedder.start()
        self._chat.start(after=None if self._chat_settings.chat_url or self.settings.embed_url else self._embedder)
        if self.settings.reranks:
            self._reranker.start(after=self._embedder)

    def chat(self, *, wait: bool = False) -> ChatEngine:
        """Raises ModelUnavailable until it has loaded. Ask each time: Qwen replaces the starter when it arrives."""
        return self._chat.get(wait=wait)

    def embedder(self, *, wait: bool = False) -> Embedder:
        """Raises ModelUnavailable until it has loaded."""
        return self._embedder.get(wait=wait)

    def reranker(self, *, wait: bool = False) -> Reranker | None:
        """None while it is turned off, loading or away: recall works without it."""
        if not self.settings.reranks:
            return None
        with suppress(ModelUnavailable):
            engine = self._reranker.get(wait=wait)
            return engine if self._reranker.is_ready else None
        return None

    def status(self) -> ModelStatus:
        slots = (self._embedder, self._chat, self._reranker)
        chat = self._chat.engine
        return ModelStatus(
            ready=self._embedder.is_ready and self._chat.is_ready,
            chat_name=chat.name if chat else self._chat_settings.chat_model,
            on_starter=bool(chat and chat.is_starter),
            progress=[progress for slot in slots if (progress := slot.progress)],
            problems=[problem for slot in slots if (problem := slot.problem)],
        )

    def plan(self) -> Plan:
        """Variables come first, then the admin's choices, then what suits the chat model on this machine."""
        chat, chosen = self._chat.engine, self.choices()
        suited = Plan.for_speed(chat.reading_speed if chat else None)
        return Plan(
            self.settings.evidence_tokens or chosen.evidence_tokens or suited.evidence_tokens,
            self.settings.forming or chosen.forming or suited.forming,
        )

    def choices(self) -> Choices:
        return Choices.read(self.settings.choices_file) if self.settings.choices_file else self._choices

    def choose(self, choices: Choices) -> None:
        """Returns at once. A newly chosen model is fetched and loaded while the old one serves."""
        with self._choosing:
            before, self._choices = self.choices(), choices
            if self.settings.choices_file:
                choices.write(self.settings.choices_file)
        for slot, choice in ((self._chat, "chat_model"), (self._embedder, "embed_model")):
            is_new = getattr(choices, choice) != getattr(before, choice)
            # Choosing again is also how an admin retries a download that failed.
            if (is_new or slot.problem) and choice not in self.settings.fixed:
                slot.problem = None
                slot.reload()

    def connect(self, connection: Connection | None) -> None:
        """Returns at once. From then on no new call goes to the chat model that was in use."""
        with self._choosing:
            if file := self.settings.connection_file:
                connection.write(file) if connection else file.unlink(missing_ok=True)
            self.connection = connection
            self._chat.withdraw()
            self._chat.reload()

    def servers(self) -> list[str]:
        """The hosts and ports to which members' words are sent."""
        urls = (
            self._chat_settings.chat_url,
            self.settings.embed_url,
            self.settings.rerank_url,
        )
        return list(dict.fromkeys(urlsplit(url).netloc.rpartition("@")[2] for url in urls if url))

    def catalogue(self) -> list[Listing]:
        in_use = [slot.engine.name for slot in (self._chat, self._embedder) if slot.engine]
        fit = self._local_loader.fit if self._local_loader else None
        return [
            Listing(
                model.name,
                is_chat=model.name in catalogue.CHAT_MODELS,
                download_bytes=sum(file.size for file in model.downloads),
                is_present=(self.settings.models_dir / model.gguf.name).exists(),
                is_in_use=model.name in in_use,
                first_token_seconds=fit.first_token_seconds(model.name) if fit and fit.is_measured else None,
            )
            for model in (*catalogue.CHAT_MODELS.values(), *catalogue.EMBEDDING_MODELS.values())
        ]

    def drop_states(self) -> None:
        for chat in self._chat.in_use():
            chat.drop_states()

    def close(self) -> None:
        atexit.unregister(self.close)
        self._chat.close()
        self._embedder.close()
        self._reranker.close()

    def _slot(self, title: str, load: Callable[[Slot], None], url: str) -> Slot:
        return Slot(title, load, self._report, pause=WATCH_SECONDS if url else RETRY_SECONDS, repeat=bool(url))

    @property
    def _chat_settings(self) -> ModelSettings:
        return self.connection.applied_to(self.settings) if self.connection else self.settings

    def _load_chat(self, slot: Slot) -> None:
        with self._choosing:
            settings, connection = self._chat_settings, self.connection
        if connection != self._loaded_from:
            # The last attempt may have offered its engine after the change.
            slot.withdraw()
            slot.pace(pause=WATCH_SECONDS if connection else RETRY_SECONDS, repeat=bool(connection))
            self._loaded_from = connection
        if settings.chat_url:
            from inference.remote.watch import watch_chat

            watch_chat(settings, slot, self._report, from_form=bool(connection))
        else:
            self._local().load_chat(slot, self.settings.chat_model or self.choices().chat_model)

    def _load_embedder(self, slot: Slot) -> None:
        if self.settings.embed_url:
            from inference.remote.watch import watch_embedder

            watch_embedder(self.settings, slot, self._report)
        else:
            self._local().load_embedder(slot, self.settings.embed_model or self.choices().embed_model)

    def _load_reranker(self, slot: Slot) -> None:
        if self.settings.rerank_url:
            from inference.remote.watch import watch_reranker

            watch_reranker(self.settings, slot, self._report)
        else:
            self._local().load_reranker(slot, self.settings.rerank_model)

    def _local(self) -> "LocalLoader":
        with self._lock:
            from inference.local.loading import LocalLoader

            self._local_loader = self._local_loader or LocalLoader(self.settings, self._report)
            return self._local_loader
