"""The process's one set of models."""

import threading

from django.conf import settings

from inference.models import Models

_lock = threading.Lock()
_models: Models | None = None


def models() -> Models:
    global _models
    with _lock:
        if _models is None:
            _models = Models(settings.MODELS, lambda line: print(line, flush=True))
        return _models
