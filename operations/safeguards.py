"""What the server has relied on, so that a command in another shell, or a start by hand, cannot quietly do without it.

The data folder lists them, one to a line: the names of variables, and the mount points above the backup folder.
"""

import os
from pathlib import Path

from django.conf import settings

from operations import folders

DATABASE, PASSPHRASE = "NATMEM_DATABASE_URL", "NATMEM_BACKUP_PASSPHRASE"


def note() -> None:
    relied_on = {name for name in (DATABASE, PASSPHRASE) if os.environ.get(name)}
    # Without its own disk, the data folder is not there to be read.
    relied_on |= folders.mount_points(settings.BACKUP_DIR) - folders.mount_points(settings.DATA_DIR)
    if not relied_on <= _listed():
        with folders.replacing(_list()) as file:
            file.write(os.fsencode("".join(f"{each}\n" for each in sorted(relied_on | _listed()))))


def missing_database() -> str:
    return _unset(DATABASE, "natmem would open another database")


def missing_passphrase() -> str:
    return _unset(PASSPHRASE, "backups would not be encrypted")


def missing_disk() -> str:
    for disk in _listed():
        if settings.BACKUP_DIR.is_relative_to(disk) and not os.path.ismount(disk):
            return f"The backup disk is not mounted at {disk}. Mount it, or delete its line in {_list()}."
    return ""


def _unset(variable: str, harm: str) -> str:
    if variable not in _listed() or os.environ.get(variable):
        return ""
    return f"This installation runs with {variable}, and without it {harm}. Set it, or delete its line in {_list()}."


def _list() -> Path:
    return settings.DATA_DIR / "safeguards.txt"


def _listed() -> set[str]:
    return set(filter(None, os.fsdecode(_list().read_bytes()).splitlines())) if _list().exists() else set()
