"""A team deployment on real parts: PostgreSQL, Redis, llama-server, two web processes and two workers."""

import json
from contextlib import ExitStack, closing, contextmanager, suppress
from types import SimpleNamespace
from zipfile import ZipFile

import httpx
import psycopg
import pytest
from django.conf import settings
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from accounts import projects
from chat import conversations
from operations.backups import taking
from tests.site.services import SECRET, Natmem, Postgres, Redis, model_servers
from tests.support.fixtures import add_person, empty_database
from tests.support.people import PASSWORD
from tests.support.server import eventually, natmem, plain_http


class Web(Natmem):
    def call(self, person, method, path, body=None):
        headers = {"Authorization": f"Bearer {person.token}"}
        url = f"{self.url}/api/v1{path}"
        response = plain_http.request(method, url, json=body, headers=headers, timeout=120)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def recalled(self, person, query):
        return " ".join(item["text"] for item in self.call(person, "POST", "/recall", {"query": query})["items"])

    def socket(self, person, conversation_id):
        with httpx.Client(base_url=self.url, trust_env=False, timeout=60) as browser:
            token = browser.get("/sign-in/").cookies[settings.CSRF_COOKIE_NAME]
            browser.post(
                "/sign-in/", data={"username": person.name, "password": PASSWORD, "csrfmiddlewaretoken": token}
            )
            cookie = {"Cookie": f"natmem_session={browser.cookies['natmem_session']}"}
        address = f"ws://127.0.0.1:{self.port}/chat/{conversation_id}/socket/"
        return connect(address, origin=self.url, additional_headers=cookie, proxy=None, open_timeout=60, max_queue=None)


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    with Postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture(scope="module")
def household(postgres, tmp_path_factory):
    """An installation on the embedded database, and its backup."""
    empty_database()
    ada, ben, cyd = add_person("Ada", is_admin=True), add_person("Ben"), add_person("Cyd", "Elsewhere")
    for person, code in ((ada, "K-4719"), (ben, "B-2222"), (cyd, "C-3333")):
        person.converse(f"My locker code is {code}")
    group = conversations.start(ada.member, projects.everyone(ada.member.workspace_id), "group", always_answers=True)
    backup = taking.take("daily", tmp_path_factory.mktemp("backup") / "household.backup")
    return SimpleNamespace(ada=ada, ben=ben, group=group.id, backup=backup)


@pytest.fixture(scope="module")
def team(outside, household, tmp_path_factory):
    """That installation, moved to an outside database with two roles."""
    with ExitStack() as stack:
        redis, folder = stack.enter_context(Redis()), tmp_path_factory.mktemp("team") / "data"
        variables = outside.new_database("team", two_roles=True) | stack.enter_context(model_servers())
        variables |= {"NATMEM_DATA_DIR": folder, "NATMEM_REDIS_URL": redis.url}
        restored = natmem("restore", household.backup, **variables)
        assert restored.returncode == 0, restored.stderr
        webs = [stack.enter_context(Web("web", **variables)) for _ in range(2)]
        workers = [stack.enter_context(Natmem("worker", **variables)) for _ in range(2)]
        eventually(lambda: all(web.answers("/healthz") for web in webs), seconds=300)
        yield SimpleNamespace(webs=webs, workers=workers, redis=redis, folder=folder, variables=variables)


@contextmanager
def suspended(process):
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def wait_for(socket, kind):
    return eventually(lambda: (frame := json.loads(socket.recv(120)))["type"] == kind and frame, seconds=120)


def test_a_backup_moves_an_installation_to_the_outside_database(team, household):
    found = team.webs[0].recalled(household.ada, "What is my locker code?")
    assert "K-4719" in found and "2222" not in found


def test_members_on_different_web_processes_share_a_live_reply_and_either_can_stop_it(team, household, outside):
    first, second = team.webs
    with first.socket(household.ada, household.group) as ada, second.socket(household.ben, household.group) as ben:
        ada.send(json.dumps({"type": "send", "text": "Write a very long story about a garden, in ten chapters."}))
        reply = wait_for(ben, "text")["id"]
        ben.send(json.dumps({"type": "stop", "anyones": True}))
        state = f"SELECT state FROM chat_message WHERE source_id = '{reply}' AND state <> 'writing'"
        assert eventually(lambda: outside.run("team", state)) == [("stopped",)]


def test_a_deletion_empties_every_process_s_caches(team, household):
    def emptied():
        lines = map(json.loads, (team.folder / "logs" / "natmem.log").read_text().splitlines())
        return {line["process"] for line in lines if line["event"] == "Caches emptied"}

    fact = team.webs[0].call(household.ada, "POST", "/memories", {"text": "My dentist is Dr Okonkwo"})["id"]
    assert all("Okonkwo" in web.recalled(household.ada, "Who is my dentist?") for web in team.webs)
    assert not emptied()
    team.webs[0].call(household.ada, "DELETE", f"/memories/{fact}")
    assert "Okonkwo" not in team.webs[1].recalled(household.ada, "Who is my dentist?")
    eventually(lambda: emptied() == {each.child.pid for each in (*team.webs, *team.workers)})


def test_without_redis_nothing_is_lost_and_live_updates_come_back_with_it(team, household):
    first, second = team.webs

    def reconnect():
        """As the page does: the first try can meet a connection to the Redis that was stopped."""
        with suppress(InvalidStatus):
            return first.socket(household.ada, household.group)

    with second.socket(household.ben, household.group) as ben:
        team.redis.stop()
        first.call(household.ada, "POST", "/memories", {"text": "The boiler was serviced in March"})
        eventually(lambda: first.call(household.ada, "GET", "/status")["indexing"] == 0)
        team.redis.start()
        eventually(lambda: team.redis.client.pubsub_channels(f"*{household.group.hex}"))
        with eventually(reconnect) as ada:
            ada.send(json.dumps({"type": "send", "text": "Say yes."}))
            wait_for(ada, "stored")
            ada.send(json.dumps({"type": "stop"}))
        assert wait_for(ben, "changed")


def test_a_killed_workers_job_is_finished_by_the_other(team, household, outside):
    doomed, survivor = team.workers
    web, ada = team.webs[0], household.ada
    eventually(lambda: web.call(ada, "GET", "/status")["indexing"] == 0)
    # The backup may have brought other embedders' tables along.
    [(vectors,)] = outside.run("team", "SELECT 'memories_vector_' || max(id) FROM memories_vectortable")
    with suspended(survivor.child), closing(psycopg.connect(outside.url("postgres", "team"))) as blocker:
        blocker.execute(f"LOCK TABLE {vectors} IN SHARE MODE")
        fact = web.call(ada, "POST", "/memories", {"text": "The spare key is under the blue pot"})["id"]
        claimed = f"SELECT 1 FROM jobs_job WHERE lane = 'indexing' AND state = 'running' AND member_id = '{ada.id}'"
        eventually(lambda: outside.run("team", claimed))
        child = doomed.child
        doomed.kill()
        child.kill()
    # Spares the test the wait for the lease to run out.
    outside.run("team", "UPDATE jobs_job SET run_at = now() WHERE lane = 'indexing' AND state = 'running'")
    eventually(lambda: web.call(ada, "GET", "/status")["indexing"] == 0)
    assert outside.run("team", f"SELECT count(*) FROM {vectors} WHERE record_id = '{fact}'") == [(1,)]


def test_a_process_with_another_data_folder_is_refused(team, tmp_path):
    assert "another data folder" in natmem("worker", **team.variables | {"NATMEM_DATA_DIR": tmp_path}).stderr


def test_with_one_role_a_restore_and_a_backup_lose_no_row(outside, household, tmp_path):
    variables = outside.new_database("single") | {"NATMEM_DATA_DIR": tmp_path / "data"}
    for command in (["restore", household.backup], ["backup", tmp_path / "again"]):
        done = natmem(*command, **variables)
        assert done.returncode == 0, done.stderr
    with ZipFile(tmp_path / "again") as again:
        tables = json.loads(again.read(taking.MANIFEST))["tables"]
    stored = {name: outside.run("single", f"SELECT count(*) FROM {name}")[0][0] for name in tables}
    assert {name: table["rows"] for name, table in tables.items()} == stored
    assert stored["chat_message"] == 3


def test_a_role_that_bypasses_row_level_security_is_refused(outside):
    done = natmem("token", "add", "Ada", NATMEM_DATABASE_URL=outside.url("postgres", "postgres"))
    assert "bypasses row-level security" in done.stderr


def test_a_wrong_password_is_explained_and_not_shown(outside):
    done = natmem("token", "add", "Ada", NATMEM_DATABASE_URL=outside.url("nobody", "postgres"))
    assert "password authentication failed" in done.stderr and SECRET not in done.stderr
