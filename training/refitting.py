"""Fits the whole router with the models in use."""

from inference.engines import Reranker, Vectors
from memories.index.engines import models
from memories.recall.query import Embedding
from memories.recall.router import Router, trained
from memories.recall.router.calibration import calibrate
from memories.recall.router.scale import ScaledReranker
from training.answers import fit_answers
from training.cases import cases_of, training_cases
from training.crowding import also_unformed, crowded, unformed
from training.embeddings import CachedEmbedder, CachedReranker, Kept
from training.heads import train
from training.lessons import Lesson, lessons, lessons_in_change
from training.wordings import fit_wordings
from training.worlds import FOR_TUNING, changing_worlds, tunes_the_reranker, written_worlds


def refit_priors(kept_in: str) -> tuple[dict[str, dict[str, float]], Vectors]:
    return fit_wordings(), fit_answers(CachedEmbedder(models().embedder(wait=True), Kept(kept_in)))


def lessons_for_the_reranker(kept_in: str) -> list[Lesson]:
    embedder = CachedEmbedder(models().embedder(wait=True), Kept(kept_in))
    embedding = Embedding(embedder, calibrate(embedder))
    worlds = [world for world in crowded(written_worlds()) if tunes_the_reranker(world.name)]
    return list(lessons(cases_of(worlds + also_unformed(written_worlds(FOR_TUNING)), embedding), trained().scorer))


def lessons_for_changes(kept_in: str) -> list[Lesson]:
    kept = Kept(kept_in)
    embedder = CachedEmbedder(models().embedder(wait=True), kept)
    worlds = [world for world in written_worlds() if world.name.startswith(("member", "life", "year", "hurried"))]
    lived = [world for world in written_worlds(FOR_TUNING) if world.name.startswith("lived")]
    worlds += [*map(unformed, lived), *lived[::4], *changing_worlds(for_tuning=True)]
    cases = cases_of(worlds, Embedding(embedder, calibrate(embedder)))
    return list(lessons_in_change(cases, trained(), _reranker(kept)))


def refit(kept_in: str) -> Router:
    """On the priors that are shipped."""
    kept = Kept(kept_in)
    embedder = CachedEmbedder(models().embedder(wait=True), kept)
    embedding = Embedding(embedder, calibrate(embedder))
    changing = [case for case in cases_of(changing_worlds(for_tuning=False), embedding) if case.evidence.any()]
    return train(*training_cases(embedding), changing, _reranker(kept))


def _reranker(kept: Kept) -> Reranker:
    if (reranker := models().reranker(wait=True)) is None:
        raise SystemExit("The router is fitted with a reranker, and none could be loaded.")
    return ScaledReranker(CachedReranker(reranker, kept))
