"""Fits the whole router with the models in use."""

from inference.engines import Vectors
from memories.index.engines import models
from memories.recall.query import Embedding
from memories.recall.router import Router
from memories.recall.router.calibration import calibrate
from memories.recall.router.scale import ScaledReranker
from training.cases import training_cases
from training.embeddings import CachedEmbedder, CachedReranker, Kept
from training.heads import fit_scorer, train
from training.lessons import Lesson, lessons
from training.priors import fit_answers, fit_wordings


def refit_priors(kept_in: str) -> tuple[dict[str, dict[str, float]], Vectors]:
    return fit_wordings(), fit_answers(CachedEmbedder(models().embedder(wait=True), Kept(kept_in)))


def lessons_for_the_reranker(kept_in: str) -> list[Lesson]:
    published = models().reranker(wait=True)
    if published is None or published.is_tuned:
        raise SystemExit("Set NATMEM_RERANK_MODEL to the path of the reranker's GGUF, so that it runs as published.")
    embedder = CachedEmbedder(models().embedder(wait=True), Kept(kept_in))
    cases, _ = training_cases(Embedding(embedder, calibrate(embedder)))
    return list(lessons(cases, fit_scorer([case for case in cases if case.evidence.any()]), published))


def refit(kept_in: str) -> Router:
    """On the priors that are shipped."""
    kept, reranker = Kept(kept_in), models().reranker(wait=True)
    if reranker is None:
        raise SystemExit("The router is fitted with a reranker, and none could be loaded.")
    embedder = CachedEmbedder(models().embedder(wait=True), kept)
    cases, probes = training_cases(Embedding(embedder, calibrate(embedder)))
    return train(cases, probes, ScaledReranker(CachedReranker(reranker, kept)))
