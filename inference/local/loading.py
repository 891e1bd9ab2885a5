"""From a setting to a running engine: choose the model, fetch it, load it, and fall back if need be."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from inference import catalogue
from inference.cores import Cores
from inference.engines import ModelError
from inference.files import ModelFiles
from inference.local.chat import LocalChat
from inference.local.embedder import LocalEmbedder
from inference.local.encoder import Encoder
from inference.local.fit import Fit
from inference.local.reranker import LocalReranker
from inference.local.weights import Weights
from inference.settings import ModelSettings
from inference.slot import Slot
from inference.status import LoadFailed, Problem
from inference.words import _

Listed = TypeVar("Listed", bound=catalogue.Model)

CUSTOM_ENCODER_TOKENS = 512


class LocalLoader:
    def __init__(self, settings: ModelSettings, report: Callable[[str], None]) -> None:
        self._settings = settings
        self._report = report
        self._files = ModelFiles(settings.models_dir, settings.hf_endpoint, report)
        self._cores = Cores(settings.threads)
        self.fit = Fit(self._files, self._cores.limit, settings.gpu_layers, report)

    def load_embedder(self, slot: Slot, name: str) -> None:
        model = _resolve(name or catalogue.MINILM.name, catalogue.EMBEDDING_MODELS, "NATMEM_EMBED_MODEL")
        with self._file(model, slot) as path:
            prefix = "" if isinstance(model, Path) else model.query_prefix
            embedder = LocalEmbedder(_name(model), self._encoder(model, path), prefix)
        slot.problem = None
        self._report(f"The embedder {embedder.name} is ready.")
        slot.offer(embedder)

    def load_reranker(self, slot: Slot, name: str) -> None:
        model = _resolve(name or catalogue.MMARCO.name, catalogue.RERANKING_MODELS, "NATMEM_RERANK_MODEL")
        with self._file(model, slot) as path:
            tuned = catalogue.MMARCO
            changes = Encoder.of_changes(path, self._cores, tuned.max_tokens) if model == tuned else None
            reranker = LocalReranker(_name(model), self._encoder(model, path), self._cores.limit, changes)
        slot.problem = None
        self._report(f"The reranker {reranker.name} is ready.")
        slot.offer(reranker)

    def _encoder(self, model: catalogue.EmbeddingModel | catalogue.RerankingModel | Path, path: Path) -> Encoder:
        max_tokens = CUSTOM_ENCODER_TOKENS if isinstance(model, Path) else model.max_tokens
        if model in (catalogue.MINILM, catalogue.MMARCO):
            # The reranker's tuning is applied only in ONNX Runtime, so it stays on the processor.
            gpu_layers = 0 if model == catalogue.MMARCO else self._settings.gpu_layers
            return Encoder.of_minilm(path, gpu_layers, self._cores, max_tokens)
        return Encoder.of_gguf(Weights(path, self._settings.gpu_layers), self._cores, max_tokens)

    def load_chat(self, slot: Slot, name: str) -> None:
        try:
            wanted = _resolve(name, catalogue.CHAT_MODELS, "NATMEM_CHAT_MODEL") if name else self.fit.qwen()
            if not isinstance(wanted, Path) and not self._files.has(wanted):
                # A download can take hours, or minutes to fail. Members need not wait for it.
                self._stand_in(slot, wanted)
            self._serve(wanted, slot)
            slot.problem = None
        except LoadFailed as failure:
            if name.lower() == catalogue.STARTER.name:
                raise
            self._fall_back(failure.problem, slot, is_chosen=bool(name))

    def _stand_in(self, slot: Slot, wanted: catalogue.ChatModel) -> None:
        """Serve the best lesser model that is here already."""
        for model in catalogue.CHAT_MODELS.values():
            is_lesser = model in (catalogue.SMOL, catalogue.STARTER) or model.gguf.size < wanted.gguf.size
            with suppress(LoadFailed):
                if slot.engine is None and is_lesser and self._files.has(model):
                    self._serve(model, slot)

    def _fall_back(self, problem: Problem, slot: Slot, *, is_chosen: bool) -> None:
        slot.complain(problem)
        if slot.engine is None:
            try:
                self._serve(catalogue.STARTER, slot)
            except LoadFailed as failure:
                cause = _(
                    "%(first)s The starter model failed too. %(second)s",
                    first=problem.cause,
                    second=failure.problem.cause,
                )
                raise LoadFailed(cause, problem.remedy) from failure
        if not is_chosen and slot.engine and slot.engine.is_starter and self.fit.can_run_smol():
            self._report(f"No Qwen can be had, so natmem will fetch {catalogue.SMOL.name}.")
            with suppress(LoadFailed):
                self._serve(catalogue.SMOL, slot)
        if engine := slot.engine:
            used = "the starter model, whose answers are poor" if engine.is_starter else engine.name
            self._report(f"natmem is using {used}. It will try again at the next start.")

    def _serve(self, model: catalogue.ChatModel | Path, slot: Slot) -> None:
        name = model.stem if isinstance(model, Path) else model.name
        if slot.engine and slot.engine.name == name:
            return
        with self._file(model, slot) as path:
            weights = Weights(path, self._settings.gpu_layers)
            engine = LocalChat(
                name,
                weights,
                _guess_sampling(weights) if isinstance(model, Path) else model.sampling,
                self._cores,
                self._settings,
                is_starter=model == catalogue.STARTER,
                reading_speed=self.fit.reading_speed(weights.block_weights),
            )
        self._report(f"The chat model {name} is ready{' on the GPU' if weights.on_gpu else ''}.")
        slot.offer(engine)

    @contextmanager
    def _file(self, model: catalogue.Model | Path, slot: Slot) -> Iterator[Path]:
        """Gives the model's file, and explains any failure to load it."""
        if isinstance(model, Path):
            path = model
        else:
            path = self._files.obtain(model, partial(slot.advance, _("Downloading %(name)s", name=model.name)))
        try:
            yield path
        except ModelError as error:
            if not isinstance(model, Path):
                self._files.distrust(model)
            raise LoadFailed(
                _("%(name)s cannot be used: %(reason)s", name=path.name, reason=error),
                _(
                    "Check that the file is a whole GGUF of the right kind and that it fits in memory (on a small "
                    "GPU, lower NATMEM_GPU_LAYERS). Then restart natmem."
                ),
            ) from error


def _resolve(name: str, listed: Mapping[str, Listed], variable: str) -> Listed | Path:
    if model := listed.get(name.lower()):
        return model
    with suppress(OSError, RuntimeError):
        if (path := Path(name).expanduser()).is_file():
            return path
    raise LoadFailed(
        _(
            "%(variable)s is %(name)s, which is neither a model that natmem knows nor a file.",
            variable=variable,
            name=repr(name),
        ),
        _("Set it to the path of a GGUF file or to one of %(names)s, and restart natmem.", names=", ".join(listed)),
    )


def _guess_sampling(weights: Weights) -> catalogue.Sampling:
    is_qwen = weights.metadata("general.architecture").startswith("qwen3")
    return catalogue.QWEN_SAMPLING if is_qwen else catalogue.Sampling()


def _name(model: catalogue.Model | Path) -> str:
    return f"{model.stem[:60]}@{_fingerprint(model)}" if isinstance(model, Path) else model.name


def _fingerprint(path: Path) -> str:
    """Tells apart two files of one name, from samples, so that a start need not read gigabytes."""
    size = path.stat().st_size
    digest = hashlib.sha256(str(size).encode())
    with path.open("rb") as file:
        for sample in range(256):
            file.seek(size * sample // 256)
            digest.update(file.read(4096))
    return digest.hexdigest()[:12]
