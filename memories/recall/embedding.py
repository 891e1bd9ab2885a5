"""The models in use, on the router's scales. The embedder's calibration is kept in the cache folder."""

import hashlib
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from django.conf import settings

from inference.engines import Embedder, ModelError, Reranker, Vectors
from jobs.kinds import job
from jobs.models import Job, Lane
from memories.index.embedding import adopt
from memories.index.engines import models
from memories.recall.follow_ups import THEN, newest, own_cues
from memories.recall.query import Embedding, essence
from memories.recall.router import calibration, priors
from memories.recall.router.calibration import Calibration
from memories.recall.router.scale import ScaledReranker

PLAINLY_SAFE, PERHAPS_RISKY, PLAINLY_RISKY = -0.6, -0.3, 0.1
PERHAPS_A_MEAL, PLAINLY_A_MEAL = -0.5, -0.2
_lock, _scaling = threading.Lock(), threading.Lock()
_scaled: dict[str, Reranker] = {}
_calibrations: dict[str, Calibration] = {}


def current_embedding() -> Embedding:
    """Raises ModelError while there is no embedder."""
    embedder = models().embedder()
    with _lock:
        if embedder.name not in _calibrations:
            _calibrations[embedder.name] = _kept_or_made(embedder)
    return Embedding(embedder, _calibrations[embedder.name])


def risk_of(asked: str) -> float:
    """From about -1 to 1: how plainly it asks for a dose, or what is safe to take or eat. -1 with no embedder."""
    own = _along(Calibration.risk_of, newest(asked))
    # "When is his birthday?" may follow a question about a dose.
    has_moved_on = own < PLAINLY_SAFE and own_cues(asked)
    return own if THEN not in asked or has_moved_on else max(own, _along(Calibration.risk_of, asked))


def meal_of(asked: str) -> float:
    """On the same scale: how plainly it asks what to cook, pack or order."""
    return _along(Calibration.meal_of, asked)


def _along(direction: Callable[[Calibration, str, Vectors], float], text: str) -> float:
    try:
        embedding, text = current_embedding(), essence(text)
        return direction(embedding.calibration, text, embedding.embedder.embed([text], queries=True)[0])
    except ModelError:
        return -1.0


def current_reranker() -> Reranker | None:
    if (reranker := models().reranker()) is None:
        return None
    with _scaling, suppress(ModelError):
        if reranker.name not in _scaled:
            _scaled[reranker.name] = ScaledReranker(reranker)
    return _scaled.get(reranker.name)


@job("index.adopt_embedder", Lane.INDEXING, every=timedelta(seconds=10))
def adopt_embedder(job: Job) -> None:
    """Notices a new embedder, and calibrates it before a member has to wait for that."""
    adopt(models().embedder())
    current_embedding()
    current_reranker()


def _kept_or_made(embedder: Embedder) -> Calibration:
    recipe = b"".join(Path(each).read_bytes() for each in (calibration.PROBES, calibration.__file__, priors.__file__))
    digest = hashlib.sha256(f"{embedder.name} {embedder.dimensions}".encode() + recipe).hexdigest()
    path = Path(settings.CACHE_DIR) / "calibrations" / f"{digest[:32]}.npz"
    with suppress(OSError, ValueError, EOFError, BadZipFile), np.load(path) as kept:
        return Calibration(**kept)
    made = calibration.calibrate(embedder)
    # A cache that cannot be written only costs time at the next start.
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}.npz")
        np.savez(partial, **asdict(made))
        partial.replace(path)
    return made
