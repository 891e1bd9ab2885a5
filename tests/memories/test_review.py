import pytest

from accounts.errors import Refused
from memories.actions import review
from tests.memories.records import current, fact_about, formed, statuses


def waiting(person):
    with person.scope():
        return list(review.waiting())


@pytest.fixture
def conflict(ada):
    ada.remember("I live in Leeds")
    ada.remember("I live in York")
    [flagged] = waiting(ada)
    return flagged


@pytest.mark.parametrize(
    ("choice", "leeds", "york"),
    [("keep", "active", "active"), ("replace", "superseded", "active"), ("drop", "active", "retracted")],
)
def test_either_side_of_a_conflict_can_win_or_both(ada, conflict, choice, leeds, york):
    review.decide(ada.member, conflict, choice)
    assert statuses(ada) == {"I live in Leeds": leeds, "I live in York": york}
    assert waiting(ada) == []


def test_a_conflict_ends_when_one_side_is_forgotten(ada, conflict):
    ada.call("DELETE", f"/memories/{conflict.conflicts_with}")
    assert waiting(ada) == []


def test_unrelated_facts_are_in_no_conflict(ada):
    for text in ("I play piano", "I play tennis", "I was born in Leeds", "I live in York"):
        ada.remember(text)
    assert waiting(ada) == []


def test_a_second_decision_is_refused(ada, conflict):
    review.decide(ada.member, conflict, "keep")
    with pytest.raises(Refused, match="already"):
        review.decide(ada.member, conflict, "drop")


def test_a_quarantined_fact_is_recalled_only_once_it_is_kept(ada):
    fact = formed(ada, "Ada keeps bees", status="quarantined", review="doubtful")
    assert "bees" not in ada.recalled("Does Ada keep bees?")
    review.decide(ada.member, fact, "keep")
    assert "bees" in ada.recalled("Does Ada keep bees?")


def test_a_dropped_fact_is_deleted_and_its_message_stays(ada):
    talk = ada.converse("Perhaps I should get bees")
    review.decide(
        ada.member, formed(ada, "Ada keeps bees", talk["message_ids"], status="quarantined", review="asked"), "drop"
    )
    assert statuses(ada) == {}
    assert ada.log(talk["id"])[0]["text"] == "Perhaps I should get bees"


def test_a_quarantined_fact_can_replace_the_one_that_it_contradicts(ada):
    ada.remember("I live in Leeds")
    fact = formed(ada, "I moved to York", attribute="home", value="York", status="quarantined", review="asked")
    review.decide(ada.member, fact, "replace")
    assert current(ada) == {"I moved to York"}


def test_a_revived_fact_that_is_dropped_goes_back_to_being_history(ada):
    ada.converse("I live in Leeds", distill=True)
    ada.call("DELETE", f"/conversations/{ada.converse('I moved to York', distill=True)['id']}")
    review.decide(ada.member, fact_about(ada, "Leeds"), "drop")
    assert statuses(ada) == {"I live in Leeds": "superseded"}
