from inference.engines import ModelError
from tests.support.people import settle, tables_holding

QUESTION = "What is my locker code?"


def why(person, **fields):
    return person.call("POST", "/recall/why", {"query": QUESTION} | fields)


def test_it_shows_the_very_prompt_that_a_reply_would_get(ada, model):
    ada.converse("My locker code is K-4719")
    settle()
    steps = why(ada)
    ada.say(QUESTION)
    assert "\n".join(turn["text"] for turn in steps["prompt"]) == model.last_prompt
    assert [(each["text"], each["shown"]) for each in steps["candidates"]] == [("My locker code is K-4719", True)]


def test_it_answers_with_memory_and_without_and_stores_nothing(ada, model):
    ada.remember("My locker code is K-4719")
    model.answer = lambda request: "Found it" if "K-4719" in request.turns[-1].text else "No idea"
    steps = why(ada, answers=True)
    assert (steps["answer_with_memory"], steps["answer_without_memory"]) == ("Found it", "No idea")
    assert not tables_holding("What is my") | tables_holding("Found it")


def test_it_tells_that_vectors_are_still_to_come(ada):
    ada.remember("My locker code is K-4719")
    assert why(ada)["awaiting_vectors"] == 1


def test_it_names_the_project_that_holds_the_answer(ada, garden):
    ada.converse("My locker code is K-4719", project_id=str(garden.id))
    assert "it is in the project Garden" in ada.htmx("/memory/why/", text=QUESTION).text


def test_it_tells_that_learning_was_paused(ada):
    ada.call("PATCH", "/learning", {"paused": True})
    ada.say("My locker code is K-4719")
    assert [each["obstacle"] for each in why(ada)["mentions"]] == ["off_record"]


def test_it_shows_neither_forgotten_words_nor_a_teammates(ada, ben):
    ben.converse("My locker code is B-1234")
    ada.converse("My locker code is K-4719")
    ada.call("DELETE", f"/memories/{ada.memories()[0]['id']}")
    page = ada.htmx("/memory/why/", text=QUESTION).text
    assert QUESTION in page
    assert "K-4719" not in page
    assert "B-1234" not in page


def test_a_model_that_fails_leaves_its_reason_in_place_of_the_answer(ada, model):
    model.answer = ModelError("The model server is down.")
    assert "is down" in ada.htmx("/memory/why/answer/", text=QUESTION).text
