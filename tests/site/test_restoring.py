"""A restore gives the backup, less what members chose to forget, and nobody regains a right."""

from uuid import UUID
from zipfile import ZipFile

import pytest
from django.conf import settings

from accounts import members, projects, roles, tokens
from accounts.errors import Refused
from accounts.journal import file
from accounts.models import Member
from chat import conversations, titles
from imports import uploads
from jobs.models import Lane
from memories import actions
from memories.actions import switches
from memories.documents import library
from memories.forming import rebuild
from memories.ledger import tombstones
from personas import editing
from personas.models import Persona
from privacy.retention import enforcing, periods
from tests.imports.exports import chatgpt, finish, preview
from tests.memories.records import current, fact_about, formed, state_of, text_of
from tests.privacy.steps import CANARY, ago, erase, file_request, hold, in_group, open_memory, share, sql
from tests.support.fixtures import add_person
from tests.support.people import PASSWORD, settle, tables_holding
from tests.support.restores import as_first_release_wrote


def add_document(person, text, project=None):
    where = project or projects.get(person.member)
    return library.add(person.member, where, "boiler.md", text.encode(), shared=bool(project))


def new_version(person, document, text):
    return library.replace(person.member, document, "boiler.md", text.encode())


def delete_project(admin, project):
    admin.call("DELETE", f"/admin/projects/{project.id}")


def documents():
    return [text for (text,) in sql("SELECT text FROM memories_source WHERE kind = 'document'")]


def now(person):
    return Member.objects.get(id=person.id)


def move(person, conversation_id, project):
    conversations.move(person.member, conversations.get(person.member, conversation_id), project)


# It destroys nothing.


def test_a_document_that_has_had_new_versions_is_back_as_it_was(ada, after_a_backup):
    first = add_document(ada, "Press the red button")
    with after_a_backup():
        new_version(ada, new_version(ada, first, "Press the blue button"), "Press the green button")
    assert documents() == ["Press the red button"]
    assert "red button" in ada.recalled("Which button do I press?")


def test_a_document_goes_with_its_last_version_unless_it_is_spared(ada, back_up):
    first = add_document(ada, "Press the red button")
    backup = back_up()
    library.delete(ada.member, new_version(ada, first, "Press the blue button"))
    backup.restore()
    assert documents() == []
    backup.restore(first.pk)
    assert documents() == ["Press the red button"]


def test_a_passage_forgotten_in_a_new_version_is_forgotten_in_the_old(ada, after_a_backup):
    first = add_document(ada, f"# Code\n\nIt is {CANARY}\n\n# Reset\n\nPress the red button")
    with after_a_backup():
        new_version(ada, first, f"# Code\n\nIt is {CANARY}\n\n# Reset\n\nPress the blue button")
        [(passage,)] = sql("SELECT id FROM memories_record WHERE text LIKE %s", f"%{CANARY}%")
        ada.call("DELETE", f"/memories/{passage}")
    [(left,)] = sql("SELECT text FROM memories_record")
    assert "red button" in left


@pytest.mark.parametrize("is_new", [False, True], ids=["to an old project", "to one newer than the backup"])
def test_a_conversation_that_was_moved_outlives_its_old_project(ada, ben, garden, after_a_backup, is_new):
    talk = ben.converse("I live in Leeds", project_id=str(garden.id))["id"]
    work = None if is_new else projects.create(ben.member, "Work")
    with after_a_backup():
        move(ben, talk, work or projects.create(ben.member, "Work"))
        delete_project(ada, garden)
    assert [each["text"] for each in ben.log(talk)] == ["I live in Leeds"]
    assert "Leeds" in ben.recalled("Where do I live?", project_id=work and str(work.id))
    assert not tables_holding("Garden")


def test_a_member_who_was_removed_is_in_only_if_they_were_added_again(ada, ben, garden, back_up):
    backup = back_up()
    projects.leave(garden, ben.member, ada.member)
    projects.join(garden, ben.member, ada.member)
    backup.restore()
    assert garden in projects.of(ben.member)
    projects.leave(garden, ben.member, ada.member)
    backup.restore()
    assert garden not in projects.of(ben.member)


def test_forgetting_a_fact_newer_than_the_backup_leaves_the_others_from_its_message(ada, after_a_backup):
    talk = ada.converse(f"{CANARY} is the word for my club in Leeds")
    formed(ada, "Ada's club is in Leeds", talk["message_ids"])
    with after_a_backup():
        titles.rename(ada.member, conversations.get(ada.member, talk["id"]), "Evenings")
        ada.call("DELETE", f"/memories/{formed(ada, 'A word', talk['message_ids'], value=CANARY).id}")
    assert sql("SELECT text FROM memories_record ORDER BY kind") == [
        ("Ada's club is in Leeds",),
        ("for my club in Leeds",),
    ]
    assert not tables_holding(CANARY)


def test_what_was_handed_over_outlives_its_members_erasure(ada, ben, garden, after_a_backup):
    fact = share(ben, ben.remember("The shed key is under the pot"), garden)
    document = add_document(ben, "Press the red button", garden)
    ben.converse(f"My code is {CANARY}")
    with after_a_backup():
        erase(ada, file_request(ada, "erasure", ben), hand_over_ids=[fact, str(document.pk)], heir_id=str(ada.id))
    assert (current(ada), documents()) == ({"The shed key is under the pot"}, ["Press the red button"])
    assert not tables_holding(CANARY) | tables_holding(",Ben,")


def test_a_period_that_was_made_longer_stays_so(ada, after_a_backup):
    periods.save(ada.member, None, {"chat_logs": 30, "facts": 30})
    with after_a_backup():
        periods.save(ada.member, None, {"chat_logs": 365})
    assert sql("SELECT kind, days FROM privacy_period") == [("chat_logs", 365)]


# It revives nothing.


@pytest.mark.parametrize(
    ("steps", "state"),
    [(["pause"], "paused"), (["cancel"], "cancelled"), ([None, "undo"], "undone"), (["pause", "resume"], "done")],
)
def test_an_import_under_way_goes_on_only_if_nobody_stopped_it(ada, after_a_backup, steps, state):
    run = preview(ada, [chatgpt("a", f"My code is {CANARY}", "Noted")])
    ada.call("POST", f"/imports/{run['id']}/start", {})
    with after_a_backup():
        for step in steps:
            finish(ada, run, step)
    assert finish(ada, run)["state"] == state
    assert bool(tables_holding(CANARY)) == (state == "done")
    assert bool(list(uploads.root().glob(f"*{run['id']}"))) == (state == "paused")


def test_an_import_under_way_waits_for_its_member_where_nothing_says_what_became_of_it(ada, after_a_backup):
    run = preview(ada, [chatgpt("a", f"My code is {CANARY}", "Noted")])
    ada.call("POST", f"/imports/{run['id']}/start", {})
    with after_a_backup():
        (settings.BACKUP_DIR / file.name()).unlink()
    assert finish(ada, run)["state"] == "paused"
    assert finish(ada, run, "resume")["state"] == "done"


@pytest.mark.parametrize("has_journal", [True, False])
def test_the_words_behind_a_version_that_retention_removed_stay_out_of_recall(ada, back_up, has_journal):
    ada.converse("I live in Leeds", distill=True)
    ada.call("PATCH", f"/memories/{fact_about(ada, 'Leeds').id}", {"text": "Ada lives in York"})
    sql("UPDATE memories_record SET status_changed_at = %s", ago(100))
    [(utterance,)] = sql("SELECT id FROM memories_record WHERE kind = 'utterance'")
    backup = back_up()
    periods.save(ada.member, None, {"superseded": 30})
    enforcing.enforce(ada.member.workspace_id)
    if not has_journal:
        as_first_release_wrote(without=[tombstones.of_deleted(utterance)])
    backup.restore()
    assert sql("SELECT text FROM memories_record") == [("Ada lives in York",)]


def test_a_fact_that_was_rebuilt_and_then_forgotten_stays_so(ada, after_a_backup):
    ada.converse("I live in Leeds", distill=True)
    with after_a_backup():
        rebuild.clear(ada.space, has_real_model=False)
        ada.call("DELETE", f"/memories/{fact_about(ada, 'Leeds').id}")
    assert sql("SELECT text FROM memories_record") == []


def test_a_member_who_was_deactivated_or_demoted_stays_so(ada, ben, after_a_backup):
    dan = add_person("Dan", is_admin=True)
    ben.call("GET", "/status")
    with after_a_backup():
        roles.deactivate(ben.member, ada.member)
        roles.set_admin(dan.member, False, ada.member)
    assert (now(ben).is_active, now(dan).is_admin, now(dan).is_active) == (False, False, True)
    assert ben.request("GET", "/status").status_code == 401


def test_a_workspace_keeps_the_admin_who_took_over(ada, ben, after_a_backup):
    with after_a_backup():
        roles.set_admin(ben.member, True, ada.member)
        roles.set_admin(ada.member, False, ben.member)
    assert (now(ada).is_admin, now(ben).is_admin) == (False, True)


def test_the_operator_is_told_if_the_only_admin_is_newer_than_the_backup(ada, back_up):
    backup = back_up()
    roles.set_admin(ada.member, False, add_person("Dan", is_admin=True).member)
    assert "natmem user add" in backup.restore().remarks[0]
    assert not now(ada).is_admin


def test_only_the_newest_password_signs_in_and_the_journal_does_not_give_its_hash_away(ada, after_a_backup):
    with after_a_backup():
        for password in ("a second password", "a third password"):
            members.set_password(ada.member, password, ada.member)
    assert now(ada).check_password("a third password")
    assert now(ada).password.split("$")[-1] not in (settings.BACKUP_DIR / file.name()).read_text()


def test_a_replaced_password_stays_shut_even_where_the_new_one_is_lost(ada, back_up):
    backup = back_up()
    members.set_password(ada.member, "a second password", ada.member)
    (settings.BACKUP_DIR / file.name()).unlink()
    members.set_password(ada.member, "a third password", ada.member)
    assert "natmem user password Ada" in backup.restore().remarks[0]
    assert not now(ada).check_password(PASSWORD) and now(ada).has_usable_password()


def test_a_hold_placed_since_holds(ada, ben, after_a_backup):
    talk = ben.converse("I snore at night")["id"]
    with after_a_backup():
        hold(ada, ben)
    assert "legal hold" in ben.request("DELETE", f"/conversations/{talk}").text


def test_a_hold_keeps_what_it_covers_only_from_what_came_after_it(ada, ben, garden, after_a_backup):
    dan = add_person("Dan")
    for person in (ben, dan):
        person.converse(f"{person.name} snores at night")
    with after_a_backup():
        delete_project(ada, garden)
        erase(ada, file_request(ada, "erasure", dan))
        hold(ada)
        erase(ada, file_request(ada, "erasure", ben))
    kept = sql("SELECT text, state FROM memories_source WHERE kind = 'message'")
    assert kept == [("Ben snores at night", "withdrawn")]
    assert not tables_holding("Garden") | tables_holding(",Dan,")


def test_what_a_hold_kept_of_a_third_party_stays_out_of_use_and_goes_with_the_hold(ada, ben, after_a_backup):
    fact = ben.remember("Mei lives next door")
    held = hold(ada, ben)
    with after_a_backup():
        open_memory(ada, ben)
        erase(ada, file_request(ada, "erasure", names=["Mei"]), mention_ids=[fact])
    assert sql("SELECT status FROM memories_record") == [("restricted",)]
    settle(Lane.UPKEEP)
    ada.call("DELETE", held)
    settle(Lane.UPKEEP)
    assert not tables_holding("Mei lives")


def test_a_restriction_imposed_since_is_in_force_and_can_be_lifted(ada, ben, after_a_backup):
    ben.remember("My dentist is Dr Okonkwo")
    ben.call("GET", "/status")
    with after_a_backup():
        request = file_request(ada, "restriction", ben)
        ada.call("POST", f"{request}/restrict", {})
    assert (current(ben), now(ben).learning_paused) == (set(), True)
    ada.call("POST", f"{request}/lift")
    assert current(ben) == {"My dentist is Dr Okonkwo"}


def test_what_was_closed_to_others_since_stays_closed(ada, ben, garden, after_a_backup):
    persona = editing.save(ben.member, Persona(name="Mira"), shared=True)
    projects.set_reads_personal(ben.member, garden, True)
    open_memory(ada, ben)
    with after_a_backup():
        editing.save(ben.member, persona, shared=False)
        projects.set_reads_personal(ben.member, garden, False)
        switches.save(ben.member, paused=True, ask_first=True, never_learn=["event"])
    assert "Mira" not in str(ada.call("GET", "/personas"))
    assert not sql("SELECT 1 FROM accounts_membership WHERE reads_personal")
    assert not sql("SELECT 1 FROM privacy_opening WHERE ends_at > now()")
    assert (now(ben).learning_paused, now(ben).ask_first, now(ben).never_learn) == (True, True, ["event"])


def test_a_temporary_conversation_is_in_no_backup(ada, back_up):
    ada.remember("My dentist is Dr Okonkwo")
    talk = ada.say(f"Should I tell my dentist about {CANARY}?", kind="temporary")
    backup = back_up()
    with ZipFile(backup.folder / "backup") as written:
        tables = {name: written.read(name).decode() for name in written.namelist()}
    traces = (CANARY, talk["conversation"], talk["message_id"])
    assert {name for name, rows in tables.items() if any(each in rows for each in traces)} == {
        "tables/accounts_auditentry.tsv"
    }
    assert CANARY not in tables["tables/accounts_auditentry.tsv"]


# It can undo a mistake.


def test_a_project_that_was_deleted_in_error_can_be_spared_for_good(ada, ben, garden, back_up):
    in_group(ben, garden, "The shed key is under the pot")
    add_document(ada, "Press the red button", garden)
    tokens.add(ben.member, "shed", project=garden)
    backup = back_up()
    delete_project(ada, garden)
    assert [(each.id, each.what) for each in backup.deletions()] == [(garden.id, "the project “Garden”")]
    backup.restore()
    assert not tables_holding("under the pot")
    for spared in ([garden.id], []):
        backup.restore(*spared)
        assert "under the pot" in ada.recalled("Where is the shed key?", project_id=str(garden.id))
        assert (documents(), backup.deletions()) == (["Press the red button"], [])
    assert garden in projects.of(ben.member) and not ben.member.tokens.filter(label="shed")
    delete_project(ada, garden)
    backup.restore()
    assert not tables_holding("under the pot")


def test_a_spared_conversation_lacks_what_was_deleted_or_forgotten_before_or_since(ada, back_up):
    talk = ada.converse("I keep bees", f"My code is {CANARY}", "I live in Leeds", "I am allergic to nuts", distill=True)
    kept, deleted, *forgotten = talk["message_ids"]
    backup = back_up()
    ada.call("DELETE", f"/messages/{deleted}")
    ada.call("DELETE", f"/memories/{fact_about(ada, 'Leeds').id}")
    ada.call("DELETE", f"/conversations/{talk['id']}")
    ada.converse("I am allergic to nuts", distill=True)
    ada.call("DELETE", f"/memories/{fact_about(ada, 'nuts').id}")
    [deletion] = backup.deletions()
    assert deletion.what.startswith("Ada's conversation of") and "bees" not in deletion.what
    backup.restore(deletion.id)
    assert (state_of(ada, deleted), [text_of(ada, each) for each in (kept, *forgotten)]) == (
        "deleted",
        ["I keep bees", "_", "_"],
    )
    assert all("bees" in text for (text,) in sql("SELECT text FROM memories_record"))


def test_nothing_that_was_erased_or_forgotten_can_be_spared(ada, ben, garden, back_up):
    fact, talk = ada.remember(f"My code is {CANARY}"), ben.converse(f"My code is {CANARY}")["id"]
    own = projects.create(ben.member, CANARY)
    in_group(ben, garden, f"The shed's code is {CANARY}")
    backup = back_up()
    ada.call("DELETE", f"/memories/{fact}")
    ben.call("DELETE", f"/conversations/{talk}")
    delete_project(ada, garden)
    erase(ada, file_request(ada, "erasure", ben))
    for each in (UUID(fact), UUID(talk), own.id, ben.id):
        with pytest.raises(Refused, match="cannot be spared"):
            backup.restore(each)
    backup.restore(garden.id)
    assert not tables_holding(CANARY)


def test_a_shared_document_cannot_be_spared_without_its_project(ada, garden, back_up):
    document = add_document(ada, "Press the red button", garden)
    backup = back_up()
    library.delete(ada.member, document)
    delete_project(ada, garden)
    with pytest.raises(Refused, match=f"--spare {garden.id}"):
        backup.restore(document.pk)
    backup.restore(document.pk, garden.id)
    assert documents() == ["Press the red button"]


def test_what_was_marked_as_never_true_or_corrected_does_not_come_back_as_it_was(ada, after_a_backup):
    untrue, doubted, corrected = (
        UUID(ada.remember(each)) for each in ["I keep bees", "I play chess", "I live in Leeds"]
    )
    with after_a_backup():
        for key in (untrue, doubted):
            actions.retract(ada.member, actions.get(ada.member, key))
        actions.restore(ada.member, actions.get(ada.member, doubted))
        ada.call("PATCH", f"/memories/{corrected}", {"text": "I live in York"})
    restored = [actions.get(ada.member, key) for key in (untrue, doubted, corrected)]
    assert [(each.status, each.review) for each in restored] == [("retracted", ""), ("active", ""), ("active", "ended")]
