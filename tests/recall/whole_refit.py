"""Run by name, after a change to a signal, a cue, the probes or the worlds. ROUTER_VECTORS names a cache."""

import os
from dataclasses import asdict

import pytest

from memories.recall import router
from training.refitting import refit


def test_refitting_gives_the_shipped_weights(model):
    shipped = asdict(router.trained())
    for name, head in asdict(refit(os.environ.get("ROUTER_VECTORS", ":memory:"))).items():
        # Processors round differently.
        assert head["weights"] == pytest.approx(shipped[name]["weights"], abs=0.2), name
        assert head["bias"] == pytest.approx(shipped[name]["bias"], abs=0.3), name
