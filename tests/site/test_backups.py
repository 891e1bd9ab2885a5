import json
import os
import re
import shutil
import stat
import subprocess
import sys
import threading
from contextlib import contextmanager
from datetime import timedelta
from io import StringIO
from pathlib import Path
from zipfile import ZipFile

import psycopg
import pytest
from django.conf import settings
from django.core.management import call_command
from django.db import connection, connections
from django.test import override_settings
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from accounts import tokens
from accounts.errors import Refused
from accounts.journal import file as journal_file
from jobs import worker
from jobs.models import Job, Lane
from operations import folders, lock_files
from operations.backups import archive, inventory, restoring, schedule, taking
from operations.folders import StartError
from operations.postgres import cluster
from operations.postgres.attach import attached
from privacy import scrub, teams
from privacy.requests.erasure import erase_at_once
from tests.support.people import settle
from tests.support.server import natmem

pytestmark = pytest.mark.usefixtures("backup_dir")


@contextmanager
def database_in(folder):
    password = folders.load_secrets(folder)["owner_password"]
    address = {"host": str(cluster.Cluster(folder).host), "port": 5432, "dbname": cluster.DATABASE}
    with attached(folder), psycopg.connect(**address, user=cluster.OWNER_ROLE, password=password) as restored:
        yield restored


def everything(restored):
    names = restored.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
    return "\n".join(row for (name,) in names for (row,) in restored.execute(f"SELECT t::text FROM {name} t"))


def rewritten(path, change):
    """A sound file with another manifest."""
    with ZipFile(path) as old, archive.writing(path.with_name("changed"), "") as new:
        for name in old.namelist():
            content = old.read(name)
            new.writestr(name, json.dumps(change(json.loads(content))) if name == taking.MANIFEST else content)
    return path.with_name("changed")


def run_upkeep():
    worker.schedule_periodic(Lane.UPKEEP)
    Job.objects.filter(lane=Lane.UPKEEP).exclude(kind=schedule.keep_up.name).delete()
    Job.objects.filter(lane=Lane.UPKEEP).update(run_at=timezone.now())
    assert worker.run_next(Lane.UPKEEP)


def test_a_restore_brings_back_everything_but_what_was_deleted_since(ada, ben, garden, tmp_path):
    ada.converse("The gate code is G-5831\tand\\n 我对花生过敏")
    deleted = ada.converse("My locker code is K-4719")["id"]
    forgotten = ada.remember("My dentist is Dr Okonkwo")
    ada.converse("My passport number is P-90210")
    ben.converse("My safe opens with S-7777")
    ada.converse("The shed key is H-1212", kind="group", project_id=str(garden.id))
    tokens.add(ada.member, "lost phone")
    settle()
    upload = settings.UPLOADS_DIR / "kept" / "file"
    upload.parent.mkdir(parents=True)
    upload.write_text("an upload")
    path = taking.take("manual", tmp_path / "before.backup")
    upload.unlink()

    ada.call("DELETE", f"/conversations/{deleted}")
    ada.call("DELETE", f"/memories/{forgotten}")
    ada.call("DELETE", f"/memories/{ada.recall('passport number P-90210')['items'][0]['id']}")
    tokens.revoke(ada.member, ada.member.tokens.get(label="lost phone").id)
    teams.delete(ada.member, garden)
    erase_at_once(ben.member)

    broken = rewritten(path, lambda manifest: manifest | {"tables": manifest["tables"] | {"missing": {}}})
    failed = natmem("restore", broken, NATMEM_DATA_DIR=tmp_path / "new")
    assert "Nothing was restored" in failed.stderr
    assert folders.load_secrets(tmp_path / "new")["tombstone_key"] != settings.TOMBSTONE_KEY

    done = natmem("restore", path, NATMEM_DATA_DIR=tmp_path / "new")
    assert done.returncode == 0, done.stderr
    with database_in(tmp_path / "new") as restored:
        rows = everything(restored)
        records = [text for (text,) in restored.execute("SELECT text FROM memories_record")]
        passport = restored.execute("SELECT state FROM memories_source WHERE text ~ 'My pass|^▨+$' AND text !~ '[0-9]'")
        assert passport.fetchall() == [("live",)]
        guards = "SELECT count(*) FROM pg_class WHERE relforcerowsecurity UNION ALL SELECT count(*) FROM pg_trigger"
        assert restored.execute(guards).fetchall() == connection.cursor().execute(guards).fetchall()
    assert records == ["The gate code is G-5831\tand\\n 我对花生过敏"]
    assert [
        each for each in ("K-4719", "Okonkwo", "S-7777", ",Ben,", "lost phone", "Garden", "H-1212") if each in rows
    ] == []
    assert subprocess.run(["grep", "-rq", "K-4719", tmp_path / "new"]).returncode == 1
    assert (tmp_path / "new/uploads/kept/file").read_text() == "an upload"
    assert folders.load_secrets(tmp_path / "new")["tombstone_key"] == settings.TOMBSTONE_KEY


def test_a_backup_taken_during_writes_is_of_one_moment(ada, tmp_path):
    stop = threading.Event()

    def write():
        while not stop.is_set():
            ada.converse("One more")
        connection.close()

    ada.converse("The first")
    writer = threading.Thread(target=write)
    writer.start()
    try:
        paths = [taking.take("manual", tmp_path / str(number)) for number in range(3)]
    finally:
        stop.set()
        writer.join()
    for path in paths:
        with ZipFile(path) as backup:
            messages = backup.read("tables/chat_message.tsv").count(b"\n")
            assert messages == backup.read("tables/memories_source.tsv").count(b"\tmessage\t") > 0


def test_any_changed_or_missing_byte_is_noticed(ada, tmp_path):
    whole = taking.take("manual", tmp_path / "whole").read_bytes()

    @given(st.integers(0, len(whole) - 1), st.booleans())
    def check(at, cut):
        rest = b"" if cut else bytes([whole[at] ^ 1]) + whole[at + 1 :]
        (tmp_path / "damaged").write_bytes(whole[:at] + rest)
        with pytest.raises(Refused, match="damaged"):
            restoring.restore(tmp_path / "damaged", "")

    check()


def test_an_encrypted_backup_opens_only_with_its_passphrase(ada, tmp_path):
    ada.remember("My locker code is K-4719")
    path = taking.take("manual", tmp_path / "secret", "芝麻 open")
    assert ZipFile(path).namelist() == [archive.KEY, archive.CONTENT]
    for passphrase, reason in (("", "is encrypted"), ("wrong", "does not open")):
        with pytest.raises(Refused, match=reason):
            restoring.restore(path, passphrase)
    with archive.reading(path, "芝麻 open") as backup:
        assert b"K-4719" in backup.read("tables/memories_record.tsv")


@pytest.mark.parametrize("newer", [{"format": 99}, {"migrations": [["chat", "9999_future"]]}])
def test_a_backup_from_a_newer_natmem_is_refused(ada, tmp_path, newer):
    path = rewritten(taking.take("manual", tmp_path / "file"), lambda manifest: manifest | newer)
    with pytest.raises(Refused, match="newer natmem"):
        restoring.restore(path, "")


def test_a_restore_refuses_a_folder_that_is_served_or_holds_data(ada, tmp_path):
    path = taking.take("manual", tmp_path / "file")
    with lock_files.serving(alone=False), pytest.raises(StartError, match="already running"):
        restoring.restore(path, "")
    assert "is not empty" in natmem("restore", path).stderr
    assert ada.memories() == []


def test_a_backup_is_private_and_overwrites_nothing_but_a_backup(ada, tmp_path):
    (tmp_path / "thesis").write_text("years of work")
    for path in (tmp_path / "thesis", tmp_path, settings.DATA_DIR / "inside", tmp_path / "missing" / "file"):
        with pytest.raises(Refused):
            taking.take("manual", path)
    taking.take("manual", tmp_path / "file")
    assert stat.S_IMODE(taking.take("manual", tmp_path / "file").stat().st_mode) == 0o600
    assert {each.name for each in tmp_path.iterdir()} == {"file", "thesis", "backups"}


def test_one_backup_is_taken_a_day_and_old_ones_expire(ada, tmp_path, backup_dir):
    long_ago = timezone.now() - timedelta(days=8)
    for reason in ("daily", "upgrade"):
        inventory.place(long_ago, reason).touch()
    lost_installation = backup_dir / "natmem-00000000-20200101T000000Z-daily.backup"
    lost_installation.touch()
    taking.take("manual", tmp_path / "by hand")
    run_upkeep()
    run_upkeep()
    daily, by_hand = sorted(inventory.made_before(timezone.now()), key=lambda backup: backup.reason)
    assert (daily.expires_at - daily.made_at, by_hand.expires_at) == (timedelta(days=7), None)
    assert lost_installation.exists()
    assert inventory.made_before(timezone.now() - timedelta(days=1)) == []


def test_the_only_backup_is_kept_while_new_ones_fail(db):
    only = inventory.place(timezone.now() - timedelta(days=30), "daily")
    only.touch()
    inventory.rotate(timezone.now())
    assert only.exists()


def test_deletions_made_while_the_backup_folder_was_away_are_copied_later(ada, backup_dir):
    shutil.rmtree(backup_dir)
    backup_dir.touch()
    ada.call("DELETE", f"/memories/{ada.remember('My dentist is Dr Okonkwo')}")
    run_upkeep()
    assert "The daily backup failed" in ada.read("/admin/backups/")
    backup_dir.unlink()
    run_upkeep()
    assert [len(each.digests) for each in journal_file.read([backup_dir]).entries.values() if each.digests] == [2]
    assert "backup failed" not in ada.read("/admin/backups/")


def test_a_backup_is_taken_before_a_migration_and_restores_into_the_newer_natmem(ada, tmp_path):
    call_command("migrate", "natmem_site", "zero", verbosity=0, backup=False)
    call_command("migrate", verbosity=0)
    [backup] = inventory.every()
    assert backup.reason == "upgrade" and backup.expires_at
    assert natmem("restore", backup.path, NATMEM_DATA_DIR=tmp_path / "new").returncode == 0
    with database_in(tmp_path / "new") as restored:
        assert restored.execute("SELECT name FROM accounts_member").fetchall() == [("Ada",)]
        count = "SELECT count(*) FROM django_migrations"
        assert restored.execute(count).fetchone() == connections["owner"].cursor().execute(count).fetchone()


@pytest.mark.parametrize("has_nameless_files", [True, False])
def test_a_killed_backup_leaves_no_words_behind(ada, tmp_path, has_nameless_files):
    ada.remember("My locker code is K-4719")
    folder = tmp_path / "stick"
    folder.mkdir()
    (folder / ".thesis.12345678.part").write_text("years of work")
    program = f"""
import django, os, pathlib
django.setup()
from operations import folders
from operations.backups import taking
if not {has_nameless_files}:
    folders.DESCRIPTORS = pathlib.Path("missing")
taking.version = lambda name: os.kill(os.getpid(), 9)
taking.take("manual", pathlib.Path({str(folder / "family.backup")!r}))
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -9
    if not (has_nameless_files and folders._nameless(folder)):
        assert len(list(folder.iterdir())) == 2
        run_upkeep()
    assert [each.name for each in folder.iterdir()] == [".thesis.12345678.part"]


def test_a_scrub_removes_what_the_first_release_left_of_a_killed_backup(ada, tmp_path):
    part = tmp_path / ".monday.backup.k3j_9xq1.part"
    part.write_bytes(taking.take("manual", tmp_path / "tuesday.backup").read_bytes()[:2000])
    os.utime(part, (0, 0))
    scrub.run()
    assert not part.exists()


@pytest.fixture
def mount_point(monkeypatch, tmp_path):
    """A data folder that is the root of a disk of its own."""
    data = tmp_path / "vault"
    data.mkdir()
    monkeypatch.setenv("NATMEM_DATA_DIR", str(data))
    monkeypatch.setattr(os.path, "ismount", lambda path: path == data)
    return data


def test_backups_stay_on_the_data_folders_disk_unless_someone_chose_another(mount_point, tmp_path, monkeypatch):
    assert folders.backup_dir() == mount_point / "backups"
    with monkeypatch.context() as as_a_service:
        as_a_service.setenv("NATMEM_BACKUP_DIR", str(folders.backup_dir()))
        assert folders.backup_dir() == mount_point / "backups"
    (tmp_path / "vault-backups").symlink_to(tmp_path / "usb")
    assert folders.backup_dir() == tmp_path / "usb"


def test_backups_beside_a_mount_point_are_moved_onto_it_and_still_obey_later_deletions(ada, mount_point):
    first, second = (ada.converse(text)["id"] for text in ("My locker code is K-4719", "I keep bees"))
    with override_settings(DATA_DIR=mount_point, BACKUP_DIR=folders.beside(mount_point)):
        old = taking.take("daily")
        elsewhere = shutil.copy(old, mount_point.parent)
        ada.call("DELETE", f"/conversations/{first}")
    with override_settings(DATA_DIR=mount_point, BACKUP_DIR=folders.backup_dir()):
        ada.call("DELETE", f"/conversations/{second}")
        assert [each.path for each in inventory.every()] == [old]
        run_upkeep()
        assert [each.path for each in inventory.every()] == [mount_point / "backups" / old.name]
    assert [each.suffix for each in old.parent.iterdir()] == [".tombstones"]
    assert [str(each.id) for each in restoring.preview(Path(elsewhere), "").deletions] == [first, second]


def test_backups_in_a_former_backup_folder_are_listed_until_they_expire(ada, tmp_path):
    former = inventory.place(timezone.now() - timedelta(days=6), "daily")
    former.touch()
    with override_settings(BACKUP_DIR=tmp_path / "usb"):
        run_upkeep()
        assert former in [each.path for each in inventory.every()]
        inventory.rotate(timezone.now() + timedelta(days=2))
    assert not former.exists()


def test_the_operator_sees_what_would_be_deleted_again_and_spares_it(ada, garden, tmp_path):
    ada.converse("The shed key is H-1212", project_id=str(garden.id))
    deleted = ada.converse("My locker code is K-4719")["id"]
    path = taking.take("manual", tmp_path / "before.backup")
    ada.call("DELETE", f"/admin/projects/{garden.id}")
    ada.call("DELETE", f"/conversations/{deleted}")

    listed = StringIO()
    call_command("restore", path, "--dry-run", stdout=listed)
    assert re.search(f"{garden.id} .* the project “Garden”\n +{deleted} .* Ada's conversation", listed.getvalue())
    done = natmem("restore", path, "--spare", garden.id, NATMEM_DATA_DIR=tmp_path / "new")
    assert f"Spared:\n  {garden.id}" in done.stdout, done.stderr
    with database_in(tmp_path / "new") as restored:
        rows = everything(restored)
    assert ("Garden" in rows, "H-1212" in rows, "K-4719" in rows) == (True, True, False)
