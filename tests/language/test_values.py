import pytest

from memories.language.attributes import same_value


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("2.5ml", "25ml"),
        ("1-2 tablets", "12 tablets"),
        ("1/12", "11/2"),
        ("-18", "18"),
        ("A+", "A-"),
        ("3,5", "35"),
        ("1/2 tablet", "1-2 tablets"),
        (".5ml", "5ml"),
        ("£1,250.00", "£125,000"),
        ("1/12/2026", "11/2/2026"),
        ("2026-1-12", "2026-11-2"),
        ("192.168.1.10", "192.168.11.0"),
        ("5\N{EN DASH}10", "510"),
    ],
)
def test_a_sign_or_a_stop_makes_another_value(one, other):
    assert not same_value(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("1,200", "1200"),
        ("4.30pm", "4:30 PM"),
        ("555-0147", "555 0147"),
        ("K-4719", "k4719"),
        ("2.5 ml.", "2.5ml"),
        ("LS1 4AP", "LS14AP"),
        ("12-34-56", "123456"),
        ("0.5ml", ".5ml"),
        ("5\N{EN DASH}10", "5 - 10"),
        ("7：30", "7:30"),
        ("06 12 34 56", "06123456"),
    ],
)
def test_one_value_may_be_typed_in_several_ways(one, other):
    assert same_value(one, other)
