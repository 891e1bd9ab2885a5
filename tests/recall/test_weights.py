"""The shipped weights are what the training data gives. The whole refit takes minutes: see whole_refit.py."""

import json

import numpy as np
import pytest

from memories.index.engines import models
from memories.recall import inventions, router
from memories.recall.query import Embedding
from memories.recall.router import priors
from memories.recall.router.calibration import calibrate
from memories.recall.signals import signals
from training.cases import cases_of
from training.heads import fit_scorer
from training.inventions import fit_inventions
from training.wordings import fit_wordings
from training.worlds import written_worlds

SAMPLE = ("life-en-driver", "life-zh-analyst", "friends-en-penpals")


def test_a_scorer_refitted_on_three_worlds_ranks_as_the_shipped_one_does(model):
    embedder = models().embedder()
    worlds = [world for world in written_worlds() if world.name in SAMPLE]
    cases = [case for case in cases_of(worlds, Embedding(embedder, calibrate(embedder))) if case.evidence.any()]
    refitted, shipped = fit_scorer(cases), router.trained().scorer
    assert list(refitted.weights) == list(shipped.weights)
    tables = [signals(case.pool) for case in cases]
    assert np.mean([np.corrcoef(refitted(each), shipped(each))[0, 1] for each in tables]) > 0.9


def test_the_wordings_refitted_are_those_shipped():
    shipped = json.loads(priors.WORDINGS.read_text(encoding="utf-8"))
    for sort, weights in fit_wordings().items():
        assert weights == pytest.approx(shipped[sort], abs=0.011)


def test_the_weights_for_inventions_refitted_on_a_third_of_the_worlds_agree_with_those_shipped():
    shipped = json.loads(inventions.WEIGHTS.read_text(encoding="utf-8"))
    refitted = fit_inventions([world for world in written_worlds() if world.name.startswith("replies")][::3])
    both = sorted(shipped.keys() & refitted.keys())
    assert len(both) > len(refitted) / 2
    assert np.corrcoef([shipped[name] for name in both], [refitted[name] for name in both])[0, 1] > 0.7
