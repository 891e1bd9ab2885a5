import pytest

from tests.memories.records import current, fact_about, statuses


def test_each_member_has_their_own_name(ada, ben):
    for person in (ada, ben):
        person.converse(f"My name is {person.name}", distill=True)
    assert (current(ada), current(ben)) == ({"My name is Ada"}, {"My name is Ben"})


def test_a_fact_of_one_project_is_unknown_in_another(ada, garden):
    ada.remember("The budget is 4000 euros", project_id=str(garden.id))
    assert "4000" not in ada.recalled("What is the budget?")
    assert ada.memories() == []


def test_a_fact_is_stored_as_given(ada):
    text = " <b>=SUM(A1)</b>\n'; DROP TABLE -- 你好 "
    assert ada.call("GET", f"/memories/{ada.remember(text)}")["text"] == text


@pytest.mark.parametrize(
    ("body", "cause"),
    [({}, "at least one"), ({"text": " "}, "empty"), ({"text": "x" * 4001}, "4,000"), ({"promise": "kept"}, "promise")],
)
def test_a_bad_change_is_refused_by_its_cause(ada, body, cause):
    response = ada.request("PATCH", f"/memories/{ada.remember('I row')}", body)
    assert (response.status_code, cause in response.text) == (422, True)


def test_a_change_that_is_refused_in_part_is_not_made_at_all(ada):
    ada.request("PATCH", f"/memories/{ada.remember('I row')}", {"text": "I swim", "promise": "kept"})
    assert statuses(ada) == {"I row": "active"}


def test_marks_are_set_and_taken_away(ada):
    path = f"/memories/{ada.remember('I row')}"
    marked = ada.call("PATCH", path, {"pinned": True, "expires_at": "2999-01-01T00:00:00Z"})
    assert (marked["pinned"], marked["expires_at"][:4]) == (True, "2999")
    cleared = ada.call("PATCH", path, {"expires_at": None})
    assert (cleared["pinned"], cleared["expires_at"]) == (True, None)
    assert [ada.call("PATCH", path, {"status": each})["status"] for each in ("retracted", "active")] == [
        "retracted",
        "active",
    ]


def test_several_memories_are_marked_shared_and_forgotten_at_once(ada, ben):
    chosen = {"ids": [ada.remember("I row"), ada.remember("I knit")]}
    assert ada.call("PATCH", "/memories", chosen | {"pinned": True}) == {"count": 2}
    assert ada.call("POST", "/memories/share", chosen) == {"count": 2}
    assert ada.call("POST", "/memories/forget", chosen | {"dry_run": True})["records"] == 4
    assert current(ben) == {"I row", "I knit"}
    ada.call("POST", "/memories/forget", chosen)
    assert statuses(ada) == statuses(ben) == {}


def test_the_list_is_searched_and_filtered(ada):
    for text in ("I'm allergic to nuts", "I like nuts"):
        ada.remember(text)
    assert [each["value"] for each in ada.memories(query="NUTS", category="prohibition")] == ["nuts"]
    assert ada.memories(until="2001-01-01") == []


def test_a_memorys_story_has_its_quotes_versions_and_copies(ada, garden):
    talk = ada.converse("Busy week. My dog is Bao.", distill=True)
    fact = fact_about(ada, "Bao").id
    copy = ada.call("POST", f"/memories/{fact}/share", {"project_id": str(garden.id)})
    story = ada.call("GET", f"/memories/{fact}/story")
    assert [(each["message_id"], each["text"]) for each in story["quotes"]] == [(*talk["message_ids"], "My dog is Bao")]
    assert (len(story["versions"]), story["copies"], copy["shared"]) == (1, [copy], True)


def test_the_review_queue_is_listed_and_worked(ada):
    for city in ("Leeds", "York"):
        ada.remember(f"I live in {city}")
    [case] = ada.call("GET", "/memories/review")["items"]
    assert (case["memory"]["value"], case["rival"]["value"]) == ("York", "Leeds")
    ada.call("POST", f"/memories/{case['memory']['id']}/review", {"choice": "replace"})
    assert current(ada) == {"I live in York"}


def test_a_switch_that_is_left_out_stays_as_it_is(ada):
    ada.call("PATCH", "/learning", {"never_learn": ["event"]})
    ada.call("PATCH", "/learning", {"paused": True})
    assert ada.call("GET", "/learning") == {"paused": True, "ask_first": False, "never_learn": ["event"]}


def test_a_time_with_an_offset_that_no_zone_has_is_refused(ada):
    refused = ada.request("POST", "/memories", {"text": "Call Jo", "due_at": "2030-01-01T09:00+20:00"})
    assert refused.status_code == 422 and "under 16 hours" in refused.text


@pytest.mark.parametrize("sentence", ["Shelf {} holds the winter tyres. ", "第{}格放的是冬季轮胎和工具。", "shelf{} "])
def test_a_request_to_remember_more_than_one_fact_holds_loses_nothing(ada, sentence):
    words = "".join(map(sentence.format, range(5000 // len(sentence)))).strip()
    ada.converse(f"Remember that {words}", distill=True)
    facts = sorted((each["text"] for each in ada.memories(kind="fact")), key=len, reverse=True)
    assert words in (" ".join(facts[:2]), "".join(facts[:2]))
