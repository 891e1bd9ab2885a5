import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts import projects
from memories import actions
from memories.models import Edge, Record, Source
from tests.memories.records import current, fact_about, fetch, formed, statuses, text_of
from tests.support.people import settle, tables_holding


def test_deleting_a_message_leaves_its_words_in_no_table(ada, ben):
    talk = ada.converse("My locker code is Zebrafinch-4719", "The tulips are out", distill=True)
    formed(ada, "Ada gave her code, Zebrafinch-4719.", talk["message_ids"], kind="episode")
    formed(ada, "Code: Zebrafinch-4719.", talk["message_ids"], kind="summary")
    actions.share(ada.member, fact_about(ada, "4719"), projects.everyone(ada.member.workspace_id))
    settle()
    ada.call("DELETE", f"/messages/{talk['message_ids'][0]}")
    assert not tables_holding("zebrafinch")
    assert "tulips" in ada.recalled("What did I say about the tulips?")


def test_an_episode_that_lost_a_message_is_formed_again_from_the_rest(ada):
    gone, left = ada.converse("I sold the car", "I bought a bike", distill=True)["message_ids"]
    formed(ada, "Ada sold the car and bought a bike.", [gone, left], kind="episode")
    with ada.scope():
        Source.objects.update(forming="done")
    ada.call("DELETE", f"/messages/{gone}")
    with ada.scope():
        assert Source.objects.get(id=left).forming == "waiting"


def test_a_fact_stays_while_another_message_supports_it(ada):
    first, second = (ada.converse("My dog is Bao", distill=True)["id"] for _ in range(2))
    ada.call("DELETE", f"/conversations/{first}")
    assert current(ada) == {"My dog is Bao"}
    ada.call("DELETE", f"/conversations/{second}")
    assert statuses(ada) == {}


def test_a_fact_goes_if_the_messages_left_do_not_bear_out_its_numbers(ada):
    talks = [ada.converse(text) for text in ("My dog is Bao, chip 88412073", "My dog is Bao")]
    formed(ada, "Ada's dog Bao has chip 88412073", [talk["message_ids"][0] for talk in talks], value="Bao")
    ada.call("DELETE", f"/conversations/{talks[0]['id']}")
    assert not tables_holding("88412073")


@pytest.mark.parametrize("said", ["My dog is Bao", "Remember that My dog is Bao"])
def test_a_fact_typed_by_hand_outlives_a_message_that_repeated_it(ada, said):
    ada.remember("My dog is Bao")
    ada.call("DELETE", f"/conversations/{ada.converse(said, distill=True)['id']}")
    assert current(ada) == {"My dog is Bao"}


def test_a_superseded_fact_comes_back_for_review(ada):
    ada.converse("我住在北京", distill=True)
    ada.call("DELETE", f"/conversations/{ada.converse('我搬到上海了', distill=True)['id']}")
    fact = fact_about(ada, "北京")
    assert (fact.status, fact.review, fact.holds_until) == ("quarantined", "revived", None)


def test_deleting_a_middle_version_brings_nothing_back(ada):
    talks = [ada.converse(f"I live in {city}", distill=True) for city in ("Leeds", "York", "Bath")]
    ada.call("DELETE", f"/conversations/{talks[1]['id']}")
    assert statuses(ada) == {"I live in Leeds": "superseded", "I live in Bath": "active"}
    assert fact_about(ada, "Leeds").superseded_by == fact_about(ada, "Bath").id


def test_forgetting_a_fact_takes_every_version_and_blanks_its_words(ada, model):
    talk = ada.converse("Remember that Mei's locker is K-471", distill=True)
    newest = actions.correct(ada.member, fact_about(ada, "K-471"), "Mei's locker is K-472")
    ada.call("DELETE", f"/memories/{newest.id}")
    assert ada.memories() == []
    assert text_of(ada, talk["message_ids"][0]) == "_"
    ada.say("Which locker does Mei have?", talk["id"])
    assert "K-47" not in model.last_prompt


def test_a_forgotten_fact_is_in_no_table_once_its_messages_go_too(ada, model):
    model.answer = "Mei's locker is Quokka-471."
    ada.say("Remember that Mei's locker is Quokka-471")
    ada.say("Which locker does Mei have?")
    ada.call("DELETE", f"/memories/{fact_about(ada, 'Quokka').id}?with_messages=true")
    assert not tables_holding("quokka")


def test_forgetting_one_fact_keeps_the_others_of_its_message(ada):
    ada.converse("I'm allergic to nuts, eggs and milk", distill=True)
    ada.call("DELETE", f"/memories/{fact_about(ada, 'eggs').id}")
    assert current(ada) == {"I'm allergic to nuts", "I'm allergic to milk"}
    assert "eggs" not in ada.recalled("Am I allergic to eggs?")


def test_forgetting_a_message_takes_the_facts_that_tell_it(ada):
    ada.converse("My locker code is K-4719", distill=True)
    ada.call("DELETE", f"/memories/{ada.memories(kind='utterance')[0]['id']}")
    assert ada.memories() == []


def test_a_forgotten_fact_can_be_learnt_when_it_is_said_again(ada):
    ada.converse("My dog is Bao", distill=True)
    ada.call("DELETE", f"/memories/{fact_about(ada, 'Bao').id}")
    ada.say("My dog is Bao")
    assert current(ada) == {"My dog is Bao"}


def test_forgetting_takes_a_copy_that_a_teammate_reworded(ada, ben, garden):
    fact = fetch(ada, ada.remember("The gate code is 5521"))
    actions.correct(ben.member, actions.share(ada.member, fact, garden), "The side gate opens with 5521")
    ada.call("DELETE", f"/memories/{fact.id}")
    assert statuses(ben) == {}


def test_forgetting_a_copy_leaves_the_original(ada, ben, garden):
    fact = fetch(ada, ada.remember("The gate code is 5521"))
    ben.call("DELETE", f"/memories/{actions.share(ada.member, fact, garden).id}")
    assert (statuses(ben), current(ada)) == ({}, {fact.text})


def test_forgetting_in_a_group_never_deletes_a_teammates_message(ada, ben, garden):
    talk = ada.converse("My plot number is 17", kind="group", project_id=str(garden.id), distill=True)
    ben.call("DELETE", f"/memories/{fact_about(ben, '17').id}?with_messages=true")
    assert text_of(ada, talk["message_ids"][0]) == "My plot number is 17"
    assert "17" not in ben.recalled("What is Ada's plot number?", project_id=str(garden.id))


def test_forgetting_leaves_a_teammates_same_words_alone(ada, ben):
    for person in (ada, ben):
        person.converse("My locker code is K-4719", distill=True)
    before = ben.memories()
    ada.call("DELETE", f"/memories/{fact_about(ada, '4719').id}?with_messages=true")
    assert ben.memories() == before


def test_forgetting_drops_the_models_saved_states(ada, model):
    ada.call("DELETE", f"/memories/{ada.remember('I row')}")
    assert model.drops == 1


def test_deleting_a_conversation_takes_as_many_queries_behind_1000_records_as_behind_100(ada):
    def queries(records):
        talk = ada.converse(*(f"Box {n} holds item{n}" for n in range(records // 2)))
        with ada.scope():
            facts = Record.objects.bulk_create(
                Record(space=ada.space, kind="fact", origin="model", text=f"Box {n}") for n in range(records // 2)
            )
            Edge.objects.bulk_create(
                Edge(kind="made_from", child_id=fact.id, child_space_id=ada.space.id, parent_id=message_id)
                for fact, message_id in zip(facts, talk["message_ids"], strict=True)
            )
            assert Record.objects.count() == records
        with CaptureQueriesContext(connection) as captured:
            ada.call("DELETE", f"/conversations/{talk['id']}")
        assert ada.memories() == []
        return len(captured)

    assert queries(1000) == queries(100)
