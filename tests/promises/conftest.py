"""Restores each release's backup with today's code."""

import shutil
from unittest.mock import patch

import psycopg
import pytest
from django.db import connections
from django.test import override_settings

from operations import database, folders
from operations.postgres import cluster
from operations.postgres.attach import attached
from tests.promises.household import RELEASES, Household
from tests.support.server import natmem


@pytest.fixture(scope="session", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="session")
def restored_folder(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    # A restore may write beside the backup.
    backups = shutil.copytree(release, folder / "data-backups")
    done = natmem("restore", backups / "household.backup", NATMEM_DATA_DIR=folder / "data")
    assert done.returncode == 0, done.stderr
    with attached(folder / "data"):
        yield folder / "data"


@pytest.fixture
def household(release, restored_folder, model, tmp_path):
    """This process works on a fresh copy of the restored database, in place of the tests' own. No job has run."""
    secrets = folders.load_secrets(restored_folder)
    host = str(cluster.Cluster(restored_folder).host)
    owner = {"host": host, "port": 5432, "user": cluster.OWNER_ROLE, "password": secrets["owner_password"]}
    with psycopg.connect(**owner, dbname="postgres", autocommit=True) as server:
        server.execute("DROP DATABASE IF EXISTS household WITH (FORCE)")
        server.execute(f"CREATE DATABASE household TEMPLATE {cluster.DATABASE}")
    keys = {"SECRET_KEY": secrets["secret_key"], "TOMBSTONE_KEY": secrets["tombstone_key"]}
    uploads = shutil.copytree(restored_folder / "uploads", tmp_path / "uploads")
    database.disconnect()
    with (
        patch.dict(connections["default"].settings_dict, NAME="household", HOST=host, PASSWORD=secrets["app_password"]),
        patch.dict(connections["owner"].settings_dict, NAME="household", HOST=host, PASSWORD=owner["password"]),
        override_settings(**keys, UPLOADS_DIR=uploads, BACKUP_DIR=tmp_path / "backups"),
    ):
        try:
            yield Household(release)
        finally:
            database.disconnect()
