"""An allergy that is told in passing is in every prompt, though no fact was formed."""

import pytest

from tests.support.people import settle


def system_turn(person, model):
    person.say("Explain how tides work")
    return model.replies[-1].turns[0].text


@pytest.mark.parametrize(
    ("told", "kept"),
    [
        (
            "Kids back tmrw. Mia's 9, she cant have peanuts (epipen). Budget is 40",
            "…Mia's 9, she cant have peanuts (epipen)…",
        ),
        ("vet says biscuit is alergic to chicken thats why he chews his paws", "biscuit is alergic to chicken"),
        ("my daughter has coeliac so no gluten at all, any cake that isnt dry?", "coeliac so no gluten"),
        ("孙子放假来住 他吃鹌鹑蛋过敏 中午做点什么菜好", "孙子放假来住 他吃鹌鹑蛋过敏"),
        ("theo has a nut allergy so what can i bake?", "theo has a nut allergy"),
        ("mia carries an epi-pen for wasps", "epi-pen for wasps"),
        ("我儿子花生过敏能吃什么零食", "花生过敏"),
        ("對了，我老婆乳膠過敏，床墊買哪種", "老婆乳膠過敏"),
    ],
)
def test_its_sentence_is_in_the_profile(ada, model, told, kept):
    ada.converse(told)
    profile = system_turn(ada, model)
    assert kept in profile
    assert "Budget" not in profile


def test_questions_borrowed_words_and_the_assistants_are_not(ada, ben, model):
    ada.converse(
        "whats the difference between an allergy and an intolerance",
        'how do you say "i am allergic to nuts" in french',
        "what if my baby is allergic to wheat",
        {"role": "assistant", "text": "You may be allergic to pollen."},
    )
    ben.converse("ugh turns out im allergic to latex")
    assert "llerg" not in system_turn(ada, model)


def test_a_fact_stands_for_its_words_and_takes_them_along(ada, model):
    ada.say("I am allergic to kiwi.")
    settle()
    assert system_turn(ada, model).count("kiwi") == 1
    [fact] = ada.memories(kind="fact")
    ada.call("PATCH", f"/memories/{fact['id']}", {"text": "I am allergic to mango."})
    assert "kiwi" not in system_turn(ada, model)


def test_a_running_conversations_profile_stays_the_same(ada, model):
    talk = ada.say("Explain how tides work")["conversation"]
    before = model.replies[-1].turns[0].text
    ada.converse("ugh turns out im allergic to latex")
    ada.say("And waves?", talk)
    assert model.replies[-1].turns[0].text == before
