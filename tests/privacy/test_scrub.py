import os
import random
import shutil
import threading
from datetime import timedelta

import psycopg
import pytest
from django.conf import settings
from django.db import connections

from accounts.errors import Refused
from jobs.models import Lane
from privacy import scrub
from privacy.scrub import notice
from tests.forming.talk import StagedModel, proposal
from tests.privacy.steps import CANARY, ago, erase, everyone, file_request, files_holding, share, sql
from tests.support.people import settle, tables_holding
from tests.support.server import natmem


@pytest.fixture(autouse=True)
def new_wal_segment(db):
    """A checkpoint deletes every full segment, so words near the end of one would go with no scrub at all."""
    sql("SELECT pg_switch_wal()")


def another_connection():
    parameters = connections["owner"].get_connection_params()
    return psycopg.connect(**{name: parameters[name] for name in ("host", "port", "dbname", "user", "password")})


def delete_a_secret(person):
    # Long and incompressible, so that it is stored out of line as it was written.
    noise = random.Random(1).randbytes(6000).hex()
    talk = person.converse(f"My code is {CANARY}", f"{noise} {CANARY} {noise[::-1]}")
    sql("ANALYZE")
    sql("CHECKPOINT")
    person.call("DELETE", f"/conversations/{talk['id']}")


def test_an_erased_canary_is_in_no_file_and_no_later_prompt(ada, ben, model):
    ada.remember("My bicycle is a green Brompton")
    ada.converse("I water the ferns on Sundays")
    words = f"These days the old greyhound answers to {CANARY}"
    staged = StagedModel(
        other=f"So he is {CANARY} now.",
        narrate={"narrative": f"Ben said that the old greyhound answers to {CANARY}.", "cue": "the greyhound"},
        distil={
            "facts": [proposal(words, "dog", CANARY, f"Ben's greyhound answers to {CANARY}.", "Ben")],
            "updates": [],
        },
        summarise={"goal": f"Walking the greyhound, {CANARY}", "decisions": [], "open": []},
    )
    model.answer = lambda request: "".join(staged.stream(request))
    conversation = ben.say(words)["conversation"]
    for turn in range(5):
        ben.say(f"We walked {turn + 2} miles by the river", conversation)
    settle(Lane.INDEXING, Lane.DISTILLING)
    learnt = dict(sql("SELECT kind, id::text FROM memories_record WHERE text LIKE %s", f"%{CANARY}%"))
    assert learnt.keys() == {"utterance", "fact", "episode", "summary"}
    share(ben, learnt["fact"], everyone(ben))
    settle()
    bystander = ada.memories()
    model.answer = f"Ben's greyhound is {CANARY}."
    asked = ada.say("What is Ben's greyhound called?")
    assert CANARY in model.last_prompt
    sql("ANALYZE")
    sql("CHECKPOINT")
    assert {name.split("/")[1] for name in files_holding(CANARY)} >= {"base", "pg_wal"}

    receipt = erase(ada, file_request(ada, "erasure", ben))

    assert not tables_holding(CANARY)
    assert not files_holding(CANARY)
    assert (receipt["left"], receipt["passages_found"], receipt["limits"]) == ({}, 0, [])
    assert receipt["passages"] > 0
    model.answer = "I do not know."
    ada.say("Tell me again what Ben's greyhound is called", asked["conversation"])
    assert CANARY not in model.last_prompt
    assert all(each in ada.memories() for each in bystander)
    assert "Brompton" in ada.recalled("What bicycle do I have?")


def test_the_command_removes_what_a_deletion_left_in_the_files(ada, model):
    model.answer = f"Your dog is {CANARY}."
    ada.say(f"Remember that my dog is {CANARY}")
    ada.say("Who is my dog?")
    ada.call("DELETE", f"/memories/{ada.memories(kind='fact')[0]['id']}")
    delete_a_secret(ada)
    (settings.DATA_DIR / "logs" / "library.log").write_text(CANARY)
    (settings.TEMP_DIR / "upload").write_text(CANARY)
    os.utime(settings.TEMP_DIR / "upload", (0, 0))
    assert not tables_holding(CANARY)
    assert len(files_holding(CANARY)) > 3
    done = natmem("scrub")
    assert (done.returncode, done.stdout) == (0, "Scrubbed.\n"), done.stderr
    assert not files_holding(CANARY)


def test_it_waits_out_a_snapshot_that_can_still_see_the_words(ada):
    with another_connection() as reader:
        talk = ada.converse(f"My code is {CANARY}")
        reader.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        reader.execute("SELECT 1")
        ada.call("DELETE", f"/conversations/{talk['id']}")
        with pytest.raises(Refused, match="older transaction"):
            scrub.run(timedelta(seconds=0.2))
        threading.Timer(0.5, reader.rollback).start()
        assert scrub.run() == []
    assert not files_holding(CANARY)


def test_it_empties_the_copy_that_a_killed_rewrite_left_behind(ada):
    [(path,)] = sql("SELECT pg_relation_filepath('memories_source')")
    orphan = (settings.DATA_DIR / "postgres" / path).with_name("4000000000")
    orphan.write_text(CANARY)
    ada.remember("I keep bees")
    scrub.run()
    assert not orphan.read_bytes()
    assert "bees" in ada.recalled("What do I keep?")


def test_it_is_refused_without_room_for_the_copies(ada, monkeypatch):
    usage = shutil.disk_usage(settings.DATA_DIR)._replace(free=2**20)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    with pytest.raises(Refused, match=r"only 1\.0.MB is free"):
        scrub.run()


def test_with_an_outside_database_it_says_what_it_cannot_reach(ada, monkeypatch):
    monkeypatch.setattr(settings, "EMBEDDED_DATABASE", False)
    assert scrub.run() == ["outside"]


def test_pages_show_a_notice_while_it_holds_locks_and_calls_go_on(ada):
    with notice.shown():
        page = ada.pages.get("/", headers={"Accept": "text/html"})
        assert (page.status_code, "wiping deleted data" in page.text) == (503, True)
        assert "wiping deleted data" in ada.read("/status/")
        ada.remember("I keep bees")
    assert ada.pages.get("/", headers={"Accept": "text/html"}).status_code == 200


def test_it_is_due_in_a_quiet_hour_after_a_deletion_or_within_a_day(ada):
    sql("UPDATE accounts_workspace SET created_at = %s", ago(2))
    assert not scrub.is_due()
    ada.call("DELETE", f"/memories/{ada.remember('I keep bees')}")
    sql("UPDATE memories_tombstone SET created_at = %s", ago(0.1))
    assert not scrub.is_due()
    sql("UPDATE accounts_auditentry SET created_at = %s", ago(0.1))
    assert scrub.is_due()
    ada.remember("I am still here")
    sql("UPDATE memories_tombstone SET created_at = %s", ago(1.1))
    assert scrub.is_due()
