"""What natmem says when it cannot start, and how commands share the embedded database."""

import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from django.conf import settings
from django.db import connections

from operations import database, environment, folders, lock_files, network
from operations.folders import StartError
from operations.postgres.cluster import Cluster
from tests.support.people import PASSWORD
from tests.support.server import natmem


def refusal(done):
    assert done.returncode != 0
    assert "Traceback" not in done.stderr
    return done.stderr


def running_in(folder):
    def is_there(process):
        return str(folder) in " ".join([*(process.info["cmdline"] or []), process.info["cwd"] or ""])

    return [each for each in psutil.process_iter(["cmdline", "cwd"]) if is_there(each)]


def test_a_second_server_on_the_folder_is_refused():
    with lock_files.serving(alone=True):
        assert f"already running on {settings.DATA_DIR}" in refusal(natmem("serve", "--port", 0))


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(StartError, match=f"Port {port} is already in use.*--port"):
            network.listen("127.0.0.1", port)


def test_an_unwritable_folder_is_named(tmp_path):
    (tmp_path / "file").touch()
    message = refusal(natmem("serve", NATMEM_DATA_DIR=tmp_path / "file" / "data"))
    assert f"cannot write to {tmp_path}/file/data" in message


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("NATMEM_THREADS", "many"),
        ("NATMEM_BACKUP_DAYS", "-1"),
        ("NATMEM_URL", "natmem.example.com"),
        ("NATMEM_TRUSTED_PROXIES", "my proxy"),
    ],
)
def test_a_bad_variable_is_named(variable, value):
    assert refusal(natmem("serve", **{variable: value})).startswith(f"{variable} must")


def test_backups_may_not_lie_in_the_data_folder(monkeypatch):
    monkeypatch.setenv("NATMEM_BACKUP_DIR", str(settings.DATA_DIR / "backups"))
    with pytest.raises(StartError, match="inside the data folder"):
        folders.backup_dir()


@pytest.mark.parametrize("password", ["open@sesame", "open/sesame", "open%sesame", "open sesame", "1/sesame"])
def test_a_malformed_database_url_does_not_show_its_password(password, monkeypatch):
    monkeypatch.setenv("NATMEM_DATABASE_URL", f"postgresql://natmem:{password}@localhost/natmem")
    with pytest.raises(StartError, match="write @ as %40") as raised:
        environment.database("NATMEM_DATABASE_URL")
    assert "sesame" not in str(raised.value)


def test_separate_processes_need_redis():
    assert "NATMEM_REDIS_URL" in refusal(natmem("worker"))


def test_lost_secrets_are_not_replaced_by_new_ones(tmp_path):
    (tmp_path / "postgres").mkdir()
    with pytest.raises(StartError, match=r"secrets\.json is missing"):
        folders.load_secrets(tmp_path)


def test_data_from_a_newer_natmem_is_refused(postgres):
    with connections["owner"].cursor() as cursor:
        cursor.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('chat', '9999_future', now())")
        try:
            with pytest.raises(StartError, match="newer natmem"):
                database.is_behind()
        finally:
            cursor.execute("DELETE FROM django_migrations WHERE name = '9999_future'")


def test_first_commands_at_once_share_a_private_folder_with_a_long_path_and_leave_nothing_running(tmp_path):
    folder = tmp_path / ("我的 data, " + "x" * 100)

    def add(name):
        return natmem("user", "add", name, "--password-stdin", stdin=PASSWORD, NATMEM_DATA_DIR=folder)

    with ThreadPoolExecutor() as pool:
        results = list(pool.map(add, ["Ada", "Ben", "Cyd"]))
    Cluster(folder).host.unlink()
    assert [each.stderr for each in results] == ["", "", ""]
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert stat.S_IMODE((folder / "secrets.json").stat().st_mode) == 0o600
    assert not running_in(folder)


def test_manage_py_works_as_usual_and_like_every_command_can_dump_no_core(ada):
    script = "from resource import *; print(Member.objects.get().name, getrlimit(RLIMIT_CORE))"
    command = [sys.executable, settings.ASSETS_DIR / "manage.py", "shell", "-v0", "-c", script]
    assert subprocess.check_output(command, text=True) == "Ada (0, 0)\n"
