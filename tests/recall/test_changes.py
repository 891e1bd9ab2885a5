"""With no fact formed, the current value comes first, and a change to something else does not."""

import numpy as np
import pytest

from memories.index.chunking import clauses, stretches
from memories.recall.follow_ups import THEN, joined
from tests.support.people import settle
from training.worlds import changing_worlds

SAID = [
    "ines has her eye test 18 feb at 4.20. spare charger lives in the hall drawer. quick soup idea?",
    "the shed padlock is 3170, and the gas man quoted 2100 for the boiler, robbery",
    "optician rang, shes off sick so its 4 march now, same time. how do i unblock a sink",
    "they changed the staff gate code at work again, 9046 now. whats a good podcast",
]


def tell(person):
    for day, text in enumerate(SAID, 1):
        person.converse({"role": "user", "text": text, "time": f"2025-01-{day * 5:02}T09:00:00Z"})
    settle()


@pytest.mark.parametrize(
    ("asked", "first"),
    [
        ("when is ines having her eyes tested", 2),
        ("where is my spare charger", 0),
        ("what was the quote for the boiler", 1),
    ],
)
def test_only_a_change_to_the_thing_asked_about_comes_first(ada, asked, first):
    tell(ada)
    assert ada.recall(asked)["items"][0]["text"] == SAID[first]


def test_an_answer_stays_in_view_where_a_look_alike_may_be_taken_for_its_change(ada):
    tell(ada)
    assert SAID[1] in [item["text"] for item in ada.recall("code for the shed")["items"][:2] if item["shown"]]


def test_the_second_tuning_tells_a_change_better_than_the_first_on_worlds_that_it_has_not_seen(real_models):
    reranker, worlds = real_models.reranker(wait=True), changing_worlds(for_tuning=False)
    by_question, by_change = [], []
    for world in (worlds[0], worlds[-1]):
        for asked in (each for each in world.examples if each.stale):
            old = next(each for each in world.messages if each.labels & asked.stale)
            later = [each for each in world.messages if each.time > old.time][-10:]
            if any(right := [bool(each.labels & (asked.evidence | asked.stale)) for each in later]):
                texts, pieces = [each.text for each in later], [old.text[slice(*each)] for each in stretches(old.text)]
                answer = pieces[reranker.score(asked.text, pieces).argmax()]
                by_question.append(right[reranker.score(asked.text, texts).argmax()])
                by_change.append(right[reranker.of_changes.score(answer + THEN + asked.text, texts).argmax()])
    assert np.mean(by_change) > max(np.mean(by_question), 0.7)


def test_each_stretch_holds_its_clause():
    for message in (each for world in changing_worlds(for_tuning=False) for each in world.messages):
        for clause, stretch in zip(clauses(message.text), stretches(message.text), strict=True):
            assert 0 <= stretch[0] <= clause[0] < clause[1] <= stretch[1] <= len(message.text)


def test_a_weekday_in_a_reply_is_not_who_a_follow_up_means():
    assert "Wed" not in joined("how old is ines", "She turned 7 (on Wed 2 December).", "when is her birthday")
