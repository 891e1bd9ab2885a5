from contextlib import ExitStack, suppress
from functools import cache

import pytest
from django.conf import settings
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.db import OperationalError, connections, transaction
from django.test import override_settings
from playwright.sync_api import expect, sync_playwright

from accounts import members, projects
from inference.models import Models, ModelSettings
from memories.index import engines
from operations import database
from tests.support import browser
from tests.support.people import PASSWORD, Person, tables
from tests.support.scripted import ScriptedChat, ScriptedModels, ScriptedServer
from tests.support.server import Server, eventually

KEPT_TABLES = {"django_migrations", "django_content_type", "auth_permission", "memories_vectortable"}


class QuickHasher(PBKDF2PasswordHasher):
    """Keeps the cast quick to create. A real server reads the number of rounds from the stored hash."""

    iterations = 1


@pytest.fixture(scope="session", autouse=True)
def quick_passwords():
    with override_settings(PASSWORD_HASHERS=[f"{__name__}.QuickHasher"]):
        yield


@pytest.fixture(scope="session")
def postgres():
    """It does not wait for the disk, which matters only when the machine itself goes down."""
    with database.running():
        with connections["owner"].cursor() as cursor:
            for setting in ("fsync", "full_page_writes"):
                cursor.execute(f"ALTER SYSTEM SET {setting} = off")
            cursor.execute("SELECT pg_reload_conf()")
        with database.opened():
            yield


@pytest.fixture(scope="session")
def real_models():
    models = Models(ModelSettings.from_environment(settings.CACHE_DIR))
    yield models
    models.close()


def empty_database():
    """A live server may be busy with an earlier test's jobs. Waiting for its locks could deadlock, so this retries."""
    emptied = [table for table in tables() if table not in KEPT_TABLES]
    deletes = "".join(f"DELETE FROM {table};" for table in emptied)

    def attempt():
        with suppress(OperationalError), transaction.atomic("owner"), connections["owner"].cursor() as cursor:
            cursor.execute(f"LOCK {', '.join(emptied)} IN EXCLUSIVE MODE NOWAIT")
            cursor.execute(f"SET LOCAL session_replication_role = replica; {deletes}")
            return True

    eventually(attempt)


@pytest.fixture
def model(real_models, monkeypatch):
    """The scripted chat model that this process talks to."""
    chat = ScriptedChat()
    monkeypatch.setattr(engines, "_models", ScriptedModels(real_models, chat))
    return chat


@pytest.fixture
def db(postgres, model):
    """An empty database. Transactions really commit, as they do in use."""
    empty_database()


@pytest.fixture
def backup_dir(tmp_path):
    """A new backup folder, and no backup anywhere else."""
    for backup in settings.BACKUP_DIR.glob("*.backup"):
        backup.unlink()
    with override_settings(BACKUP_DIR=tmp_path / "backups"):
        yield settings.BACKUP_DIR
    for listing in settings.DATA_DIR.glob("backup*.json"):
        listing.unlink()


def add_person(name, workspace=None, *, is_admin=False):
    return Person(members.add_to_named_workspace(workspace, name, PASSWORD, is_admin=is_admin))


@pytest.fixture
def ada(db):
    return add_person("Ada", is_admin=True)


@pytest.fixture
def ben(db):
    return add_person("Ben")


@pytest.fixture
def cyd(db):
    return add_person("Cyd", "Elsewhere", is_admin=True)


@pytest.fixture
def garden(ada, ben):
    """A project that Ada and Ben share."""
    project = projects.create(ada.member, "Garden")
    projects.join(project, ben.member, by=ada.member)
    return project


_serving = ExitStack()


@cache
def _start_server():
    scripted = _serving.enter_context(ScriptedServer())
    _serving.callback(scripted.shutdown)
    server = _serving.enter_context(Server(NATMEM_CHAT_URL=scripted.url, NATMEM_CHAT_MODEL="scripted"))
    _serving.callback(_start_server.cache_clear)
    server.scripted = scripted
    return server


@pytest.fixture
def _shared_server(postgres):
    return _start_server()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown(nextitem):
    """Neighbouring tests share one server. It would run any other test's jobs."""
    if "_shared_server" not in getattr(nextitem, "fixturenames", ()):
        _serving.close()


@pytest.fixture
def _live_server(_shared_server):
    return _shared_server


@pytest.fixture
def live(_live_server, model, db):
    """A real server on the tests' database, which runs its own jobs, and whose chat model is `model`."""
    _live_server.scripted.chat = model
    return _live_server


@pytest.fixture(scope="module")
def chromium():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield browser.launch(playwright)


@pytest.fixture
def new_tab(chromium):
    """Opens pages, each in a browser profile of its own. A script error or a blocked resource fails the test."""
    contexts, faults = [], []

    def open_tab(base_url, **options):
        contexts.append(chromium.new_context(base_url=base_url, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith((base_url, "data:", "blob:")) or faults.append(sent.url))
        return page

    yield open_tab
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def visit(live, new_tab):
    """Opens a page of the live server, signed in as a person."""

    def open_as(person, path="/", **options):
        page = new_tab(live.url, **options)
        session = person.pages.cookies[settings.SESSION_COOKIE_NAME]
        page.context.add_cookies([{"name": session.key, "value": session.value, "url": live.url}])
        page.goto(path)
        return page

    return open_as
