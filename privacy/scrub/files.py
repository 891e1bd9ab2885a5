"""A scrub's work on the data folder itself."""

import os
import re
import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from accounts.errors import Refused
from accounts.wiring import Need
from privacy.scrub.database import Database

SPARE_BYTES = 64 * 2**20
SCRATCH_SECONDS = 60
_TABLE_FILE = re.compile(r"(\d+)(_fsm|_vm|_init)?(\.\d+)?")


@Need
def remove_killed_backups() -> None:
    """They may hold words that have since been deleted."""


def require_room(database: Database) -> None:
    """A table is copied before its old file goes, and the copy also passes through the write-ahead log."""
    if not settings.EMBEDDED_DATABASE:
        return
    sizes = database.table_sizes().values()
    most_wal = database.value("SELECT pg_size_bytes(current_setting('max_wal_size'))")
    needed = max(sizes) + min(sum(sizes), most_wal) + SPARE_BYTES
    if (free := shutil.disk_usage(settings.DATA_DIR).free) < needed:
        raise Refused(
            _("The scrub needs %(needed)s of free disk, and only %(free)s is free.")
            % {"needed": filesizeformat(needed), "free": filesizeformat(free)}
        )


def table_files(database: Database) -> dict[Path, int]:
    """Each with its file number."""
    if not settings.EMBEDDED_DATABASE:
        return {}
    folder = (settings.DATA_DIR / "postgres" / database.value("SELECT pg_relation_filepath('pg_class')")).parent
    return {path: int(match[1]) for path in folder.iterdir() if (match := _TABLE_FILE.fullmatch(path.name))}


def empty_orphans(database: Database, listed: dict[Path, int]) -> None:
    """PostgreSQL never deletes the copy that a rewrite was making when the server was killed.

    The files were listed before the older transactions ended, so one that belongs to no table now never will.
    """
    unowned = "SELECT node FROM unnest(%s::oid[]) node WHERE pg_filenode_relation(0, node) IS NULL"
    orphans = {node for (node,) in database.rows(unowned, list(listed.values()))}
    for path in (path for path, node in listed.items() if node in orphans):
        with suppress(FileNotFoundError):
            os.truncate(path, 0)


def remove_scratch() -> None:
    """What a killed process left of an upload. One that is still arriving was written to a moment ago."""
    for path in settings.TEMP_DIR.rglob("*"):
        with suppress(FileNotFoundError):
            if path.is_file() and time.time() - path.stat().st_mtime > SCRATCH_SECONDS:
                path.unlink()


def empty_logs() -> None:
    """natmem logs no one's words, but a library might. The files stay, since running processes append to them."""
    for path in (settings.DATA_DIR / "logs").iterdir():
        with suppress(FileNotFoundError, IsADirectoryError):
            os.truncate(path, 0)


def found_in_data_folder(passages: Collection[str]) -> set[str]:
    found: set[str] = set()
    for path in settings.DATA_DIR.rglob("*"):
        with suppress(FileNotFoundError):
            # Backups can lie in here, and the receipt names them apart.
            if passages and path.is_file() and path.parent != settings.BACKUP_DIR:
                found |= _found_in(path, passages)
    return found


def _found_in(path: Path, passages: Collection[str]) -> set[str]:
    found, tail = set(), b""
    with path.open("rb") as file:
        while piece := file.read(2**23):
            piece = tail + piece
            found |= {passage for passage in passages if passage.encode() in piece}
            tail = piece[-1024:]
    return found
