"""Removes what killed backups left, on file systems where an unfinished file must have a name."""

import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from accounts.digests import installation
from operations import folders
from operations.backups import archive, inventory

BEGUN = "backups-begun.json"
ABANDONED_SECONDS = 3600


def expect(path: Path) -> None:
    """Before the first byte is written, so that its draft is found wherever it lies."""
    folders.write_json(settings.DATA_DIR / BEGUN, sorted({*_begun(), str(path)}))


def remove() -> None:
    """Only under the upkeep lock, when no backup of this installation is being written."""
    by_hand = [Path(each) for each in (*_begun(), *inventory.made_by_hand())]
    own = (f".natmem-{installation()}-", *map(folders.draft_prefix, by_hand))
    for folder in {*inventory.own_folders(), *(each.parent for each in by_hand)}:
        # A disk may be unplugged, and is then looked at the next time.
        with suppress(OSError):
            for part in folder.glob(".*.????????.part"):
                with suppress(OSError):
                    if part.name.startswith(own) or _is_abandoned(part):
                        part.unlink()


def _is_abandoned(part: Path) -> bool:
    """natmem 0.1.0 kept no list of the backups that it began."""
    return time.time() - part.stat().st_mtime > ABANDONED_SECONDS and archive.begins_like_backup(part)


def _begun() -> list[str]:
    return folders.read_json(settings.DATA_DIR / BEGUN, [])
