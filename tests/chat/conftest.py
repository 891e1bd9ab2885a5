from dataclasses import replace

import pytest


@pytest.fixture
def weak(model, real_models, monkeypatch):
    monkeypatch.setattr(real_models, "settings", replace(real_models.settings, trust_chat_model=False))
    model.is_local, model.answer = True, lambda request: f"{request.opening}, there it is."
    return model
