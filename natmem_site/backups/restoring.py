"""Fills an empty installation from a backup. It either ends whole, or leaves the installation empty."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from django.conf import settings
from django.db import DatabaseError, connections
from django.db.migrations.loader import MigrationLoader

from accounts.errors import Refused
from natmem_site import database, folders, locks
from natmem_site.backups import archive, forget_again, load, shelf, tombstone_copy
from natmem_site.backups.taking import CHOICES, FORMAT, MANIFEST
from privacy import scrub

# What natmem, or the file system, puts in a folder before there is any data.
BARE_FOLDER = ("secrets.json", "logs", "tmp", "uploads", CHOICES, "postgres-new", "lost+found", ".DS_Store")


@dataclass(frozen=True)
class Restored:
    made_at: datetime
    found_tombstones: bool
    deleted_again: int


def restore(path: Path, passphrase: str) -> Restored:
    path = path.expanduser().resolve()
    try:
        with locks.serving(alone=True), archive.reading(path, passphrase) as backup:
            manifest = _manifest(backup)
            _require_bare_folder(path)
            with database.running():
                database.require_usable()
                with database.upkeep_lock():
                    _require_empty_database()
                    with _all_or_nothing():
                        restored = _fill(backup, manifest, path)
                if restored.deleted_again:
                    # If it cannot run now, the server's next scrub removes those bytes.
                    with suppress(Refused, DatabaseError, OSError):
                        scrub.run()
                return restored
    except OSError as error:
        raise Refused(f"Nothing was restored. {error.filename or path}: {error.strerror}.") from None
    except DatabaseError as error:
        raise Refused(f"Nothing was restored. The database said: {str(error).splitlines()[0]}") from None


def _manifest(backup: ZipFile) -> dict[str, Any]:
    manifest = json.loads(backup.read(MANIFEST))
    if manifest["format"] > FORMAT or database.unknown(map(tuple, manifest["migrations"]), MigrationLoader(None)):
        raise Refused(f"This backup was made by a newer natmem ({manifest['natmem']}). Upgrade natmem to restore it.")
    return manifest


def _require_bare_folder(backup: Path) -> None:
    """Where there is a database, it says whether the folder is in use."""
    others = [each for each in settings.DATA_DIR.iterdir() if each.name not in BARE_FOLDER and each.suffix != ".lock"]
    if backup.is_relative_to(settings.DATA_DIR):
        raise Refused("Move the backup out of the data folder first: nothing could be erased from it there.")
    if settings.EMBEDDED_DATABASE and others and not (settings.DATA_DIR / "postgres").exists():
        raise Refused(f"{settings.DATA_DIR} is not empty. Name an empty folder in NATMEM_DATA_DIR.")


def _require_empty_database() -> None:
    tables = connections["owner"].introspection.table_names()
    if database.RESTORING in tables:
        return
    if all(table.startswith(_own_prefixes()) for table in tables) and not database.holds_data():
        return
    if settings.EMBEDDED_DATABASE:
        raise Refused(f"{settings.DATA_DIR} is not empty: it holds data. Name an empty folder in NATMEM_DATA_DIR.")
    raise Refused("The database is not empty: it holds data. Name an empty one in NATMEM_DATABASE_URL.")


def _own_prefixes() -> tuple[str, ...]:
    return ("django_", *(f"{app}_" for app in MigrationLoader(None).migrated_apps))


@contextmanager
def _all_or_nothing() -> Iterator[None]:
    """A marker table keeps natmem from opening what a killed restore left, and lets the next restore clear it."""
    secrets = folders.load_secrets(settings.DATA_DIR)
    _run(f"CREATE TABLE IF NOT EXISTS {database.RESTORING} ()")
    _clear()
    try:
        yield
    except BaseException:
        connections["default"].close()
        _clear()
        _adopt(secrets)
        _run(f"DROP TABLE {database.RESTORING}")
        raise
    _run(f"DROP TABLE {database.RESTORING}")


def _fill(backup: ZipFile, manifest: dict[str, Any], path: Path) -> Restored:
    _adopt(manifest["secrets"])
    load.fill(backup, manifest)
    database.migrate(backup=False)
    _extract_files(backup)
    shelf.note(manifest["made_by_hand"])
    if path not in [each.path for each in shelf.every()]:
        shelf.note({str(path): manifest["made_at"]})
    later = tombstone_copy.read({settings.BACKUP_DIR, path.parent, Path(manifest["backup_dir"])})
    return Restored(datetime.fromisoformat(manifest["made_at"]), bool(later), forget_again.apply(later))


def _adopt(secrets: dict[str, str]) -> None:
    """The database's passwords stay this folder's own."""
    settings.SECRET_KEY, settings.TOMBSTONE_KEY = secrets["secret_key"], secrets["tombstone_key"]
    folders.write_json(settings.DATA_DIR / "secrets.json", folders.load_secrets(settings.DATA_DIR) | secrets)


def _extract_files(backup: ZipFile) -> None:
    for name in backup.namelist():
        target = (settings.DATA_DIR / name.removeprefix("files/")).resolve()
        if name == f"files/{CHOICES}" or (name.startswith("files/") and target.is_relative_to(settings.UPLOADS_DIR)):
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with backup.open(name) as source, folders.replacing(target) as file:
                shutil.copyfileobj(source, file)


def _clear() -> None:
    load.empty(keep=database.RESTORING)
    shutil.rmtree(settings.UPLOADS_DIR, ignore_errors=True)
    (settings.DATA_DIR / shelf.BY_HAND).unlink(missing_ok=True)


def _run(statement: str) -> None:
    with connections["owner"].cursor() as cursor:
        cursor.execute(statement)
