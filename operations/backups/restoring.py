"""Fills an empty installation from a backup. It either ends whole, or leaves the installation empty."""

import json
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import UUID
from zipfile import ZipFile

from django.conf import settings
from django.db import DatabaseError, connections
from django.db.migrations.loader import MigrationLoader

from accounts.errors import Refused
from accounts.journal import file as journal_file
from operations import database, folders, lock_files
from operations.backups import archive, inventory, journal_copy, load, replay, sparing
from operations.backups.taking import CHOICES, FORMAT, MANIFEST, is_among_data
from privacy import scrub

# What natmem, or the file system, puts in a folder before there is any data.
BARE_FOLDER = ("secrets.json", "logs", "tmp", "uploads", "backups", CHOICES, "postgres-new", "lost+found", ".DS_Store")


@dataclass(frozen=True)
class Plan:
    made_at: datetime
    journal: journal_file.Copy
    deletions: list[sparing.Deletion]


def preview(path: Path, passphrase: str, spared: Collection[UUID] = ()) -> Plan:
    """It changes nothing, and needs no empty folder."""
    path = path.expanduser().resolve()
    with _refusing_plainly(path), archive.reading(path, passphrase) as backup:
        return _plan(backup, _manifest(backup), path, spared)


def restore(path: Path, passphrase: str, spared: Collection[UUID] = ()) -> tuple[Plan, replay.Outcome]:
    path = path.expanduser().resolve()
    with _refusing_plainly(path), lock_files.serving(alone=True), archive.reading(path, passphrase) as backup:
        manifest = _manifest(backup)
        _require_bare_folder(path)
        plan = _plan(backup, manifest, path, spared)
        with database.running():
            database.require_usable()
            with database.upkeep_lock():
                _require_empty_database()
                with _all_or_nothing():
                    _fill(backup, manifest, path)
                    outcome = replay.apply(plan.journal, spared)
            # What cannot be done now, the server's upkeep does.
            with suppress(OSError):
                journal_copy.catch_up()
            if outcome.deleted_again:
                with suppress(Refused, DatabaseError, OSError):
                    scrub.run()
            return plan, outcome


@contextmanager
def _refusing_plainly(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refused(f"Nothing was restored. {error.filename or path}: {error.strerror}.") from None
    except DatabaseError as error:
        raise Refused(f"Nothing was restored. The database said: {str(error).splitlines()[0]}") from None


def _plan(backup: ZipFile, manifest: dict[str, Any], path: Path, spared: Collection[UUID]) -> Plan:
    own_key, settings.TOMBSTONE_KEY = settings.TOMBSTONE_KEY, manifest["secrets"]["tombstone_key"]
    try:
        copy = journal_file.read(_folders(manifest, path))
        deletions = sparing.Catalogue(backup, manifest, copy).deletions()
    finally:
        settings.TOMBSTONE_KEY = own_key
    sparing.check(spared, deletions)
    return Plan(datetime.fromisoformat(manifest["made_at"]), copy, deletions)


def _folders(manifest: dict[str, Any], path: Path) -> set[Path]:
    """Where the installation's journal, and its other backups, can lie."""
    then = Path(manifest["backup_dir"])
    # natmem 0.1.0 backed up beside a mount point, and its successors inside it.
    inside = folders.inside(then.with_name(then.name.removesuffix("-backups")))
    return {*inventory.own_folders(), path.parent, then, inside}


def _manifest(backup: ZipFile) -> dict[str, Any]:
    manifest = json.loads(backup.read(MANIFEST))
    if manifest["format"] > FORMAT or database.unknown(map(tuple, manifest["migrations"]), MigrationLoader(None)):
        raise Refused(f"This backup was made by a newer natmem ({manifest['natmem']}). Upgrade natmem to restore it.")
    return manifest


def _require_bare_folder(backup: Path) -> None:
    """Where there is a database, it says whether the folder is in use."""
    others = [each for each in settings.DATA_DIR.iterdir() if each.name not in BARE_FOLDER and each.suffix != ".lock"]
    if is_among_data(backup):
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


def _fill(backup: ZipFile, manifest: dict[str, Any], path: Path) -> None:
    _adopt(manifest["secrets"])
    load.fill(backup, manifest)
    database.migrate(backup=False)
    _extract_files(backup)
    inventory.note(manifest["made_by_hand"])
    # Nothing expires in a former backup folder, and an erasure's receipt must still name what lies there.
    found = {each.path: each.made_at.isoformat() for at in _folders(manifest, path) for each in inventory.found_in(at)}
    found, listed = {path: manifest["made_at"]} | found, [each.path for each in inventory.every()]
    inventory.note({str(each): moment for each, moment in found.items() if each not in listed})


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
    (settings.DATA_DIR / inventory.BY_HAND).unlink(missing_ok=True)


def _run(statement: str) -> None:
    with connections["owner"].cursor() as cursor:
        cursor.execute(statement)
