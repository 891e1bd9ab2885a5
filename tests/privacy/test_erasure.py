import re
from types import SimpleNamespace

import pytest
from django.conf import settings
from django.contrib.sessions.models import Session

from accounts import members, projects
from accounts.spaces import shared_space
from chat import instructions
from imports import actions
from jobs.models import Job, Lane
from memories.documents import library
from memories.models import Edge
from personas.models import Persona
from privacy import scrub
from privacy.requests import erasure, remains
from tests.privacy.steps import CANARY, ago, erase, file_request, hold, in_group, open_memory, share, sql
from tests.support.fixtures import add_person
from tests.support.people import Person, settle, tables_holding

pytestmark = pytest.mark.usefixtures("no_scrub")


def test_nothing_of_a_member_is_left_in_any_table(ada, garden):
    person = add_person(f"Ms {CANARY}")
    projects.join(garden, person.member, ada.member)
    person.say(f"Remember that my code is {CANARY}")
    in_group(person, garden, f"The shed's code is {CANARY}")
    person.converse(f"In private, {CANARY}", project_id=str(garden.id), title=CANARY)
    projects.leave(garden, person.member, ada.member)
    person.call("POST", "/projects", {"name": f"Plan {CANARY}"})
    person.call("POST", "/tokens", {"label": CANARY})
    instructions.save(person.member, CANARY, "", CANARY)
    with person.scope():
        Persona.objects.create(space=person.space, owner=person.member, name=CANARY)
    person.read("/")
    open_memory(ada, person, f"About {CANARY}")
    person.call("POST", "/privacy/requests", {"kind": "correction", "note": CANARY})
    filed = person.call("POST", "/privacy/requests", {"kind": "erasure", "note": CANARY})

    receipt = erase(ada, f"/admin/requests/{filed['id']}")

    assert not tables_holding(CANARY)
    assert not Session.objects.exists()
    assert (receipt["left"], receipt["kept"]) == ({}, {})
    assert receipt["removed"].items() >= {"conversations": 3, "personas": 1, "projects": 1, "account": 1}.items()
    assert [each["name"] for each in ada.call("GET", "/admin/members")] == ["Ada", "Ben"]


def test_a_teammate_keeps_their_own_words_in_a_shared_conversation(ada, ben, garden):
    conversation = in_group(ben, garden, f"The shed's code is {CANARY}")
    ada.say("I planted leeks", conversation)
    erase(ada, file_request(ada, "erasure", ben))
    assert [each["text"] for each in ada.log(conversation) if each["role"] == "user"] == ["I planted leeks"]


def test_a_reply_that_the_first_release_withdrew_for_repeating_them_is_deleted(ada, ben, model):
    model.answer = f"It is {CANARY}."
    reply = ada.say("What is the gate code?")["message_id"]
    Edge.objects.create(kind="echo_of", child_id=reply, child_space_id=ada.space.id, parent_id=ben.id)
    erase(ada, file_request(ada, "erasure", ben))
    assert not tables_holding(CANARY)


def test_a_fact_that_is_handed_over_stays_without_the_words_behind_it(ada, ben, garden):
    ben.say(f"Remember that the shed key is under the pot. My own code is {CANARY}")
    kept = share(ben, ben.remember("The shed key is under the pot"), garden)
    share(ben, ben.remember(f"The gate code is {CANARY}"), garden)
    request = file_request(ada, "erasure", ben)
    assert len(ada.call("GET", f"{request}/preview")["offers"]) == 2
    receipt = erase(ada, request, hand_over_ids=[kept], heir_id=str(ada.id))
    assert receipt["handed_over"] == 1
    [item] = ada.recall("Where is the shed key?", project_id=str(garden.id))["items"]
    assert (item["id"], item["speaker"]) == (kept, "A former member")
    assert not tables_holding(CANARY)


def test_a_document_is_erased_unless_it_is_handed_over(ada, ben, garden):
    kept = library.add(ben.member, garden, "rota.md", b"Watering is on Tuesdays.", shared=True)
    library.add(ben.member, garden, f"{CANARY}.md", f"My code is {CANARY}.".encode(), shared=True)
    request = file_request(ada, "erasure", ben)
    settle()
    assert tables_holding("@ben") == {"memories_posting"}
    assert "rota.md" in ada.read(f"{request}/")
    assert erase(ada, request, hand_over_ids=[str(kept.pk)], heir_id=str(ada.id))["removed"]["documents"] == 1
    settle()
    assert not Job.objects.filter(state="failed") and not tables_holding("@ben")
    assert "Tuesdays" in ada.recalled("On which day do we water, according to the rota?", project_id=str(garden.id))
    assert not tables_holding(CANARY)


def test_an_import_goes_with_its_upload(ada, ben):
    run = actions.begin(ben.member, projects.get(ben.member))
    actions.receive(ben.member, run, f"{CANARY}.txt", [f"Ben: my code is {CANARY}".encode()])
    assert tables_holding(CANARY) and list(settings.UPLOADS_DIR.glob(f"{ben.id}*/*"))
    erase(ada, file_request(ada, "erasure", ben))
    assert not tables_holding(CANARY) and not list(settings.UPLOADS_DIR.glob(f"{ben.id}*"))


def test_a_fact_that_a_teammate_said_too_becomes_theirs(ada, ben, garden):
    conversation = in_group(ben, garden, "Remember that the shed leaks")
    [fact] = ada.memories(project_id=str(garden.id), kind="fact")
    [again] = ada.converse("The shed leaks", kind="group", project_id=str(garden.id))["message_ids"]
    Edge.objects.create(kind="made_from", child_id=fact["id"], child_space_id=shared_space(garden).id, parent_id=again)
    assert erase(ada, file_request(ada, "erasure", ben))["left"] == {}
    assert sql("SELECT author_id FROM memories_record WHERE id = %s", fact["id"]) == [(ada.id,)]
    assert ada.request("GET", f"/conversations/{conversation}/messages").status_code == 404


def test_a_private_fact_cannot_be_handed_over(ada, ben):
    choices = {"hand_over_ids": [ben.remember("I snore")], "heir_id": str(ada.id)}
    open_memory(ada, ben)
    assert ada.request("POST", f"{file_request(ada, 'erasure', ben)}/erase", choices).status_code == 404
    assert members.named("Ben").is_active


def test_a_member_who_keeps_their_account_starts_afresh_and_sees_the_receipt(ada, ben):
    ben.say(f"My code is {CANARY}")
    ben.read("/")
    request = file_request(ada, "erasure", ben, keeps_account=True)
    ada.call("POST", f"{request}/erase", {})
    ben.remember("I have started again")
    settle(Lane.UPKEEP)
    assert tables_holding("started again")
    assert not tables_holding(CANARY)
    link = re.search(r"/settings/privacy/[\w-]+/receipt/", ben.read("/settings/privacy/"))[0]
    assert "No table holds anything of theirs" in ben.read(link)


def test_the_last_admin_can_be_erased_only_if_the_account_stays(ada):
    request = file_request(ada, "erasure", ada)
    assert "last admin" in ada.request("POST", f"{request}/erase", {}).text
    assert ada.call("POST", f"{request}/erase", {"keeps_account": True})["status"] == "erasing"


def test_names_are_searched_for_only_where_the_admin_may_read(ada, ben):
    ben.converse("Mei owes me money", "我和Mei去了杭州", "王梅生病了", "Meissen makes china")
    request = file_request(ada, "erasure", names=["mei", "王梅"])
    unopened = ada.call("GET", f"{request}/preview")
    assert (unopened["mention_count"], unopened["unsearched_ids"]) == (0, [str(ben.id)])
    open_memory(ada, ben)
    found = {each["excerpt"] for each in ada.call("GET", f"{request}/preview")["mentions"]}
    assert found == {"Mei owes me money", "我和Mei去了杭州", "王梅生病了"}


def test_a_third_party_is_erased_from_the_chosen_words_and_from_the_request(ada, ben):
    ben.converse("I like rain", f"{CANARY} has diabetes")
    ben.remember(f"{CANARY} lives next door")
    request = file_request(ada, "erasure", names=[CANARY], note=f"{CANARY} wrote to us")
    open_memory(ada, ben, f"Looking for {CANARY}")
    chosen = [each["id"] for each in ada.call("GET", f"{request}/preview")["mentions"]]
    receipt = erase(ada, request, mention_ids=chosen)
    assert not tables_holding(CANARY)
    assert (receipt["mentions"], receipt["unsearched"]) == (0, False)
    assert [each["text"] for each in ben.memories()] == ["I like rain"]


def test_an_admin_cannot_erase_what_the_search_did_not_show(ada, ben):
    choices = {"mention_ids": [ben.remember("Mei lives next door")]}
    assert ada.request("POST", f"{file_request(ada, 'erasure', names=['Mei'])}/erase", choices).status_code == 404


def test_a_hold_keeps_its_project_out_of_use_until_it_is_released(ada, ben, garden):
    in_group(ben, garden, f"The shed's code is {CANARY}")
    share(ben, ben.remember(f"The gate code is {CANARY}"), garden)
    ben.converse("I snore at night")
    held, request = hold(ada, garden), file_request(ada, "erasure", ben)
    receipt = erase(ada, request)
    assert (receipt["kept"]["facts"] >= 1, receipt["left"]) == (True, {})
    assert tables_holding(CANARY) and not tables_holding("snore")
    assert CANARY not in ada.recalled("What is the shed's or the gate's code?", project_id=str(garden.id))
    ada.call("DELETE", held)
    settle(Lane.UPKEEP)
    assert not tables_holding(CANARY)
    assert ada.call("GET", request)["receipt"]["kept"] == {}


def test_a_hold_on_the_member_keeps_even_their_name_until_it_is_released(ada):
    person = add_person(CANARY)
    person.say("I snore at night")
    held = hold(ada, person)
    receipt = erase(ada, file_request(ada, "erasure", person))
    assert (receipt["kept"]["messages"], receipt["kept"]["account"], receipt["left"]) == (2, 1, {})
    ada.call("DELETE", held)
    settle(Lane.UPKEEP)
    assert not tables_holding(CANARY) and not tables_holding("snore")


def test_releasing_a_hold_spares_all_that_a_member_who_stayed_has_made_since(ada, ben, garden):
    in_group(ben, garden, f"The shed's code is {CANARY}")
    held, request = hold(ada, garden), file_request(ada, "erasure", ben, keeps_account=True)
    erase(ada, request)
    ben = Person(ben.member)
    ben.remember("new fact", project_id=ben.call("POST", "/projects", {"name": "new project"})["id"])
    ben.call("POST", "/tokens", {"label": "new token"})
    ben.call("POST", "/privacy/requests", {"kind": "correction", "note": "new note"})
    instructions.save(ben.member, "new name", "", "")
    actions.receive(ben.member, actions.begin(ben.member, garden), "new upload", [b"Ben: hello"])
    ada.call("DELETE", held)
    settle(Lane.UPKEEP)
    assert not tables_holding(CANARY)
    made = ("fact", "project", "token", "note", "name", "upload")
    assert [each for each in made if not tables_holding(f"new {each}")] == []
    assert ada.call("GET", request)["receipt"]["left"] == {}


def test_an_erasure_that_broke_off_is_resumed_with_true_counts(ada, ben, monkeypatch):
    ben.converse("one thing", "another thing")
    request = file_request(ada, "erasure", ben)
    with monkeypatch.context() as broken:
        broken.setattr(remains, "erase_notes", lambda request, own: 1 / 0)
        assert erase(ada, request) is None
    assert Job.objects.get(kind="privacy.erase").state == "failed"
    assert "Try again" in ada.read(f"{request}/")
    assert erase(ada, request)["removed"].items() >= {"messages": 2, "conversations": 1}.items()


def test_the_receipt_names_the_backups_and_what_the_scrub_could_not_reach(ada, ben, monkeypatch):
    backup = SimpleNamespace(path=settings.DATA_DIR / "monday.natmem", expires_at=ago(-400))
    monkeypatch.setattr("memories.forgetting.backups.backups_before", lambda moment: [backup])
    monkeypatch.setattr(scrub, "run", lambda patience: ["outside"])
    request = file_request(ada, "erasure", ben)
    erase(ada, request)
    page = ada.read(f"{request}/")
    assert all(each in page for each in ("monday.natmem", str(backup.expires_at.year), "replicas"))


def test_a_restore_can_erase_a_member_with_no_admin(ada, ben):
    ben.say(f"My code is {CANARY}")
    erasure.erase_at_once(ben.member)
    assert not tables_holding(CANARY)
    settle(Lane.UPKEEP)
    assert ada.call("GET", "/admin/requests")["items"][0]["receipt"]["removed"]["account"] == 1
