"""Keyed hashes of what was deleted. They hold no text, and without the data folder's key they confirm no guess."""

import hashlib
import hmac
import json
from collections.abc import Callable, Iterable
from uuid import UUID

from django.conf import settings
from django.db import transaction

from memories.models import Tombstone

# Set by the site, which keeps a copy beside the backups.
copy: Callable[[set[str]], object] = lambda digests: None  # noqa: E731


def digest(*parts: object) -> str:
    message = json.dumps([str(part) for part in parts]).encode()
    return hmac.new(settings.TOMBSTONE_KEY.encode(), message, hashlib.sha256).hexdigest()[:40]


def of_deleted(row_id: UUID) -> str:
    return digest("deleted", row_id)


def of_withdrawn(source_id: UUID) -> str:
    return digest("withdrawn", source_id)


def of_episode(source_id: UUID) -> str:
    """The message was part of an episode that was forgotten, and is not to be narrated again."""
    return digest("episode", source_id)


def of_fact(space_id: UUID, text: str) -> str:
    """The same fact in the same space, whatever its case, spacing and punctuation."""
    return digest("fact", space_id, "".join(filter(str.isalnum, text.casefold())))


def leave(digests: Iterable[str]) -> None:
    new = set(digests) - {""}
    # Forgotten again, a fact is barred from all that was said until now. Sorted, so that two deletions cannot deadlock.
    rows = [Tombstone(digest=each) for each in sorted(new)]
    Tombstone.objects.bulk_create(rows, update_conflicts=True, unique_fields=["digest"], update_fields=["created_at"])
    transaction.on_commit(lambda: copy(new), robust=True)


def among(digests: Iterable[str]) -> set[str]:
    return set(Tombstone.objects.filter(digest__in=list(digests)).values_list("digest", flat=True))
