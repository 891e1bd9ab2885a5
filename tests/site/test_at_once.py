"""Members and jobs that work at the same moment, each in a thread with a connection of its own."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from django.db import connection, connections

from accounts import epochs, projects, spaces
from accounts.scope import space_scope
from imports import running
from jobs import queue
from jobs.models import Lane
from memories.index.embedding import embed_backlog
from tests.forming.talk import StagedModel, proposal
from tests.imports.exports import chatgpt, preview
from tests.support.fixtures import add_person
from tests.support.people import settle, tables_holding
from tests.support.server import eventually


@pytest.fixture
def apart(db):
    """Starts a call in a thread. No test here may end with a deadlock counted."""

    def run(call, *arguments):
        try:
            return call(*arguments)
        finally:
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_stat_force_next_flush()")
            connection.close()

    count = "SELECT sum(deadlocks) FROM pg_stat_database"
    before = one(count)
    with ThreadPoolExecutor(8) as pool:
        yield lambda *call: pool.submit(run, *call)
    assert one(count) == before


def one(query):
    with connections["owner"].cursor() as cursor:
        cursor.execute(query)
        return cursor.fetchone()[0]


def await_a_waiter():
    eventually(lambda: one("SELECT count(*) FROM pg_locks WHERE NOT granted"))


@contextmanager
def storing_in(space, apart):
    """As while a long message is stored."""
    begun, done = threading.Event(), threading.Event()

    def store():
        with space_scope(space):
            epochs.hold([space.id])
            begun.set()
            done.wait()

    apart(store)
    begun.wait()
    try:
        yield
    finally:
        done.set()


def test_one_members_messages_from_four_threads_are_all_kept(ada, apart):
    talks = [ada.converse("Hello")["id"] for _ in range(2)]

    def post(thread):
        for turn in range(4):
            ada.say(f"My dog is called Rex{thread}{turn}" if (thread + turn) % 2 else "Go on", talks[thread % 2])

    posting = [apart(post, thread) for thread in range(4)]
    while not all(each.done() for each in posting):
        settle()
    assert [each.result() for each in posting] == [None] * 4
    assert [len(ada.log(each)) for each in talks] == [17, 17]


def test_a_long_message_stalls_no_one_elses_forgetting_or_greeting(ada, ben, apart):
    dee, fact = add_person("Dee"), ben.remember("My locker is K-471")
    with storing_in(ada.space, apart):
        apart(ben.call, "DELETE", f"/memories/{fact}").result(60)
        assert apart(dee.say, "hi").result(60)["text"] == "Noted."


@pytest.mark.parametrize("where", ["private", "shared"])
def test_a_deletion_waits_for_work_in_its_space_and_keeps_no_one_else_waiting(ada, ben, apart, where):
    space = ada.space if where == "private" else spaces.shared_space(projects.everyone(ada.member.workspace_id))
    fact = ben.remember("My locker is K-471")

    def delete():
        with space_scope(space):
            epochs.advance([space.id])

    with storing_in(space, apart):
        deleting = apart(delete)
        assert apart(ben.say, "hi").result(60)["text"] == "Noted."
        apart(ben.call, "DELETE", f"/memories/{fact}").result(60)
        assert not deleting.done()
    deleting.result(60)


def test_deletions_that_reach_into_each_others_spaces_take_turns(ada, ben, apart):
    begun = threading.Event()

    def delete(own, other, is_first):
        with space_scope(own):
            epochs.advance([own.id])
            if is_first:
                begun.set()
                await_a_waiter()
                connections["owner"].close()
            epochs.advance([other.id])

    first = apart(delete, ada.space, ben.space, True)
    begun.wait()
    assert [each.result(60) for each in (apart(delete, ben.space, ada.space, False), first)] == [None, None]


def test_forgetting_during_an_import_is_not_undone_by_it(ada, apart, monkeypatch):
    monkeypatch.setattr(running, "SLICE_SECONDS", 0)
    secret = ada.converse("My locker is K-471")["id"]
    run = preview(ada, [chatgpt(f"talk{number}", f"Note number {number}") for number in range(12)])
    ada.call("POST", f"/imports/{run['id']}/start", {})
    jobs = [apart(settle, lane) for lane in (Lane.IMPORTING, Lane.INDEXING)]
    first = eventually(lambda: [each for each in ada.call("GET", "/conversations")["items"] if each["id"] != secret])
    for conversation in (secret, first[0]["id"]):
        ada.call("DELETE", f"/conversations/{conversation}")
    assert [each.result(120) for each in jobs] == [None, None]
    assert ada.call("GET", "/conversations")["count"] == 11
    assert not tables_holding("K-471")


def test_forgetting_during_forming_leaves_nothing(ada, model, apart):
    said = "The code for the shed came today, K-471"
    talk = ada.converse(said, distill=True)

    def distil(prompt):
        apart(ada.call, "DELETE", f"/messages/{talk['message_ids'][0]}").result(60)
        return {"facts": [proposal(said, "shed code", "K-471", "Ada's shed code is K-471.", "Ada")], "updates": []}

    staged = StagedModel(distil=distil)
    model.answer = lambda request: "".join(staged.stream(request))
    settle(Lane.INDEXING, Lane.DISTILLING)
    assert "distil" in staged.stages
    assert not tables_holding("K-471")


def test_asking_for_a_job_never_waits_for_another_transaction_that_asked_for_it(ada, apart):
    def ask():
        queue.enqueue(embed_backlog, ada.space, ada.space.id, ada.id)

    ask()
    with space_scope(ada.space):
        ask()
        apart(ask).result(20)
