import json
import re

import pytest

from accounts import projects, spaces
from chat import conversations, instructions, messages
from imports import export
from memories.documents import library
from memories.models import Edge, Record
from personas.models import Persona
from tests.imports.exports import bring, finish, preview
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
def life(ada, garden):
    """Some of everything that a member can have."""
    member, personal = ada.member, projects.get(ada.member)
    instructions.save(member, "Dr Ada", "English", "Be brief.")
    with ada.scope():
        mira = Persona.objects.create(space=ada.space, owner=member, name="Mira", tone="Dry", own_memory=True)
    said = {"role": "user", "text": "I am allergic to peanuts.", "time": "2023-05-07T09:00:00+00:00"}
    talk = ada.converse(said, {"role": "assistant", "text": "Noted."}, title="Food", distill=True)
    conversations.set_pinned(member, conversations.get(member, talk["id"]), True)
    messages.post(member, conversations.start(member, personal, persona_id=mira.id), "Hello, Mira")
    ada.converse("The shed key is under the pot", project_id=str(garden.id))
    ada.call("PATCH", f"/memories/{ada.remember('My bike is red')}", {"text": "My bike is blue"})
    library.add(member, personal, "boiler.md", b"# Boiler\n\n## Reset\n\nHold the red button for five seconds.")
    return talk


def test_an_export_round_trips_whole(ada, cyd, life):
    data = exported(ada)
    assert bring(cyd, data)["report"]["left_out"] == []
    assert without_ids(exported(cyd)) == without_ids(data)
    assert {line["type"] for line in without_ids(data)} == {"settings", "persona", "conversation", "document", "memory"}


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
    ada.call("DELETE", f"/memories/{next(each['id'] for each in ada.memories() if 'bike' in each['text'])}")
    ada.call("DELETE", f"/documents/{ada.call('GET', '/documents')['items'][0]['id']}")
    bring(ada, data)
    assert not tables_holding("peanuts") | tables_holding("My bike") | tables_holding("red button")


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


def test_an_export_holds_no_words_of_other_members(ada, ben, garden):
    group = conversations.start(ada.member, garden, "group")
    for person in (ada, ben):
        messages.post(person.member, group, f"{person.name} waters on Mondays")
        person.remember(f"{person.name} likes roses", project_id=str(garden.id))
    library.add(ben.member, garden, "plan.md", b"Ben plans a pond", shared=True)
    data = exported(ada)
    assert (b"Ada waters" in data, b"Ada likes" in data, b"Ben " in data) == (True, True, False)


def test_an_episode_keeps_its_messages_and_a_temporary_conversation_stays_behind(ada, cyd):
    [said] = ada.converse("We walked along the canal")["message_ids"]
    passing = conversations.start(ada.member, projects.get(ada.member), "temporary")
    messages.post(ada.member, passing, "Just passing")
    with ada.scope():
        episode = Record.objects.create(space=ada.space, kind="episode", origin="model", text="A walk", cue="Canal")
        Edge.objects.create(kind="made_from", child_id=episode.id, child_space_id=ada.space.id, parent_id=said)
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


def test_the_page_the_api_and_the_command_give_the_same_export(ada, life, tmp_path):
    assert natmem("export", "--user", "Ada", tmp_path / "ada.jsonl").returncode == 0
    downloads = [response.getvalue() for response in (ada.pages.get("/imports/export/"), ada.request("GET", "/export"))]
    for data in (*downloads, (tmp_path / "ada.jsonl").read_bytes()):
        assert without_ids(data) == without_ids(exported(ada))
