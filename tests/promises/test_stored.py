"""What people stored with a release opens, whole, in today's natmem."""

import json
from importlib import import_module

from django.apps import apps
from django.db import connections
from django.utils import timezone
from django.utils.module_loading import autodiscover_modules

from accounts import audit
from accounts.scope import scope
from jobs.kinds import KINDS
from jobs.models import Job, Lane
from memories.models import Source
from privacy.auditing import chain
from privacy.models import PrivacyRequest
from tests.forming.talk import StagedModel
from tests.imports.exports import bring, finish
from tests.support.people import PASSWORD, settle, tables_holding

RECALLED = [
    ("Ada", "What is my locker code?", "K-4719"),
    ("Ada", "Where do I live?", "York"),
    ("Ada", "What colour is my bike?", "blue"),
    ("Ada", "When does Mia have swimming?", "thursdays"),
    ("Ada", "How do I reset the boiler?", "red button"),
    ("Ben", "我对什么过敏？", "花生"),
    ("Ben", "朵朵什么时候学钢琴？", "周日下午"),
    ("Ben", "Where is the spare key?", "green pot"),
    ("Ben", "Where did I want to kayak?", "Guilin"),
    ("Cyd", "What is my gate code?", "G-5831"),
]
NEVER_RECALLED = [
    ("Ada", "Who is my dentist?", "Okonkwo"),
    ("Ada", "What medicine does Theo take?", "insulin"),
    ("Ben", "What is the locker code?", "K-4719"),
    ("Cyd", "Where is the spare key?", "green pot"),
]


def as_in(old, new):
    """Today's answer, without the fields and items that have been added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_in(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list):
        by_id = {each["id"]: each for each in new if isinstance(each, dict) and "id" in each}
        if by_id:
            return [as_in(each, by_id.get(each["id"])) for each in old]
        return [*map(as_in, old, new), *new[len(old) :]]
    return new


def facts(person):
    listed = [
        person.memories(kind="fact", project_id=project["id"], limit=1000)
        for project in person.call("GET", "/projects")
    ]
    return {(each["text"], each["status"], each["pinned"], each["promise"]) for page in listed for each in page}


def test_the_api_answers_the_old_tokens_as_the_release_did(household):
    for person in household.people:
        for path, answer in person.answers.items():
            assert as_in(answer, person.call("GET", path)) == answer, path


def test_passwords_and_audit_logs_hold(household):
    assert household.ben.member.check_password(PASSWORD)
    for admin in (household.ada, household.cyd):
        verdict = chain.verify(admin.member.workspace_id)
        assert verdict.entries and not verdict.broken_at


def test_each_member_recalls_what_they_could_and_no_more(household):
    settle()
    people = {person.name: person for person in household.people}
    for name, question, answer in RECALLED:
        assert answer.lower() in people[name].recalled(question, time=household.time).lower(), question
    for name, question, secret in NEVER_RECALLED:
        assert secret not in people[name].recalled(question, time=household.time), question


def test_a_hold_still_holds_and_a_restriction_can_be_lifted(household):
    ada = household.ada
    [hold] = ada.call("GET", "/admin/holds")
    [held] = ada.call("GET", "/conversations", {"project_id": hold["project_id"]})["items"]
    assert "legal hold" in ada.request("DELETE", f"/conversations/{held['id']}").text
    ada.call("POST", f"/admin/requests/{household.ids['request: restriction']}/lift")
    settle()
    assert "insulin" in ada.recalled("What medicine does Theo take?", time=household.time)


def test_forgetting_reaches_old_versions_and_shared_copies(household):
    for fact in ("fact: corrected", "fact: shared"):
        household.ada.call("DELETE", f"/memories/{household.ids[fact]}")
    left = facts(household.ada) | facts(household.ben)
    assert [text for text, *_ in left if "bike" in text or "spare key" in text] == []


def test_pending_jobs_are_finished(household, model):
    autodiscover_modules("tasks")
    assert set(Job.objects.values_list("kind", flat=True)) <= KINDS.keys()
    assert household.ada.call("GET", "/status")["distilling"]
    staged = StagedModel()
    model.answer = lambda request: "".join(staged.stream(request))
    settle(Lane.INDEXING, Lane.DISTILLING)
    assert not Job.objects.filter(member_id=household.ada.id).exists()
    with household.ada.scope():
        assert Source.objects.get(id=household.ids["message: pending"]).forming == Source.Forming.DONE
    assert "Stefan" in household.ada.recalled("What is the boiler man called?", time=household.time)


def test_one_import_can_be_started_and_another_undone(household):
    ben = household.ben
    finish(ben, {"id": household.ids["import: ready"]}, "start")
    finish(ben, {"id": household.ids["import: done"]}, "undo")
    assert tables_holding("ukulele") >= {"memories_source", "memories_record"}
    assert not tables_holding("kayak")


def test_an_export_is_imported_whole(release, ada):
    export = (release / "ada.jsonl").read_bytes()
    lines = [json.loads(line) for line in export.splitlines()[1:]]
    assert bring(ada, export)["report"]["left_out"] == []
    versions = [each for line in lines if line["type"] == "memory" for each in line["versions"]]
    assert facts(ada) == {
        (each["text"], each["status"], each["pinned"], each["promise"]) for each in versions if each["kind"] == "fact"
    }
    with ada.scope():
        stored = set(Source.objects.filter(kind=Source.Kind.MESSAGE).values_list("text", "state"))
    assert stored == {(each["text"], each["state"]) for line in lines for each in line.get("messages", [])}
    assert "Mira" in [each["sheet"]["name"] for each in ada.call("GET", "/personas")]
    settle()
    for name, question, answer in RECALLED:
        assert name != "Ada" or answer.lower() in ada.recalled(question).lower(), question


def test_what_only_the_audit_log_knew_is_now_told_and_a_member_who_came_back_keeps_the_account(household):
    """The release could reactivate a member whom a hold had kept from erasure."""
    ada, ben = household.ada.member, household.ben.member
    with scope(ada.workspace_id):
        for action, by in (("member.reset_link", ada), ("request.copy", ada), ("request.copy", ben)):
            audit.record(action, by, ben.id)
        begun = {"kind": "erasure", "member": ben, "filed_by": ada, "started_at": timezone.now()}
        request = PrivacyRequest.objects.create(workspace_id=ada.workspace_id, **begun)
        ben.notices.all().delete()
    with connections["owner"].schema_editor() as editor:
        import_module("privacy.migrations.0002_earlier_dealings").bring_up_to_date(apps, editor)
    told = [(each["action"], each["by_id"]) for each in household.ben.call("GET", "/privacy/notices")]
    assert told == [("member.export", str(ada.id)), ("member.reset_link", str(ada.id))]
    assert household.ada.call("GET", f"/admin/requests/{request.id}")["keeps_account"]
