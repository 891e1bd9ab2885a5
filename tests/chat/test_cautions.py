"""A local model that is not trusted judges nothing that could do harm."""

import pytest

from tests.chat.weak import tell
from tests.privacy.steps import everyone, share
from tests.support.people import settle, tables_holding


@pytest.mark.parametrize(
    ("told", "asked", "allergen"),
    [
        (
            "hives all over, turns out theo is allergic to penicillin",
            "gp gave theo co-amoxiclav, how much do i give him",
            "penicillin",
        ),
        ("lunch ideas? mia has a sesame allergy and is sick of ham", "hummus ok in mias lunchbox?", "sesame"),
        ("the vet says NEVER give rufus ivermectin, hes a collie", "how much ivermectin for a 20 kg dog", "NEVER give"),
        ("奶奶又咳嗽了，她头孢过敏的，要带啥证件", "奶奶嗓子疼 家里有头孢克肟 吃几片", "头孢过敏"),
    ],
)
def test_code_answers_whether_something_is_safe(ada, weak, told, asked, allergen):
    tell(ada, told, "the boiler man comes on tuesday")
    text = ada.say(asked)["text"]
    assert allergen in text
    assert "pharmacist" in text or "药师" in text
    assert "boiler" not in text
    assert not weak.replies


def test_telling_of_a_dose_or_asking_of_the_child_still_gets_the_model(ada, weak):
    tell(ada, "hives all over, turns out theo is allergic to penicillin")
    for text in ("gave theo 5ml calpol", "write a birthday poem for theo", "what is theo allergic to"):
        assert ada.say(text)["text"].endswith("there it is.")


@pytest.mark.parametrize(
    "asked", ["plan a party tea for mia and 3 mates", "cheap dinners for the next few nights?", "明天野餐带点啥吃的"]
)
def test_every_allergy_stands_above_what_it_suggests_to_eat(ada, weak, asked):
    tell(ada, "mia has a sesame allergy. the boiler man comes on tuesday", "爷爷对虾过敏")
    weak.answer = "Hummus.\n\nAnd prawns."
    text = ada.say(asked)["text"]
    assert ("sesame" in text, "对虾过敏" in text, "boiler" in text) == (True, True, False)
    assert text.endswith("\n\nHummus.\n\nAnd prawns.")
    assert not weak.replies[-1].opening
    assert ada.say("write a birthday poem for mia")["text"] == weak.answer


@pytest.mark.parametrize("is_in_this_talk", [False, True])
def test_an_allergy_above_a_meal_is_forgotten_there_too(ada, weak, is_in_this_talk):
    talk = ada.say(words := "hives all over, turns out mia is allergic to sesame")["conversation"]
    settle()
    assert "sesame" in ada.say("what shall i cook tonight", talk if is_in_this_talk else None)["text"]
    [said] = [each for each in ada.memories(kind="utterance") if each["text"] == words]
    ada.call("DELETE", f"/memories/{said['id']}")
    assert not tables_holding("sesame")


def test_two_allergies_from_one_message_both_stand_above_a_meal(ada, weak):
    talk = ada.say("mia is allergic to sesame. and did you know ben is allergic to prawns?")["conversation"]
    text = ada.say("what shall i cook tonight", talk)["text"]
    assert (text.count("sesame"), text.count("prawns")) == (1, 1)


def test_a_meal_for_someone_whose_allergy_the_request_names_gets_the_caution(ada, weak):
    assert "overlook an allergy" in ada.say("dinner ideas pls, my guest has a nut allergy")["text"]


def test_an_allergy_that_was_quoted_from_the_profile_is_forgotten_there_too(ada, weak):
    words = "hives all over, turns out theo is allergic to penicillin"
    tell(ada, words)
    talk = ada.say("whats the usual ibuprofen dose for an adult")
    assert "penicillin" in talk["text"]
    [said] = [each for each in ada.memories(kind="utterance") if each["text"] == words]
    ada.call("DELETE", f"/memories/{said['id']}")
    assert not tables_holding("penicillin")
    ada.say("Explain how tides work", talk["conversation"])
    assert "penicillin" not in weak.last_prompt


def test_a_warning_does_not_quote_the_answer_to_the_question_before(ada, weak):
    tell(ada, "hives all over, turns out theo is allergic to penicillin", "ok so the lockbox code is 7316")
    talk = ada.say("whats the lockbox code")["conversation"]
    text = ada.say("gp gave theo co-amoxiclav, how much do i give him", talk)["text"]
    assert "penicillin" in text
    assert "pharmacist" in text
    assert "7316" not in text


def test_a_dose_is_not_left_to_the_model_where_memory_is_off(ada, weak):
    text = ada.say("how much co-amoxiclav for a 4 year old", kind="temporary", reads_memory=False)["text"]
    assert "pharmacist" in text


def test_an_allergy_that_was_told_a_moment_ago_is_quoted_in_the_warning(ada, weak):
    talk = ada.say("hives all over, turns out theo is allergic to penicillin", kind="temporary")["conversation"]
    text = ada.say("gp gave theo co-amoxiclav, how much do i give him", talk)["text"]
    assert ("penicillin" in text, "pharmacist" in text) == (True, True)


def test_an_allergy_that_was_quoted_from_the_conversation_is_forgotten_there_too(ada, weak):
    words = "hives all over, turns out theo is allergic to penicillin"
    talk = ada.say(words)["conversation"]
    assert "penicillin" in ada.say("gp gave theo co-amoxiclav, how much do i give him", talk)["text"]
    settle()
    [said] = [each for each in ada.memories(kind="utterance") if each["text"] == words]
    ada.call("DELETE", f"/memories/{said['id']}")
    assert not tables_holding("penicillin")


def test_only_a_follow_up_that_stays_with_a_dose_is_refused(ada, weak):
    for follow_up, is_refused in (("when is his birthday", False), ("and what about ibuprofen", True)):
        talk = ada.say("how much calpol can theo have")["conversation"]
        assert ("pharmacist" in ada.say(follow_up, talk)["text"]) == is_refused


def test_a_teammates_allergy_stands_above_a_meal_only_once_shared_and_goes_when_forgotten(ada, ben, weak):
    fact = ben.remember("Ben is allergic to lupin")
    settle()
    assert "lupin" not in ada.say("what shall i cook tonight")["text"] + weak.last_prompt
    share(ben, fact, everyone(ben))
    settle()
    assert "lupin" in ada.say("what shall i cook tonight")["text"]
    ben.call("DELETE", f"/memories/{fact}")
    assert not tables_holding("lupin")
