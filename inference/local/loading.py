"""From a setting to a running engine: choose the model, fetch it, load it, and fall back if need be."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from inference import catalogue
from inference.cores import Cores
from inference.engines import ModelError
from inference.files import ModelFiles
from inference.local.embedder import LocalEmbedder
from inference.local.weights import Weights
from inference.settings import ModelSettings
from inference.slot import Slot
from inference.status import LoadFailed

Listed = TypeVar("Listed", bound=catalogue.Model)

CUSTOM_EMBEDDER_TOKENS = 512


class LocalLoader:
    def __init__(self, settings: ModelSettings, report: Callable[[str], None]) -> None:
        self._settings = settings
        self._report = report
        self._files = ModelFiles(settings.cache_dir / "models", settings.hf_endpoint, report)
        self._cores = Cores(settings.threads)

    def load_embedder(self, slot: Slot) -> None:
        name = self._settings.embed_model or catalogue.MINILM.name
        model = _resolve(name, catalogue.EMBEDDING_MODELS, "NATMEM_EMBED_MODEL")
        with self._weights(model, slot) as weights:
            if isinstance(model, Path):
                name = f"{model.stem[:60]}@{_fingerprint(model)}"
                embedder = LocalEmbedder(name, weights, self._cores, CUSTOM_EMBEDDER_TOKENS)
            else:
                embedder = LocalEmbedder(model.name, weights, self._cores, model.max_tokens, model.query_prefix)
        slot.problem = None
        slot.offer(embedder)
        self._report(f"The embedder {embedder.name} is ready.")

    def load_chat(self, slot: Slot) -> None:
        raise LoadFailed("The chat engine is not built yet.", "")

    @contextmanager
    def _weights(self, model: catalogue.Model | Path, slot: Slot) -> Iterator[Weights]:
        if isinstance(model, Path):
            path = model
        else:
            path = self._files.obtain(model, partial(slot.advance, f"Downloading {model.name}"))
        try:
            yield Weights(path, self._settings.gpu_layers)
        except ModelError as error:
            if not isinstance(model, Path):
                self._files.distrust(model)
            raise LoadFailed(
                f"{path.name} cannot be used: {str(error).rstrip('.')}.",
                "Check that the file is a whole GGUF of the right kind and that it fits in memory "
                "(on a small GPU, lower NATMEM_GPU_LAYERS). Then restart natmem.",
            ) from error


def _resolve(name: str, listed: Mapping[str, Listed], variable: str) -> Listed | Path:
    if model := listed.get(name.lower()):
        return model
    path = Path(name).expanduser()
    if path.is_file():
        return path
    raise LoadFailed(
        f"{variable} is {name!r}, which is neither a model that natmem knows nor a file.",
        f"Set it to the path of a GGUF file or to one of {', '.join(listed)}, and restart natmem.",
    )


def _fingerprint(path: Path) -> str:
    """Tells apart two files of one name, from samples, so that a start need not read gigabytes."""
    size = path.stat().st_size
    digest = hashlib.sha256(str(size).encode())
    with path.open("rb") as file:
        for sample in range(256):
            file.seek(size * sample // 256)
            digest.update(file.read(4096))
    return digest.hexdigest()[:12]
