"""A copy of the tombstones beside the backups, one a line. It outlives the data folder, for a restore to obey."""

import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from memories.models import Tombstone
from natmem_site.backups import shelf


def name() -> str:
    return f"natmem-{shelf.installation()}.tombstones"


def append(digests: Collection[str]) -> None:
    if not digests:
        return
    # The first newline cuts off what a full disk left of an earlier line.
    lines = "".join(f"\n{digest}" for digest in digests) + "\n"
    with open(shelf.open_folder() / name(), "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(lines.encode())
        file.flush()
        os.fsync(file.fileno())


def read(folders: Iterable[Path]) -> set[str]:
    found: set[str] = set()
    for folder in folders:
        with suppress(FileNotFoundError, NotADirectoryError):
            found.update(re.findall(r"(?m)^[!-~]+$", (folder / name()).read_text(errors="replace")))
    return found


def catch_up() -> None:
    """Add what a crash, or a backup disk that was unplugged, kept from being copied."""
    copied = read([settings.BACKUP_DIR])
    append([each for each in Tombstone.objects.values_list("digest", flat=True).iterator() if each not in copied])
