"""natmem's own PostgreSQL: its installation, its updates and its health."""

import hashlib
import io
import json
import shutil
import subprocess
import sys
import tarfile
from contextlib import contextmanager

import psycopg
import pytest
import zstandard
from django.conf import settings
from django.db import connection, connections, transaction
from django.test import Client
from rattler import Subdir

from memories.models import VectorTable
from operations import database
from operations.doctor import data
from operations.folders import StartError
from operations.postgres import account, cluster, install, pgvector, releases
from tests.inference.servers import FileServer, SocksProxy
from tests.support.people import settle
from tests.support.server import apart


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NATMEM_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("NATMEM_CONDA_CHANNEL", (tmp_path / "empty-mirror").as_uri())
    monkeypatch.setattr(account, "can_enter", lambda folder: True)
    return tmp_path


def package(name, version, status=0):
    """A conda package whose one program prints its version. Returns its index entry and its bytes."""
    entry = {"name": name, "version": version, "build": "0", "build_number": 0, "subdir": "noarch", "depends": []}
    program = "bin/postgres" if name == "postgresql" else f"bin/{name}"
    files = {"info/index.json": json.dumps(entry), "info/files": program}
    files[program] = f"#!/bin/sh\necho {version}; exit {status}"
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:bz2") as archive:
        for path, text in files.items():
            member = tarfile.TarInfo(path)
            member.size, member.mode = len(text), 0o755
            archive.addfile(member, io.BytesIO(text.encode()))
    content = packed.getvalue()
    return entry | {"size": len(content), "sha256": hashlib.sha256(content).hexdigest()}, content


@pytest.fixture
def channel(cache, monkeypatch):
    with FileServer() as server:

        def publish(postgresql, vector, status=0):
            made = [package("postgresql", postgresql, status), package("pgvector", vector)]
            named = {f"{entry['name']}-{entry['version']}-0.tar.bz2": (entry, content) for entry, content in made}
            server.files = {f"/forge/noarch/{name}": content for name, (_, content) in named.items()}
            index = {"packages": {name: entry for name, (entry, _) in named.items()}}
            server.files["/forge/noarch/repodata.json"] = json.dumps(index).encode()
            server.files[f"/forge/{Subdir.current()}/repodata.json"] = b"{}"
            indexes = {path: text for path, text in server.files.items() if path.endswith(".json")}
            server.files |= {f"{path}.zst": zstandard.compress(text) for path, text in indexes.items()}
            shutil.rmtree(cache / "postgres-packages" / "index", ignore_errors=True)

        server.publish = publish
        monkeypatch.setenv("NATMEM_CONDA_CHANNEL", f"{server.url}/forge")
        publish("18.1", "0.8.1")
        apart(install.programs)
        yield server


def in_use():
    programs = install.programs()
    return [subprocess.check_output(programs / name, text=True).strip() for name in ("postgres", "pgvector")]


def test_postgres_installs_from_packages_copied_in_with_no_network(postgres, cache):
    with pytest.raises(StartError, match="NATMEM_CONDA_CHANNEL, or copy the packages into"):
        apart(install.programs)
    archives, ignore = settings.CACHE_DIR / "postgres-packages", shutil.ignore_patterns("index")
    shutil.copytree(archives, cache / "postgres-packages", ignore=ignore, dirs_exist_ok=True)
    assert " 18." in subprocess.check_output([apart(install.programs) / "postgres", "--version"], text=True)
    shutil.rmtree(cache / "postgres-18")


def test_an_upgrade_of_natmem_takes_the_patch_releases_and_other_starts_ask_nobody(channel, monkeypatch):
    apart(install.update_after_upgrade)
    channel.publish("18.2", "0.8.4")
    channel.requests.clear()
    apart(install.update_after_upgrade)
    assert in_use() == ["18.1", "0.8.1"] and not channel.requests
    monkeypatch.setattr(install, "version", lambda name: "99")
    apart(install.update_after_upgrade)
    assert in_use() == ["18.2", "0.8.4"]


@pytest.mark.parametrize("offer", [("18.0", "0.8.4"), ("18.2", "0.8.4", 1), ("19.0", "0.8.4")], ids=str)
def test_a_release_that_is_older_broken_or_of_another_major_version_is_not_taken(channel, offer):
    channel.publish(*offer)
    apart(install.update_after_upgrade)
    assert in_use() == ["18.1", "0.8.1"]


def test_offline_a_start_goes_on_with_what_was_copied_in(channel, cache, capsys):
    channel.files.clear()
    shutil.rmtree(cache / "postgres-packages" / "index")
    (cache / "postgres-packages" / "pgvector-0.8.10-0.tar.bz2").write_bytes(package("pgvector", "0.8.10")[1])
    apart(install.update_after_upgrade)
    assert in_use() == ["18.1", "0.8.10"] and "could not be downloaded" in capsys.readouterr().out


def test_the_index_and_the_packages_come_through_a_socks_proxy(channel, monkeypatch):
    channel.publish("18.2", "0.8.4")
    channel.requests.clear()
    with SocksProxy() as proxy:
        monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{proxy.server_port}")
        monkeypatch.setenv("no_proxy", "")
        apart(install.update)
    assert in_use() == ["18.2", "0.8.4"] and len(proxy.requests) == len(channel.requests) == 4


def test_old_programs_go_only_once_nothing_runs_them(channel):
    def update(postgresql):
        channel.publish(postgresql, "0.8.1")
        apart(install.update)

    first = install.programs()
    with subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()", first], stdin=subprocess.PIPE):
        update("18.2")
        update("18.3")
        assert subprocess.check_output(first / "postgres") == b"18.1\n"
    update("18.4")
    assert not first.exists() and in_use() == ["18.4", "0.8.1"]


def test_a_pgvector_that_overflows_in_parallel_builds_makes_none(channel, cache):
    def is_serial():
        return "max_parallel_maintenance_workers=0" in cluster.Cluster(cache).command(install.programs())

    assert is_serial()
    channel.publish("18.1", "0.8.2")
    apart(install.update)
    assert not is_serial()


def test_the_databases_functions_follow_the_library(db):
    with connections["owner"].cursor() as cursor:
        cursor.execute("UPDATE pg_extension SET extversion = '0.8.0' WHERE extname = 'vector'")
    with database.opened():
        library, functions = pgvector.versions()
    assert functions == library == releases.installed(install.programs(), "pgvector")


def test_vacuum_keeps_off_the_graphs_until_pgvector_is_mended(ada, monkeypatch):
    def vacuums_indexes(version):
        monkeypatch.setattr(pgvector, "versions", lambda: (version, version))
        memory = ada.remember(f"The gate code is {version}")
        settle()
        pgvector.guard_graphs.handle(None)
        ada.call("DELETE", f"/memories/{memory}")
        said = []
        with psycopg.connect(**connections["owner"].get_connection_params(), autocommit=True) as owner:
            owner.add_notice_handler(lambda notice: said.append(notice.message_primary))
            owner.execute(f"VACUUM VERBOSE {VectorTable.objects.get().name}")
        return "embedding_idx" in "".join(said)

    assert not vacuums_indexes("0.8.3")
    assert vacuums_indexes("0.8.4")


def test_the_doctor_names_what_is_behind():
    [postgresql, vector] = data.patches("18.1 (Debian 18.1-2)", "0.8.1")
    assert "is behind 18." in postgresql.text and "pgvector 0.8.1" in vector.text and "--update" in vector.remedy
    assert not list(data.patches("18.40", "0.8.10"))


def test_the_doctor_sees_a_log_that_would_hold_members_words(db):
    assert not list(data.server_log())
    with connections["owner"].cursor() as owner:
        owner.execute(f"GRANT SET ON PARAMETER log_error_verbosity TO {cluster.APP_ROLE}")
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL log_error_verbosity = verbose")
        [finding] = data.server_log()
    assert finding.remedy.endswith("SET log_error_verbosity = terse;")


def test_postgres_keeps_nothing_in_the_shared_memory_that_a_logout_removes(db):
    with connection.cursor() as cursor:
        assert cursor.execute("SHOW dynamic_shared_memory_type").fetchone() == ("mmap",)
    assert any((cluster.Cluster(settings.DATA_DIR).files / "pg_dynshmem").iterdir())


@contextmanager
def no_new_connections():
    with connections["owner"].cursor() as cursor:
        cursor.execute(f"ALTER ROLE {cluster.APP_ROLE} NOLOGIN")
        try:
            yield
        finally:
            cursor.execute(f"ALTER ROLE {cluster.APP_ROLE} LOGIN")


def test_health_fails_when_no_new_connection_can_be_made_though_old_ones_work(ada):
    client = Client(SERVER_NAME="localhost")
    ada.call("GET", "/status")
    with no_new_connections():
        ada.call("GET", "/status")
        assert client.get("/healthz").status_code == 503
    assert client.get("/healthz").status_code == 200
