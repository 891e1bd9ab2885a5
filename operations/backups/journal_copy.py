"""Keeps the journal's copy in the backup folder whole."""

from django.conf import settings

from accounts.journal import file
from accounts.models import JournalEntry
from memories.models import Tombstone


def catch_up() -> None:
    """Add what a crash, or a backup disk that was unplugged, kept from being copied."""
    # In this order, or the tombstones of a deletion that commits meanwhile would seem to belong to no entry.
    loose = set(Tombstone.objects.values_list("digest", flat=True).iterator())
    copy, missing = file.read([settings.BACKUP_DIR]), []
    for entry in JournalEntry.objects.order_by("created_at").iterator():
        loose.difference_update(entry.digests)
        if entry.id not in copy.entries or not set(entry.digests) <= set(copy.entries[entry.id].digests):
            missing.append(entry)
    file.append(missing, sorted(loose - copy.loose))
