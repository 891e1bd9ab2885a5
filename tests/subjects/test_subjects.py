"""A subject's facts, by the API, on its page and as evidence."""

import json

import pytest

from accounts import projects
from imports import export
from memories.models import Record
from privacy.requests import filing, mentions
from tests.forming.people import ledger, records, tell
from tests.subjects.family import facts_of, know, page_of, subjects
from tests.support.people import tables_holding

MIAS = {"Ada has two children, Mia and Leo.", "Mia cannot have peanuts.", "Mia's best friend is Ava."}


def evidence(person, question):
    return {item["text"] for item in person.recall(question)["items"]}


def test_a_subject_has_all_its_current_facts_and_nobody_elses(family):
    wrong = family.remember("Mia is 8 years old")
    family.call("PATCH", f"/memories/{wrong}", {"text": "Mia is 9 years old"})
    hers = MIAS | {"Mia is 9 years old"}
    assert facts_of(family, "Mia") == hers
    for question in ("What do you know about Mia?", "tell me everything about mia", "说说Mia的情况"):
        assert evidence(family, question) == hers
    assert "My husband takes size 44." in evidence(family, "what do u know about hubby")
    assert subjects(family)["Tom"]["aliases"] == ["hubby", "Ada's husband"]


@pytest.mark.parametrize(
    "question",
    ["give me the rundown on mia for the camp form", "summarise Mia for a new doctor", "总结一下Mia的情况，我要填表"],
)
def test_a_summary_may_say_what_it_is_for(family, question):
    assert evidence(family, question) == MIAS


def test_a_reply_is_shown_more_facts_than_a_ranking_would_give(family, model):
    know(family, *[("Mia", f"medal {n}", str(n), f"Mia won medal number {n}.") for n in range(20)])
    assert len(family.say("What do you know about Mia?")["memory_ids"]) >= 22


def test_words_that_no_model_has_read_are_part_of_the_answer(family):
    family.converse("mia lost a tooth at the weekend", "is mia too young for karate?", "mias gran is coming")
    assert evidence(family, "What do you know about Mia?") == MIAS | {"mia lost a tooth at the weekend"}


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("how many kids do i have", {"Ada has two children, Mia and Leo."}),
        ("how many jobs have i got?", {"Ada lays tiles.", "Ada teaches on Saturdays."}),
        ("我们组都有谁", {"Kevin tests releases.", "Ada's boss is Noor."}),
    ],
)
def test_a_question_that_counts_gets_every_one(family, question, wanted):
    know(family, ("", "job", "tiler", "Ada lays tiles."), ("", "side job", "teacher", "Ada teaches on Saturdays."))
    know(family, ("Kevin", "role", "QA", "Kevin tests releases."), ("", "boss", "Noor", "Ada's boss is Noor."))
    with family.scope():
        Record.objects.filter(attribute__in=["role", "boss"]).update(category="relationship")
    assert wanted <= evidence(family, question)


def test_the_page_gives_what_is_coming_what_changed_and_the_words(ada):
    first = tell(ada, "My son Theo is 6 years old", on="2023-01-05")
    tell(ada, "My son Theo is 7 years old", on="2024-01-05")
    ada.remember("Theo has judo on Thursdays at 4.30", category="event")
    ada.remember("I promised to take Theo to the zoo")
    page = ada.read(page_of(ada, "Theo"))
    order = ["Coming events", "every Thursday", "Promises", "the zoo", "Facts", "is 7", "How things changed", "is 6"]
    places = [page.index(each, page.index("<h1>")) for each in order]
    assert places == sorted(places)
    assert f"/{first['message_ids'][0]}/" in page


def test_a_merge_and_a_renaming_can_be_undone(family):
    know(family, ("Bean", "likes", "otters", "Bean likes otters."))
    bean = page_of(family, "Bean")
    family.htmx(f"{bean}rename/", name="Mia")
    family.htmx(f"{bean}rename/", name="Amelia")
    assert not {"Bean", "Mia"} & subjects(family).keys()
    assert facts_of(family, "Amelia") > MIAS | {"Bean likes otters."}
    assert "Mia cannot have peanuts." in evidence(family, "what do you know about bean")
    for alias in records(family, attribute="also known as"):
        family.htmx(f"/memory/{alias.id}/undo/")
    assert (facts_of(family, "Bean"), facts_of(family, "Mia")) == ({"Bean likes otters."}, MIAS)


def test_a_split_can_be_undone_and_is_exported(family):
    theirs = know(family, ("Tom", "phone", "555", "Tom's number is 555."), ("", "debt", "60", "Ada owes Tom 60."))
    chosen, before = [each.id for each in theirs], facts_of(family, "Tom")
    assert family.htmx(page_of(family, "Tom", "split/"), record=chosen, name="tom").status_code == 422
    family.htmx(page_of(family, "Tom", "split/"), record=chosen, name="Tom (roofer)")
    assert facts_of(family, "Tom (roofer)") == before - facts_of(family, "Tom") == {each.text for each in theirs}
    assert b"Tom (roofer)" in b"".join(export.lines(family.member))
    family.htmx(page_of(family, "Tom (roofer)", "unsplit/"))
    assert facts_of(family, "Tom") == before


def test_forgetting_a_subject_leaves_no_trace_of_the_name(ada):
    tell(ada, "My son Quillon is allergic to peanuts", "I live in Leeds")
    talk = tell(ada, "Quillon wouldn't sleep last night. Any good podcasts?", "A: Poor Quillon! Try a story.")
    ada.htmx(page_of(ada, "Quillon", "rename/"), name="Quillon Jr")
    address = page_of(ada, "Quillon Jr", "forget/")
    assert "allergic to peanuts" in ada.read(address)
    ada.htmx(address)
    assert "Any good podcasts?" in ada.log(talk["id"])[0]["text"]
    assert ledger(ada) == {"I live in Leeds": "active"}
    assert tables_holding("Quillon") == set()


def test_subjects_keep_to_their_project_and_their_member(family, ben):
    work = projects.create(family.member, "Work")
    family.remember("Noor has the invoices", project_id=work.id)
    assert "Noor" not in subjects(family)
    [noor] = subjects(family, project_id=work.id).values()
    assert family.call("GET", f"/subjects/{noor['id']}")["facts"][0]["text"] == "Noor has the invoices"
    assert subjects(ben) == {}
    assert ben.request("GET", f"/subjects/{noor['id']}").status_code == 404


def test_a_third_partys_request_finds_what_never_names_them(family):
    request = filing.file(family.member, "access", None, names=["Tom"])
    with family.scope():
        found = {each.text for each in mentions.records(request)}
    assert found == facts_of(family, "Tom") >= {"My husband takes size 44."}


def test_subjects_are_tools(family):
    def call(tool, **arguments):
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        headers = {"Authorization": f"Bearer {family.token}", "Accept": "application/json, text/event-stream"}
        response = family.pages.post("/mcp", message, content_type="application/json", headers=headers)
        return json.loads(response.json()["result"]["content"][0]["text"])

    assert "Mia" in [each["name"] for each in call("subjects")["items"]]
    assert {each["text"] for each in call("subject", name="mia")["items"][0]["facts"]} == MIAS
