"""Keyed hashes of what was deleted. They hold no text, and without the data folder's key they confirm no guess."""

from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from accounts import journal
from accounts.digests import digest as digest
from memories.models import Tombstone

QUOTE_BLOCK = 8


def of_deleted(row_id: UUID) -> str:
    return digest("deleted", row_id)


def of_withdrawn(source_id: UUID) -> str:
    return digest("withdrawn", source_id)


def of_spared(row_id: UUID) -> str:
    """It was unticked when what it rests on was deleted, so a restore does not take it along."""
    return digest("spared", row_id)


def of_episode(source_id: UUID) -> str:
    """The message was part of an episode that was forgotten, and is not to be narrated again."""
    return digest("episode", source_id)


def of_fact(space_id: UUID, text: str) -> str:
    """The same fact in the same space, whatever its case, spacing and signs. Stored digests fix this form for good."""
    return digest("fact", space_id, "".join(filter(str.isalnum, text.casefold())))


def of_quote(source_id: UUID, start: int, end: int) -> list[str]:
    """The stretch of a message whose fact was undone or forgotten. It gives no fact again, in whatever words."""
    return [digest("quote", source_id, block) for block in range(start // QUOTE_BLOCK, (end - 1) // QUOTE_BLOCK + 1)]


def of_said(author_id: UUID | None, time: datetime, text: str) -> str:
    """An imported message by its time and words, which are the same whichever file brings it again."""
    return digest("said", author_id, time.timestamp(), text)


def leave(digests: Iterable[str]) -> None:
    if not (new := set(digests) - {""}):
        return
    # Forgotten again, a fact is barred from all that was said until now. Sorted, so that two deletions cannot deadlock.
    rows = [Tombstone(digest=each) for each in sorted(new)]
    Tombstone.objects.bulk_create(rows, update_conflicts=True, unique_fields=["digest"], update_fields=["created_at"])
    journal.note("delete", None, new)


def among(digests: Iterable[str]) -> set[str]:
    return set(Tombstone.objects.filter(digest__in=list(digests)).values_list("digest", flat=True))
