from dataclasses import replace

import pytest

from memories.index.engines import models
from tests.forming.talk import StagedModel


@pytest.fixture
def staged(model):
    """Makes the scripted model answer by stage."""
    staged = StagedModel()
    model.answer = lambda request: "".join(staged.stream(request))
    return staged


@pytest.fixture
def trusting(model, monkeypatch):
    """Sets NATMEM_TRUST_CHAT_MODEL, which is otherwise 1. None leaves it to the probe."""

    def set_to(value):
        monkeypatch.setattr(models(), "settings", replace(models().settings, trust_chat_model=value))

    return set_to
