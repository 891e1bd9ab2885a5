"""What a server ran with binds later starts and commands."""

import os
from pathlib import Path

import pytest
from django.conf import settings
from django.test import override_settings

from accounts.errors import Refused
from operations import database, safeguards
from operations.backups import taking
from operations.folders import StartError
from tests.support.server import natmem


@pytest.fixture
def listed(db):
    yield (path := settings.DATA_DIR / "safeguards.txt")
    path.unlink(missing_ok=True)


def ran_with(variable):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(variable, "sesame")
        safeguards.note()


def test_encrypted_backups_stay_encrypted_until_the_operator_says_otherwise(ada, listed, tmp_path):
    ran_with("NATMEM_BACKUP_PASSPHRASE")
    start = natmem("serve", "--port", 0)
    assert start.returncode and "backups would not be encrypted" in start.stderr and "sesame" not in listed.read_text()
    with override_settings(BACKUP_DIR=tmp_path):
        with pytest.raises(Refused, match=f"NATMEM_BACKUP_PASSPHRASE.*{listed}"):
            taking.take("upgrade")
        assert not list(tmp_path.glob("*.backup"))
        listed.write_text("\n")
        assert taking.take("upgrade").exists()


def test_a_command_without_the_teams_database_opens_no_other(listed):
    ran_with("NATMEM_DATABASE_URL")
    with pytest.raises(StartError, match="NATMEM_DATABASE_URL"), database.opened():
        pass


def test_no_backup_lands_where_its_disk_should_be(ada, listed, tmp_path, monkeypatch):
    mounted = {tmp_path / "usb"}
    monkeypatch.setattr(os.path, "ismount", lambda path: Path(path) in mounted)
    with override_settings(BACKUP_DIR=tmp_path / "usb" / "natmem"):
        safeguards.note()
        mounted.clear()
        safeguards.note()
        with pytest.raises(Refused, match="not mounted at"):
            taking.take("daily")
        assert not (tmp_path / "usb").exists()
    with override_settings(BACKUP_DIR=tmp_path / "elsewhere"):
        assert taking.take("daily").exists()
