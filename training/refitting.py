"""Fits the whole router with the models in use."""

from inference.engines import Vectors
from memories.index.engines import models
from memories.recall.query import Embedding
from memories.recall.router import Router, trained
from memories.recall.router.calibration import calibrate
from memories.recall.router.scale import ScaledReranker
from training.answers import fit_answers
from training.cases import cases_of, training_cases
from training.crowding import also_unformed, crowded
from training.embeddings import CachedEmbedder, CachedReranker, Kept
from training.heads import train
from training.lessons import Lesson, lessons
from training.wordings import fit_wordings
from training.worlds import FOR_TUNING, tunes_the_reranker, written_worlds


def refit_priors(kept_in: str) -> tuple[dict[str, dict[str, float]], Vectors]:
    return fit_wordings(), fit_answers(CachedEmbedder(models().embedder(wait=True), Kept(kept_in)))


def lessons_for_the_reranker(kept_in: str) -> list[Lesson]:
    embedder = CachedEmbedder(models().embedder(wait=True), Kept(kept_in))
    embedding = Embedding(embedder, calibrate(embedder))
    worlds = [world for world in crowded(written_worlds()) if tunes_the_reranker(world.name)]
    return list(lessons(cases_of(worlds + also_unformed(written_worlds(FOR_TUNING)), embedding), trained().scorer))


def refit(kept_in: str) -> Router:
    """On the priors that are shipped."""
    kept, reranker = Kept(kept_in), models().reranker(wait=True)
    if reranker is None:
        raise SystemExit("The router is fitted with a reranker, and none could be loaded.")
    embedder = CachedEmbedder(models().embedder(wait=True), kept)
    cases, probes = training_cases(Embedding(embedder, calibrate(embedder)))
    return train(cases, probes, ScaledReranker(CachedReranker(reranker, kept)))
