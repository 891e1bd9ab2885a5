"""Keyed hashes. Without the data folder's key they confirm no guess."""

import hashlib
import hmac
import json

from django.conf import settings


def digest(*parts: object) -> str:
    message = json.dumps([str(part) for part in parts]).encode()
    return hmac.new(settings.TOMBSTONE_KEY.encode(), message, hashlib.sha256).hexdigest()[:40]


def installation() -> str:
    """In every backup's name, so that a new installation never takes those of a lost one for its own."""
    return digest("installation")[:8]
