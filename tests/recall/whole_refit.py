"""Run by name, after a change to a signal, a cue, the probes or the worlds. ROUTER_VECTORS names a cache."""

import json
import os
from dataclasses import asdict

import numpy as np
import pytest

from memories.recall import inventions, router
from memories.recall.router import priors
from training.inventions import fit_inventions
from training.refitting import refit, refit_priors
from training.worlds import written_worlds

KEPT_IN = os.environ.get("ROUTER_VECTORS", ":memory:")


def test_refitting_gives_the_shipped_matrix(model):
    assert refit_priors(KEPT_IN)[1] == pytest.approx(np.load(priors.ANSWERS), abs=0.02)


def test_refitting_gives_the_shipped_weights(model):
    shipped = asdict(router.trained())
    for name, head in asdict(refit(KEPT_IN)).items():
        # Processors round differently.
        assert head["weights"] == pytest.approx(shipped[name]["weights"], abs=0.2), name
        assert head["bias"] == pytest.approx(shipped[name]["bias"], abs=0.3), name


def test_refitting_gives_the_shipped_weights_for_inventions():
    shipped, refitted = json.loads(inventions.WEIGHTS.read_text(encoding="utf-8")), fit_inventions(written_worlds())
    assert max(abs(shipped.get(name, 0) - refitted.get(name, 0)) for name in shipped | refitted) < 0.1
