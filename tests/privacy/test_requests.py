import io
import json
import uuid
from datetime import datetime, timedelta
from zipfile import ZipFile

from accounts import projects
from memories.documents import library
from memories.models import Source
from tests.imports.exports import bring
from tests.privacy.steps import ago, everyone, file_request, in_group, open_memory, share, sql
from tests.support.fixtures import add_person
from tests.support.people import settle


def unzipped(response):
    assert response.status_code == 200
    with ZipFile(io.BytesIO(response.getvalue())) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_a_request_is_due_in_thirty_days_and_then_shows_as_overdue(ada, ben):
    filed = ben.call("POST", "/privacy/requests", {"kind": "erasure"})
    assert datetime.fromisoformat(filed["due_at"]) - datetime.fromisoformat(filed["created_at"]) == timedelta(days=30)
    assert "badge error" not in ada.read("/admin/requests/")
    sql("UPDATE privacy_privacyrequest SET created_at = %s", ago(31))
    assert "badge error" in ada.read("/admin/requests/")
    assert "1 privacy request is waiting" in ada.read("/admin/")


def test_a_member_sees_only_their_own_requests(ada, ben):
    request_id = file_request(ada, "erasure", ada).split("/")[-1]
    assert ben.call("GET", "/privacy/requests") == []
    assert ben.request("DELETE", f"/privacy/requests/{request_id}").status_code == 404


def test_declining_needs_a_reason_which_the_member_sees(ada, ben):
    request = file_request(ada, "erasure", ben)
    assert ada.request("POST", f"{request}/close", {"status": "declined"}).status_code == 422
    ada.call("POST", f"{request}/close", {"status": "declined", "answer": "The accounts need it"})
    assert "The accounts need it" in ben.read("/settings/privacy/")


def test_an_erasure_cannot_just_be_marked_as_done(ada, ben):
    assert ada.request("POST", f"{file_request(ada, 'erasure', ben)}/close", {"status": "done"}).status_code == 422


def test_only_an_open_request_for_erasure_erases(ada, ben):
    withdrawn = file_request(ada, "erasure", ben)
    ben.call("DELETE", f"/privacy/requests/{withdrawn.split('/')[-1]}")
    for request in (withdrawn, file_request(ada, "access", ben)):
        assert ada.request("POST", f"{request}/erase", {}).status_code == 422


def test_a_copy_holds_all_of_a_members_words_and_none_of_a_teammates(ada, ben, garden):
    ben.say("我对花生过敏 <script>alert(1)</script>")
    ben.remember("I keep bees")
    library.add(ben.member, garden, "rota.md", b"Watering is on Tuesdays.", shared=True)
    ada.say("I planted leeks", in_group(ben, garden, "The shed leaks"))
    ada.converse("I snore")
    request = file_request(ada, "access", ben)
    files = unzipped(ben.pages.post("/settings/privacy/download/"))
    pages = "".join(text for name, text in files.items() if name.endswith(".html"))
    data = json.dumps([json.loads(text) for name, text in files.items() if name.endswith(".json")], ensure_ascii=False)
    for text in (pages, data):
        assert all(each in text for each in ("我对花生过敏", "I keep bees", "The shed leaks", "Tuesdays", "rota.md"))
        assert not any(each in text for each in ("leeks", "snore", "pbkdf2"))
    assert "<script>" not in pages
    assert "I keep bees" in files["natmem-export.jsonl"]
    assert ada.call("GET", request)["status"] == "done"


def test_an_admin_gets_a_members_copy_only_after_opening_their_memory(ada, ben):
    ben.remember("I keep bees")
    request = file_request(ada, "access", ben)
    assert ada.request("POST", f"{request}/copy", {}).status_code == 422
    open_memory(ada, ben)
    assert "I keep bees" in unzipped(ada.request("POST", f"{request}/copy", {}))["index.html"]


def test_a_third_partys_copy_holds_only_the_chosen_mentions(ada):
    chosen = ada.remember("Mei lives next door")
    ada.remember("I am secretly in love with Mei")
    request = file_request(ada, "access", names=["Mei"])
    files = unzipped(ada.request("POST", f"{request}/copy", {"mention_ids": [chosen]}))
    assert [each["text"] for each in json.loads(files["data/mentions.json"])] == ["Mei lives next door"]


def test_restricted_data_reaches_no_prompt_until_the_restriction_is_lifted(ada, ben, model):
    conversation = ben.say("My locker code is K-4719")["conversation"]
    share(ben, ben.remember("The gate code is G-2288"), everyone(ben))
    settle()
    before = {each["id"]: each["status"] for each in ben.memories()}
    request = file_request(ada, "restriction", ben)
    ada.call("POST", f"{request}/restrict", {})
    ben.say("What are my locker code and the gate code?", conversation)
    assert "4719" not in model.last_prompt and "2288" not in model.last_prompt
    assert "2288" not in ada.recalled("What is the gate code?")
    assert ben.log(conversation)[0]["text"] == "My locker code is K-4719"
    ada.call("POST", f"{request}/lift")
    assert {each["id"]: each["status"] for each in ben.memories()} == before
    assert "2288" in ada.recalled("What is the gate code?")


def test_lifting_a_restriction_revives_nothing_that_was_forgotten_meanwhile(ada, ben, model):
    conversation = ben.say("Remember that my locker code is K-4719")["conversation"]
    request = file_request(ada, "restriction", ben)
    ada.call("POST", f"{request}/restrict", {})
    ben.call("DELETE", f"/memories/{ben.memories(kind='fact')[0]['id']}")
    ada.call("POST", f"{request}/lift")
    ben.say("What is my locker code?", conversation)
    assert "4719" not in model.last_prompt


def test_two_restrictions_of_the_same_words_are_lifted_one_by_one(ada):
    chosen = {"mention_ids": [ada.remember("Mei and Tom are engaged")]}
    requests = [file_request(ada, "restriction", names=[name]) for name in ("Mei", "Tom")]
    for request in requests:
        ada.call("POST", f"{request}/restrict", chosen)
    statuses = []
    for request in requests:
        ada.call("POST", f"{request}/lift")
        statuses.append(ada.memories()[0]["status"])
    assert statuses == ["restricted", "active"]


def test_a_name_is_searched_for_as_text_and_not_as_a_pattern(ada):
    ada.remember("Dr. (Mei) [Wang]+ called")
    ada.remember("Something else")
    for name, count in (("Dr. (Mei) [Wang]+", 1), (".*", 0), ("\\", 0), ("***=", 0)):
        assert ada.call("GET", f"{file_request(ada, 'access', names=[name])}/preview")["mention_count"] == count


def test_a_request_of_another_workspace_is_a_missing_one(ada, cyd):
    for request in (file_request(ada, "erasure", ada), f"/admin/requests/{uuid.uuid4()}"):
        assert cyd.request("GET", request).status_code == 404


def test_a_handover_adds_nobody_to_a_project(ada, ben, garden):
    copy, dee = share(ben, ben.remember("The shed key is under the pot"), garden), add_person("Dee")
    request = file_request(ada, "erasure", ben)
    refusal = ada.request("POST", f"{request}/erase", {"hand_over_ids": [copy], "heir_id": str(dee.id)})
    assert "Dee is not in Garden" in refusal.text
    assert garden not in projects.of(dee.member)
    assert ada.call("GET", request)["status"] == "open"


def test_the_importable_file_has_the_members_own_part_of_a_project_that_they_left(ada, ben, garden, cyd):
    ben.converse("I planted leeks", project_id=str(garden.id))
    group = in_group(ada, garden, "Who saw the roof?")
    ben.say("The shed leaks", group)
    ben.call("POST", f"/projects/{garden.id}/leave")
    ada.say("The new code is Q7731", group)
    ada.call("PATCH", f"/conversations/{group}", {"title": "Code Q7731"})
    exported = unzipped(ben.request("POST", "/privacy/copy"))["natmem-export.jsonl"]
    assert "Q7731" not in exported and "Who saw" not in exported

    bring(cyd, exported.encode())
    with cyd.scope():
        assert {"I planted leeks", "The shed leaks"} <= set(Source.objects.values_list("text", flat=True))
