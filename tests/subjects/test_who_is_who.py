"""Which names are one subject's. No database."""

import random

import pytest

from memories.ledger.subjects import Directory
from tests.subjects.family import FAMILY, fact


def directory(*rows):
    """A text alone is a fact that a person typed."""
    return Directory(fact(*(("", "", "", row) if isinstance(row, str) else row), speaker="Ada") for row in rows)


def about(known, words):
    return {each.name: [fact.text for fact in known.facts_of(each)[0]] for each in known.called(words, "Ada")}


@pytest.mark.parametrize(
    ("words", "names"),
    [
        *[(each, ["Tom"]) for each in ("tom", "hubby", "my husband", "my partner", "Ada's husband", "老公")],
        ("the kids", ["Mia", "Leo"]),
        ("Mia's friend", ["Ava"]),
        ("Mia's gran", ["Mia's grandmother"]),
        ("my daughter", []),
    ],
)
def test_names_nicknames_and_relations_resolve(words, names):
    assert list(about(directory(*FAMILY), words)) == names


@pytest.mark.parametrize(
    ("rows", "name"),
    [
        ([("星河项目", "内容", "支付", "星河项目是支付网关"), ("星河", "上线", "一月", "星河一月上线")], "星河项目"),
        ([("张伟", "职责", "数据库", "张伟负责数据库", "老张"), ("老张", "爱好", "围棋", "老张下围棋")], "张伟"),
        ([("Janet Pryce", "firm", "Holt", "Janet Pryce is at Holt."), "Janet is away in May"], "Janet Pryce"),
        (
            [("Dr Shah", "room", "4", "Dr Shah is in room 4."), ("Shah", "days", "Mon", "Shah works Mondays.")],
            "Dr Shah",
        ),
        (["My daughter Mia plays chess", "mia hates olives", "My daughter loves otters"], "Mia"),
        (["我孙女朵朵上二年级", "朵朵不吃胡萝卜", "我孙女会弹古筝"], "朵朵"),
    ],
)
def test_one_subject_has_all_its_facts(rows, name):
    assert len(about(directory(*rows), name)[name]) == len(rows)


@pytest.mark.parametrize(
    "rows",
    [
        [("Tom Baker", "age", "40", "Tom Baker is 40."), ("Tom Lee", "age", "50", "Tom Lee is 50.")],
        [("Mr Shah", "age", "40", "Mr Shah is 40."), ("Mrs Shah", "age", "50", "Mrs Shah is 50.")],
        ["My son Tom is ten", ("Tom Hanks", "film", "Big", "Tom Hanks is in Big.")],
        # A weak model takes any word of the message for a nickname.
        [("Mia", "age", "9", "Mia is 9.", "Leo"), ("Leo", "age", "6", "Leo is 6.")],
        ["我哥住在成都", "我弟住在西安"],
    ],
)
def test_two_people_stay_two(rows):
    known = directory(*rows)
    assert [len(known.facts_of(each)[0]) for each in known.current] == [1, 1]


def test_namesakes_are_told_apart_by_what_they_are():
    plumber = [("", "plumber", "Tom", "Ada's plumber is Tom."), ("Tom", "rate", "60", "Tom charges 60.", "the plumber")]
    found = about(directory(*FAMILY, *plumber), "Tom")
    assert found["Tom (plumber)"] == ["Ada's plumber is Tom.", "Tom charges 60."]
    assert found["Tom"] == ["Ada's husband is Tom.", "Tom likes cycling.", "My husband takes size 44."]


def test_a_word_that_is_also_a_name_is_no_mention():
    known = directory(("Will", "age", "9", "Will is 9."), "I will paint the shed", "I take Will to judo")
    assert about(known, "Will") == {"Will": ["Will is 9.", "I take Will to judo"]}


def test_any_facts_give_subjects_that_their_ids_lead_back_to():
    chance = random.Random(3)
    names = ["", "Tom", "tom", "Tom (vet)", "Tom Lee", "Ada's son", "Tom's son", "Ada's son's dog", "老张", "(", "的"]
    for _ in range(150):
        facts = []
        for _ in range(6):
            one, other, third = chance.choices(names, k=3)
            role = chance.choice(["son", "vet", "also known as", "age", ""])
            split = {"split_from": one, "split_to": third} if chance.random() < 0.2 else {}
            called = chance.choice(["", "", third, "my son"])
            facts.append(fact(one, role, other, f"{one}'s {role} is {other}", called, speaker="Ada", **split))
        known = Directory(facts)
        assert all(known.by_id(each.id) is each and known.facts_of(each)[0] for each in known.current)
