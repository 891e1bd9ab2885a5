"""A restore in place, in a fraction of the time that a new data folder takes. test_backups.py restores into one."""

import shutil
from contextlib import contextmanager
from zipfile import ZipFile

import pytest
from django.conf import settings
from django.db import connections, transaction

from accounts.journal import file
from operations.backups import dump, journal_copy, replay, sparing
from privacy import scrub
from tests.support.fixtures import KEPT_TABLES, empty_database


class Backup:
    def __init__(self, folder):
        folder.mkdir()
        self.folder = folder
        with ZipFile(folder / "backup", "w") as backup:
            self.manifest = dump.write(backup)
        settings.UPLOADS_DIR.mkdir(exist_ok=True)
        shutil.copytree(settings.UPLOADS_DIR, folder / "uploads")

    def deletions(self):
        with ZipFile(self.folder / "backup") as backup:
            return sparing.Catalogue(backup, self.manifest, file.read([settings.BACKUP_DIR])).deletions()

    def restore(self, *spared):
        sparing.check(spared, self.deletions())
        empty_database()
        tables, owner = self.manifest["tables"], connections["owner"]
        with ZipFile(self.folder / "backup") as backup, transaction.atomic("owner"), owner.cursor() as cursor:
            cursor.execute("SET LOCAL session_replication_role = replica")
            for name in tables.keys() - KEPT_TABLES:
                with cursor.copy(f"COPY {name} ({dump.quoted(*tables[name]['columns'])}) FROM STDIN") as copy:
                    copy.write(backup.read(f"tables/{name}.tsv"))
        shutil.copytree(self.folder / "uploads", settings.UPLOADS_DIR, dirs_exist_ok=True)
        outcome = replay.apply(file.read([settings.BACKUP_DIR]), spared)
        journal_copy.catch_up()
        return outcome


def as_first_release_wrote(without=()):
    """Leaves the journal's copy with tombstones alone."""
    journal_copy.catch_up()
    path = settings.BACKUP_DIR / file.name()
    path.write_text("\n".join(line for line in path.read_text().split("\n") if " " not in line and line not in without))


@pytest.fixture
def no_scrub(monkeypatch):
    """For tests of what leaves the tables. test_scrub.py looks at the files."""
    monkeypatch.setattr(scrub, "run", lambda patience: [])
    monkeypatch.setattr("privacy.requests.receipt.found_in_data_folder", lambda passages: set())


@pytest.fixture
def back_up(ada, backup_dir, tmp_path, no_scrub):
    def take():
        # Her token must be in the backup.
        ada.call("GET", "/status")
        journal_copy.catch_up()
        return Backup(tmp_path / f"backup {len(list(tmp_path.iterdir()))}")

    return take


@pytest.fixture
def after_a_backup(back_up):
    """The backup is restored when its block ends."""

    @contextmanager
    def block():
        backup = back_up()
        yield
        backup.restore()

    return block
