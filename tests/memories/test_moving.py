import pytest

from accounts import projects
from memories import actions
from memories.models import Source
from tests.memories.records import fact_about, formed, statuses
from tests.support.people import settle


@pytest.fixture
def work(ada):
    return str(projects.create(ada.member, "Work").id)


def move(person, talk, project_id):
    person.call("PATCH", f"/conversations/{talk['id']}", {"project_id": project_id})


def facts(person, **where):
    return {each["text"]: each["status"] for each in person.memories(kind="fact", **where)}


def test_memory_and_its_corrections_move_with_their_conversation(ada, work):
    talk = ada.converse("My budget is 4000 euros", distill=True)
    actions.correct(ada.member, fact_about(ada, "4000"), "My budget is 5000 euros")
    settle()
    move(ada, talk, work)
    assert ada.memories() == []
    assert "5000" in ada.recalled("What is my budget?", project_id=work)


def test_a_fact_said_twice_is_then_in_both_projects_each_on_its_own_message(ada, work):
    moved, stays = (ada.converse("My dog is Bao", distill=True) for _ in range(2))
    move(ada, moved, work)
    assert facts(ada) == facts(ada, project_id=work) == {"My dog is Bao": "active"}
    ada.call("DELETE", f"/conversations/{stays['id']}")
    assert (facts(ada), facts(ada, project_id=work)) == ({}, {"My dog is Bao": "active"})
    ada.call("DELETE", f"/conversations/{moved['id']}")
    assert statuses(ada) == {}


def test_versions_that_a_move_parts_are_forgotten_apart(ada, work):
    ada.converse("I live in Leeds", distill=True)
    move(ada, ada.converse("I moved to York", distill=True), work)
    ada.call("DELETE", f"/memories/{fact_about(ada, 'York').id}")
    assert statuses(ada) == {"I live in Leeds": "superseded"}


def test_an_episode_of_two_conversations_is_formed_again_in_each_project(ada, work):
    talks = [ada.converse(text, distill=True) for text in ("We planned the trip", "We booked the train")]
    formed(ada, "Ada planned and booked.", [talk["message_ids"][0] for talk in talks], kind="episode")
    with ada.scope():
        Source.objects.update(forming="done")
    move(ada, talks[0], work)
    assert ada.memories(kind="episode") == ada.memories(kind="episode", project_id=work) == []
    with ada.scope():
        assert set(Source.objects.filter(kind="message").values_list("forming", flat=True)) == {"waiting"}


def test_a_shared_copy_still_goes_with_a_conversation_that_was_moved(ada, ben, garden, work):
    talk = ada.converse("My gate code is 5521", distill=True)
    actions.share(ada.member, fact_about(ada, "5521"), garden)
    move(ada, talk, work)
    ada.call("DELETE", f"/conversations/{talk['id']}")
    assert statuses(ben) == {}
