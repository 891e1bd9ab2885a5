from personas.built_in import all_built_in
from tests.support.people import settle


def create(person, shared=False, **sheet):
    return person.call("POST", f"/personas?shared={shared}", {"name": "Owl", "identity": "You are an owl."} | sheet)[
        "id"
    ]


def test_the_persona_comes_first_and_is_the_same_in_every_conversation(ada, ben, model):
    owl = create(ada, shared=True, tone="Hoot.")
    ada.call("PATCH", "/settings", {"call_me": "Addy", "language": "zh-hans"})
    for person in (ada, ben):
        person.say("Hello", persona_id=owl)
        assert model.replies[-1].turns[0].text.startswith("Your name is Owl.\nYou are an owl.\nTone: Hoot.\n")


def test_a_persona_too_long_for_the_model_is_refused(ada):
    response = ada.request("POST", "/personas", {"name": "Bore", "identity": "word " * 5000})
    assert response.status_code == 422
    assert "has room for 2730" in response.json()["detail"]


def test_a_private_persona_is_its_owner_s_alone(ada, ben, garden):
    owl = create(ada)
    assert len(ben.call("GET", "/personas")) == len(all_built_in()) == 3
    assert ben.request("POST", "/conversations", {"persona_id": owl}).status_code == 404
    group = {"persona_id": owl, "kind": "group", "project_id": garden.id}
    assert "private persona" in ada.request("POST", "/conversations", group).json()["detail"]


def test_only_its_owner_changes_a_shared_persona(ada, ben):
    owl = create(ada, shared=True)
    assert ben.request("PUT", f"/personas/{owl}", {"name": "Mine"}).status_code == 404
    assert ben.request("DELETE", f"/personas/{owl}").status_code == 404


def test_a_persona_with_its_own_memory_neither_reads_nor_leaks_the_rest(ada, model):
    owl = create(ada, own_memory=True)
    ada.say("My locker code is K-4719")
    ada.say("My bike lock code is 8852", persona_id=owl)
    ada.say("What is my locker code, and my bike lock code?", persona_id=owl)
    assert ("8852" in model.last_prompt, "4719" in model.last_prompt) == (True, False)
    ada.say("What is my locker code, and my bike lock code?")
    assert ("8852" in model.last_prompt, "4719" in model.last_prompt) == (False, True)


def test_a_persona_remembers_its_own_promises(ada, model):
    owl = create(ada, own_memory=True)
    model.answer = "I promise to bring a riddle about badgers next time."
    ada.say("That was fun", persona_id=owl)
    settle()
    model.answer = "A riddle."
    ada.say("What did you promise me?", persona_id=owl)
    assert "badgers" in model.last_prompt
    ada.say("What did you promise me?")
    assert "badgers" not in model.last_prompt


def test_the_memory_policy_bounds_the_evidence(ada):
    for number in range(6):
        ada.remember(f"The code of locker {number} is Z{number}00{number}")
    settle()
    assert len(ada.say("What are my locker codes?", persona_id=create(ada, most_records=2))["memory_ids"]) == 2


def test_a_conversation_outlives_its_persona(ada, model):
    owl = create(ada)
    conversation = ada.say("Hello", persona_id=owl)["conversation"]
    ada.call("DELETE", f"/personas/{owl}")
    ada.say("Still there?", conversation)
    assert "everyday assistant" in model.replies[-1].turns[0].text


def test_a_preview_answers_and_stores_nothing(ada, model):
    model.answer = "Hoo **there**"
    response = ada.htmx("/personas/preview/", name="Owl", identity="You are an owl.", trial="Who are you?")
    assert "Hoo <strong>there</strong>" in response.text
    assert (len(ada.call("GET", "/personas")), ada.memories()) == (3, [])
