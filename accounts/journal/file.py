"""The journal's copy in the backup folder.

Blank lines part its blocks. A block is an entry as a line of JSON, and then that entry's tombstones, one a line.
natmem 0.1.0 wrote blocks of tombstones alone, and reads those of an entry too, so going back to it revives nothing.
"""

import json
import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from uuid import UUID

from django.conf import settings

from accounts.digests import installation
from accounts.models import JournalEntry


@dataclass
class Copy:
    is_found: bool = False
    entries: dict[UUID, JournalEntry] = field(default_factory=dict)
    # Tombstones that belong to no entry.
    loose: set[str] = field(default_factory=set)


def name() -> str:
    return f"natmem-{installation()}.tombstones"


def append(entries: Iterable[JournalEntry], loose: Collection[str] = ()) -> None:
    blocks = [*([_heading(entry), *entry.digests] for entry in entries), *([loose] if loose else [])]
    # The first newlines cut off what a full disk left of an earlier block.
    text = "".join("\n\n" + "\n".join(block) + "\n" for block in blocks)
    settings.BACKUP_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(settings.BACKUP_DIR / name(), "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())


def read(folders: Iterable[Path]) -> Copy:
    copy = Copy()
    for folder in folders:
        with suppress(FileNotFoundError, NotADirectoryError):
            for block in (folder / name()).read_text(errors="replace").split("\n\n"):
                _take(copy, block.strip("\n"))
            copy.is_found = True
    return copy


def _take(copy: Copy, block: str) -> None:
    digests = set(re.findall(r"(?m)^[!-~]+$", block))
    if entry := _entry(block.partition("\n")[0]):
        # A block that was cut short has been written again.
        entry = copy.entries.setdefault(entry.id, entry)
        entry.digests = sorted(digests.union(entry.digests))
    else:
        copy.loose |= digests


def _heading(entry: JournalEntry) -> str:
    return json.dumps([entry.id, entry.created_at, entry.action, entry.target_id, entry.details], default=str)


def _entry(heading: str) -> JournalEntry | None:
    try:
        key, time, action, target, details = json.loads(heading)
        ids = {"id": UUID(key), "target_id": target and UUID(target)}
        return JournalEntry(**ids, created_at=datetime.fromisoformat(time), action=action, details=details)
    except (ValueError, TypeError):
        return None
