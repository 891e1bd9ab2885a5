"""What a restore deletes again, and what it must leave, even where it has only tombstones to go by."""

from contextlib import contextmanager

import pytest

from chat import instructions
from jobs.models import Lane
from memories.models import Edge, Record
from privacy import invitations
from privacy.retention import enforcing, periods
from tests.imports.exports import bring, chatgpt, finish
from tests.privacy.steps import CANARY, ago, erase, file_request, hold, in_group, open_memory, said, share, sql
from tests.support.people import settle, tables_holding
from tests.support.restores import as_first_release_wrote


@pytest.fixture(params=["journal", "tombstones alone"])
def after_a_backup(request, back_up):
    @contextmanager
    def block():
        backup = back_up()
        yield
        if request.param != "journal":
            as_first_release_wrote()
        backup.restore()

    return block


def test_what_a_hold_kept_from_an_erasure_is_kept_out_of_use_until_its_release(ada, ben, garden, after_a_backup):
    share(ben, ben.remember(f"The gate code is {CANARY}"), garden)
    ben.converse("I snore at night")
    held = hold(ada, garden)
    with after_a_backup():
        erase(ada, file_request(ada, "erasure", ben))
    assert sql("SELECT status FROM memories_record") == [("restricted",)]
    assert not tables_holding("snore")
    settle(Lane.UPKEEP)
    ada.call("DELETE", held)
    settle(Lane.UPKEEP)
    assert not tables_holding(CANARY)


def test_a_held_members_erasure_still_waits_for_the_release(ada, ben, after_a_backup):
    ben.converse(f"My code is {CANARY}")
    held = hold(ada, ben)
    with after_a_backup():
        erase(ada, file_request(ada, "erasure", ben))
    assert sql("SELECT is_active FROM accounts_member WHERE name = 'Ben'") == [(False,)]
    assert sql("SELECT state FROM memories_source WHERE kind = 'message'") == [("withdrawn",)]
    settle(Lane.UPKEEP)
    ada.call("DELETE", held)
    settle(Lane.UPKEEP)
    assert not tables_holding(CANARY)


def test_a_hold_that_was_released_since_keeps_nothing(ada, ben, garden, after_a_backup):
    in_group(ben, garden, f"The shed's code is {CANARY}")
    held = hold(ada, ben)
    erase(ada, file_request(ada, "erasure", ben))
    with after_a_backup():
        ada.call("DELETE", held)
        settle(Lane.UPKEEP)
    assert ada.call("GET", "/admin/holds") == []
    assert not tables_holding(CANARY) | tables_holding(",Ben,")


def test_an_erasure_in_the_backup_ends_once_its_hold_is_found_released(ada, ben, after_a_backup):
    instructions.save(ben.member, "", "", f"My code is {CANARY}")
    held = hold(ada, ben)
    erase(ada, file_request(ada, "erasure", ben, keeps_account=True))
    with after_a_backup():
        ada.call("DELETE", held)
    settle(Lane.UPKEEP)
    assert not tables_holding(CANARY)


def test_a_held_copy_outlives_the_erasure_of_a_third_party(ada, ben, garden, after_a_backup):
    private = ben.remember("Mei lives next door")
    copy = share(ben, private, garden)
    hold(ada, garden)
    with after_a_backup():
        open_memory(ada, ben)
        erase(ada, file_request(ada, "erasure", names=["Mei"]), mention_ids=[private])
    assert sql("SELECT id::text FROM memories_record") == [(copy,)]


def test_each_erasure_of_a_member_who_stays_takes_their_settings_again(ada, ben, after_a_backup):
    for _time in range(2):
        instructions.save(ben.member, "", "", f"My code is {CANARY}")
        with after_a_backup():
            erase(ada, file_request(ada, "erasure", ben, keeps_account=True))
        assert not tables_holding(CANARY)
        settle(Lane.UPKEEP)
    assert sql("SELECT is_active FROM accounts_member WHERE name = 'Ben'") == [(True,)]


def test_an_erasure_from_before_the_backup_is_not_done_again(ada, ben, after_a_backup):
    erase(ada, file_request(ada, "erasure", ben, keeps_account=True))
    instructions.save(ben.member, "", "", "I have started again")
    with after_a_backup():
        ada.call("DELETE", f"/memories/{ada.remember('I keep bees')}")
    assert tables_holding("started again")


def test_a_log_that_expired_since_has_no_words(ada, after_a_backup):
    ada.converse(said(f"My code is {CANARY}", days=100))
    bring(ada, [chatgpt("a", f"My other code is {CANARY}", "Noted")])
    with after_a_backup():
        periods.save(ada.member, None, {"chat_logs": 30})
        enforcing.enforce(ada.member.workspace_id)
    assert not tables_holding(CANARY)


def test_a_shared_copy_outlives_an_original_that_retention_took(ada, garden, after_a_backup):
    private = ada.remember("The shed leaks")
    copy = share(ada, private, garden)
    sql("UPDATE memories_record SET said_at = %s", ago(100))
    periods.save(ada.member, None, {"facts": 30})
    periods.save(ada.member, garden, {"facts": None})
    with after_a_backup():
        enforcing.enforce(ada.member.workspace_id)
    assert sql("SELECT id::text FROM memories_record") == [(copy,)]


def test_a_forgotten_fact_leaves_the_others_from_its_message(ada, after_a_backup):
    [message] = ada.converse(f"I live in Leeds, and my code is {CANARY}")["message_ids"]
    with ada.scope():
        for text in ("Ada lives in Leeds", f"Ada's code is {CANARY}"):
            fact = Record.objects.create(space=ada.space, kind="fact", origin="rule", text=text, author=ada.member)
            Edge.objects.create(kind="made_from", child_id=fact.id, child_space_id=ada.space.id, parent_id=message)
    with after_a_backup():
        ada.call("DELETE", f"/memories/{fact.id}")
    assert sql("SELECT text FROM memories_record WHERE kind = 'fact'") == [("Ada lives in Leeds",)]
    assert "memories_record" not in tables_holding(CANARY)


def test_an_imports_report_that_was_deleted_stays_so(ada, after_a_backup):
    run = bring(ada, [chatgpt("a", "one", "two")])
    with after_a_backup():
        ada.call("DELETE", f"/imports/{run['id']}")
    assert ada.call("GET", "/imports")["count"] == 0


def test_an_import_that_was_undone_since_can_come_again_but_for_what_was_deleted(ada, after_a_backup):
    export = [chatgpt("a", "one", "two"), chatgpt("b", f"My code is {CANARY}")]
    run = bring(ada, export)
    with after_a_backup():
        ada.call("DELETE", f"/messages/{ada.recall(f'My code is {CANARY}')['items'][0]['message_ids'][0]}")
        finish(ada, run, "undo")
    assert bring(ada, export)["report"]["messages"] == 2
    assert not tables_holding(CANARY)


def test_a_link_that_was_used_since_does_not_work_again(ada, ben, after_a_backup):
    key = invitations.reset_password(ada.member, ben.member)
    with after_a_backup():
        invitations.accept(invitations.find(key), "", "a new long password")
    assert invitations.find(key) is None
