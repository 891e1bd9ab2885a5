"""Takes a backup, while the server runs."""

import json
import logging
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

from django.conf import settings
from django.utils import timezone

from accounts.errors import Refused
from operations import database, safeguards
from operations.backups import archive, dump, inventory, leftovers

FORMAT = 1
MANIFEST = "manifest.json"
CHOICES = "models.json"

logger = logging.getLogger(__name__)


def take(reason: str, path: Path | None = None, passphrase: str = "") -> Path:
    """Without a path, it goes into the backup folder."""
    if not path and (fault := safeguards.missing_passphrase() or safeguards.missing_disk()):
        raise Refused(fault)
    try:
        with database.upkeep_lock():
            now = timezone.now()
            if path:
                leftovers.expect(path := _checked(path))
            leftovers.remove()
            path = path or inventory.place(now, reason)
            with archive.writing(path, passphrase or settings.BACKUP_PASSPHRASE) as written:
                _fill(written, now.isoformat())
            if reason == "manual":
                inventory.note({str(path): now.isoformat()})
    except OSError as error:
        where = path.parent if path else settings.BACKUP_DIR
        raise Refused(f"The backup could not be written to {where}: {error.strerror}.") from None
    logger.info("Backup taken (%s)", reason)
    return path


def is_among_data(path: Path) -> bool:
    is_shelved = path.is_relative_to(settings.BACKUP_DIR) and settings.BACKUP_DIR.is_relative_to(settings.DATA_DIR)
    return path.is_relative_to(settings.DATA_DIR) and not is_shelved


def _checked(path: Path) -> Path:
    path = path.expanduser().resolve()
    if is_among_data(path):
        raise Refused("A backup inside the data folder would be lost with it. Name a file elsewhere.")
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or archive.is_backup(path))):
        raise Refused(f"{path} exists and is not a natmem backup. Name another file.")
    return path


def _fill(written: ZipFile, made_at: str) -> None:
    manifest = dump.write(written) | {
        "format": FORMAT,
        "natmem": version("natmem"),
        "made_at": made_at,
        "secrets": {"secret_key": settings.SECRET_KEY, "tombstone_key": settings.TOMBSTONE_KEY},
        "backup_dir": str(settings.BACKUP_DIR),
        "made_by_hand": inventory.made_by_hand(),
    }
    # After the tables, so that every row's file is there, unless it has been deleted since.
    for file in [settings.DATA_DIR / CHOICES, *sorted(settings.UPLOADS_DIR.glob("*/**/*"))]:
        with suppress(FileNotFoundError):
            if file.is_file() and not file.is_symlink():
                written.write(file, f"files/{file.relative_to(settings.DATA_DIR)}")
    written.writestr(MANIFEST, json.dumps(manifest, indent=1))
