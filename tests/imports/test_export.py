import json
import re

import pytest

from accounts import projects, spaces
from chat import conversations, instructions, log, messages
from chat.models import Conversation, Message
from imports import export, stage
from memories.documents import library
from memories.models import Edge, Record, Source
from personas import editing
from personas.models import Persona
from privacy.retention import enforcing, periods
from tests.imports.exports import bring, finish, preview, read, upload
from tests.privacy.steps import said
from tests.support.people import settle, tables_holding
from tests.support.server import natmem

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def exported(person):
    return b"".join(export.lines(person.member))


def without_ids(data):
    """Each id becomes the number of its first appearance, so that what refers to what is still compared."""
    numbers = {}
    lines = data.decode().splitlines()[1:]
    return [json.loads(UUID.sub(lambda id: str(numbers.setdefault(id[0], len(numbers))), line)) for line in lines]


@pytest.fixture
def life(ada, garden, model):
    """Some of everything that a member can have."""
    member, personal = ada.member, projects.get(ada.member)
    instructions.save(member, "Dr Ada", "English", "Be brief.")
    with ada.scope():
        mira = Persona.objects.create(space=ada.space, owner=member, name="Mira", tone="Dry", own_memory=True)
    allergy = {"role": "user", "text": "I am allergic to peanuts.", "time": "2023-05-07T09:00:00+00:00"}
    talk = ada.converse(allergy, {"role": "assistant", "text": "Noted."}, title="Food", distill=True)
    conversations.set_pinned(member, conversations.get(member, talk["id"]), True)
    messages.post(member, conversations.start(member, personal, persona_id=mira.id), "Hello, Mira")
    ada.converse("The shed key is under the pot", project_id=str(garden.id))
    ada.call("PATCH", f"/memories/{ada.remember('My bike is red')}", {"text": "My bike is blue"})
    library.add(member, personal, "boiler.md", b"# Boiler\n\n## Reset\n\nHold the red button for five seconds.")
    settle()
    model.answer = "Hold the red button for five seconds."
    ada.say("How do I reset the boiler?")
    model.answer = "It is under the pot."
    ada.say("Where is the shed key?", project_id=str(garden.id))
    model.answer = "It is blue."
    asked = ada.say("What colour is my bike?")["conversation"]
    letter = upload(ada, f"/conversations/{asked}/attachments", b"The fete is on 3 June.", "fete.txt").json()["id"]
    model.answer = "Noted."
    ada.call("POST", f"/conversations/{asked}/reply", {"text": "Look at this", "attachment_ids": [letter]})
    return talk


def test_an_export_round_trips_whole(ada, cyd, life):
    data = exported(ada)
    assert bring(cyd, data)["report"]["left_out"] == []
    assert without_ids(exported(cyd)) == without_ids(data)
    assert {line["type"] for line in without_ids(data)} == set(stage.ORDER) - {"fact"}


def test_an_imported_reply_keeps_its_verdict_timing_and_evidence(ada, cyd, life):
    def replies(person):
        with person.scope():
            return [
                (each.source.text, each.message.verdict, each.message.first_token_ms, [e.excerpt for e in each.shown])
                for conversation in Conversation.objects.order_by("created_at")
                for each in log.entries(person.member, conversation, 0)
                if each.message.verdict
            ]

    bring(cyd, exported(ada))
    assert replies(cyd) == replies(ada)
    assert [bool(shown) and milliseconds is not None for _, _, milliseconds, shown in replies(cyd)] == [
        True,
        True,
        True,
        False,
    ]


def test_an_imported_reply_is_withdrawn_with_the_document_that_it_repeats(ada, cyd, life):
    bring(cyd, exported(ada))
    cyd.call("DELETE", f"/documents/{cyd.call('GET', '/documents')['items'][0]['id']}")
    with cyd.scope():
        assert Source.objects.get(text__startswith="Hold the red").state == "withdrawn"


def test_a_newer_export_links_its_new_replies_to_memories_that_came_earlier(ada, cyd, model):
    ada.remember("My bike is blue")
    bring(cyd, exported(ada))
    settle()
    model.answer = "It is blue."
    ada.say("What colour is my bike?")
    bring(cyd, exported(ada))
    cyd.call("DELETE", f"/memories/{cyd.memories(kind='fact')[0]['id']}")
    with cyd.scope():
        assert not Source.objects.filter(text__contains="blue")


@pytest.mark.parametrize("later", [[], ["I went for a walk"]])
def test_a_fact_comes_along_after_its_message_has_expired(ada, cyd, later):
    [old, *_] = ada.converse(said("I keep bees", days=100), *later)["message_ids"]
    with ada.scope():
        fact = Record.objects.create(space=ada.space, kind="fact", origin="rule", text="Ada keeps bees")
        Edge.objects.create(kind="made_from", child_id=fact.id, child_space_id=ada.space.id, parent_id=old)
    periods.save(ada.member, None, {"chat_logs": 30})
    enforcing.enforce(ada.member.workspace_id)
    bring(cyd, exported(ada))
    assert [each["text"] for each in cyd.memories(kind="fact")] == ["Ada keeps bees"]
    with cyd.scope():
        assert [each.source.text for each in Message.objects.all()] == later


def test_an_imported_fact_still_goes_with_its_message(ada, cyd, life):
    bring(cyd, exported(ada))
    settle()
    [message] = {each for item in cyd.recall("What am I allergic to?")["items"][:1] for each in item["message_ids"]}
    cyd.call("DELETE", f"/messages/{message}")
    assert not [each for each in cyd.memories() if "peanuts" in each["text"]]


def test_an_export_adds_nothing_where_it_came_from_or_a_second_time(ada, cyd, life):
    data = exported(ada)
    bring(cyd, data)
    for person in (ada, cyd):
        before = without_ids(exported(person))
        assert {each["outcome"] for each in bring(person, data)["report"]["left_out"]} == {"known"}
        assert without_ids(exported(person)) == before


def test_an_older_export_brings_back_nothing_that_was_deleted_since(ada, life):
    data = exported(ada)
    ada.call("DELETE", f"/conversations/{life['id']}")
    ada.call("DELETE", f"/memories/{next(each['id'] for each in ada.memories(kind='fact') if 'bike' in each['text'])}")
    ada.call("DELETE", f"/documents/{ada.call('GET', '/documents')['items'][0]['id']}")
    bring(ada, data)
    assert not tables_holding("peanuts") | tables_holding("My bike is") | tables_holding("## Reset")


def test_a_newer_export_brings_a_correction(ada, cyd):
    fact = ada.remember("My bike is red")
    bring(cyd, exported(ada))
    ada.call("PATCH", f"/memories/{fact}", {"text": "My bike is blue"})
    bring(cyd, exported(ada))
    assert {each["text"][11:]: each["status"] for each in cyd.memories()} == {"red": "superseded", "blue": "active"}


def test_an_undone_export_can_be_imported_again(ada, cyd, life):
    data = exported(ada)
    finish(cyd, bring(cyd, data), "undo")
    assert [line["type"] for line in without_ids(exported(cyd))] == ["settings"]
    bring(cyd, data)
    assert without_ids(exported(cyd)) == without_ids(data)


def test_an_undo_leaves_a_persona_that_was_talked_to_since(ada, cyd, life):
    run = bring(cyd, exported(ada))
    with cyd.scope():
        mira = str(Persona.objects.get().id)
    cyd.say("My dragon is called Quillon", persona_id=mira)
    finish(cyd, run, "undo")
    cyd.say("What is my dragon called?", persona_id=mira)
    assert tables_holding("Quillon")


@pytest.mark.parametrize("since", ["deleted", "opened", "a teammate's"])
def test_a_personas_own_memory_stays_apart_whatever_became_of_the_persona(ada, ben, cyd, since):
    owner = ben if since == "a teammate's" else ada
    mira = editing.save(owner.member, Persona(name="Mira", own_memory=True), shared=True)
    ada.say("Remember that my dragon is called Quillon", persona_id=str(mira.id))
    if since == "deleted":
        editing.delete(ada.member, mira)
    elif since == "opened":
        mira.own_memory = False
        editing.save(ada.member, mira, shared=True)
    bring(cyd, exported(ada))
    settle()
    assert "Quillon" not in cyd.recalled("What is my dragon called?")
    with cyd.scope():
        assert {each.kind for each in Record.objects.filter(text__contains="Quillon")} == {"fact", "utterance"}
        assert Record.objects.values("space").distinct().count() == 1


def test_an_export_holds_no_words_of_other_members(ada, ben, garden):
    group = conversations.start(ada.member, garden, "group")
    for person in (ada, ben):
        messages.post(person.member, group, f"{person.name} waters on Mondays")
        person.remember(f"{person.name} likes roses", project_id=str(garden.id))
    library.add(ben.member, garden, "plan.md", b"Ben plans a pond", shared=True)
    data = exported(ada)
    assert (b"Ada waters" in data, b"Ada likes" in data, b"Ben " in data) == (True, True, False)


def test_an_episode_keeps_its_messages_and_a_temporary_conversation_stays_behind(ada, cyd):
    [walk] = ada.converse("We walked along the canal")["message_ids"]
    passing = conversations.start(ada.member, projects.get(ada.member), "temporary")
    messages.post(ada.member, passing, "Just passing")
    with ada.scope():
        episode = Record.objects.create(space=ada.space, kind="episode", origin="model", text="A walk", cue="Canal")
        Edge.objects.create(kind="made_from", child_id=episode.id, child_space_id=ada.space.id, parent_id=walk)
    bring(cyd, exported(ada))
    _settings, conversation, memory = without_ids(exported(cyd))
    assert memory["versions"][0]["made_from"][0]["id"] == conversation["messages"][0]["id"]


def test_what_was_shared_comes_in_private(ada, ben, cyd, garden):
    library.add(ada.member, garden, "plan.md", b"A pond by the wall", shared=True)
    bring(cyd, exported(ada))
    with cyd.scope():
        assert library.listed().get().space == spaces.own_space(cyd.member, projects.of(cyd.member)[-1])


def test_an_export_of_a_newer_version_is_refused(ada):
    assert "newer natmem" in preview(ada, '{"natmem_export": 2}\n{"type": "hologram"}\n')["error"]


def test_a_damaged_line_is_named_with_its_field_and_is_not_blamed_on_the_version():
    header, line = read(
        '{"natmem_export": null}\n{"type": "conversation", "messages": [{"role": "?", "text": "Hi"}]}\n'
    )
    assert "damaged" in header.reason
    assert line.name == "export: entry 2: conversation.messages.0.role"


def test_the_page_the_api_and_the_command_give_the_same_export(ada, life, tmp_path):
    assert natmem("export", "--user", "Ada", tmp_path / "ada.jsonl").returncode == 0
    downloads = [response.getvalue() for response in (ada.pages.get("/imports/export/"), ada.request("GET", "/export"))]
    for data in (*downloads, (tmp_path / "ada.jsonl").read_bytes()):
        assert without_ids(data) == without_ids(exported(ada))
