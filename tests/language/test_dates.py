from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.language.dates import find_periods, is_planned, with_dates

# A Wednesday.
NOW = datetime(2023, 5, 10, 0, 30, tzinfo=ZoneInfo("Asia/Shanghai"))


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("I ran yesterday", "2023-05-09"),
        ("the day before yesterday", "2023-05-08"),
        ("last Tuesday", "2023-05-09"),
        ("last Wednesday", "2023-05-03"),
        ("next Friday", "2023-05-19"),
        ("Tuesday last week", "2023-05-02"),
        ("I saw her on Friday", "2023-05-05"),
        ("send it by Friday", "2023-05-12"),
        ("what did I do in March?", "2023-03"),
        ("what happened in October?", "2022-10"),
        ("I'll move in October", "2023-10"),
        ("last May", "2022-05"),
        ("in May 2021", "2021-05"),
        ("in March last year", "2022-03"),
        ("on 3 June, 2022", "2022-06-03"),
        ("before October 13, 2022", "2022-10-13"),
        ("the 3rd of April", "2023-04-03"),
        ("Friday 7 April", "2023-04-07"),
        ("2022-02-03", "2022-02-03"),
        ("25/12/2022", "2022-12-25"),
        ("in 2019", "2019"),
        ("last week", "2023-05-01 – 2023-05-07"),
        ("last weekend", "2023-05-06 – 2023-05-07"),
        ("last summer", "2022-06-01 – 2022-08-31"),
        ("three days ago", "2023-05-07"),
        ("a couple of months ago", "2023-03"),
        ("in two days", "2023-05-12"),
        ("booked the MOT in 3 days", "2023-05-13"),
        ("vet said bring her back in two days", "2023-05-12"),
        ("ordered a sofa, arrives in 5 days", "2023-05-15"),
        ("first scan in 4 days", "2023-05-14"),
        ("Budapest in 6 days!", "2023-05-16"),
        ("dad turns 70 in 2 days", "2023-05-12"),
        ("2 exams in 3 days' time", "2023-05-13"),
        ("it will be ready in a day", "2023-05-11"),
        ("call Jo in a day", "2023-05-11"),
        ("Ahmed arrives in 3 days", "2023-05-13"),
        ("mohammed's birthday in 3 days", "2023-05-13"),
        ("20 week scan in 3 days", "2023-05-13"),
        ("bought 2 tickets for Hamlet in 3 days", "2023-05-13"),
        ("how do i prepare for my interview in 3 days", "2023-05-13"),
        ("havent packed for the trip in 3 days", "2023-05-13"),
        ("left knee op in 4 days", "2023-05-14"),
        ("first time flying in 3 days", "2023-05-13"),
        ("check if it arrived in 3 days", "2023-05-13"),
        ("by the 5th of next month", "2023-06-05"),
        ("by the end of the month", "2023-05-27 – 2023-05-31"),
        ("昨天我去了杭州", "2023-05-09"),
        ("大前天", "2023-05-07"),
        ("上周", "2023-05-01 – 2023-05-07"),
        ("上个星期天", "2023-05-07"),
        ("下周三", "2023-05-17"),
        ("下周四下午开会", "2023-05-18"),
        ("下周一下午开会", "2023-05-15"),
        ("上周一直下雨", "2023-05-01 – 2023-05-07"),
        ("周五之前交", "2023-05-12"),
        ("去年三月", "2022-03"),
        ("下个月5号", "2023-06-05"),
        ("2021年12月3日", "2021-12-03"),
        ("二〇二一年", "2021"),
        ("十二月二十五号去过", "2022-12-25"),
        ("两个月前", "2023-03"),
        ("三天后", "2023-05-13"),
        ("去年夏天", "2022-06-01 – 2022-08-31"),
        ("我tomorrow有空", "2023-05-11"),
    ],
)
def test_a_date_is_resolved_from_the_moment_of_speaking(text, period):
    assert [str(found) for found in find_periods(text, NOW)] == [period]


@pytest.mark.parametrize(
    "text",
    [
        "May I ask April something?",
        "this may help",
        "every Tuesday",
        "on Tuesdays",
        "30 February",
        "5/7/2023",
        "on the 5th floor",
        "2 bookings in one day!!",
        "lost 3kg in two weeks",
        "the car broke down twice in a month",
        "four nosebleeds in 10 days",
        "havent seen Jo in three years",
        "havent been to the gym in 3 weeks",
        "went to 3 weddings in a month",
        "I finished the book in two days",
        "the coldest night in 20 years",
        "how do i learn this in 5 days",
        "每周三游泳",
        "住在5号楼",
        "农历八月十五",
        "以后天天跑步",
        "周围很安静",
    ],
)
def test_what_names_no_one_period_is_left_alone(text):
    assert find_periods(text, NOW) == []


def test_a_day_starts_at_the_speakers_midnight():
    [period] = find_periods("today", NOW)
    assert period.start.isoformat() == "2023-05-10T00:00:00+08:00"


def test_relative_dates_are_spelt_out_once():
    dated = with_dates("I left yesterday, as on 3 May 2020. 明天回来", NOW)
    assert dated == "I left yesterday (2023-05-09), as on 3 May 2020. 明天（2023-05-11）回来"
    assert with_dates(dated, NOW) == dated


WORDS = (
    "last |next |in |May |31 |0|2023|-|week |ago |Friday |of |the |999 |years |上|下|个|月|年|周|十|三|号|前|天|底|两"
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split("|")), max_size=10).map("".join))
def test_periods_are_never_empty_and_never_overlap_in_the_text(text):
    periods = find_periods(text, NOW)
    assert all(period.start < period.end for period in periods)
    offsets = [offset for period in periods for offset in period.span]
    assert offsets == sorted(offsets)


@pytest.mark.parametrize(
    ("text", "lies_ahead"),
    [
        ("The extended warranty lasts through 22 November", True),
        ("Ada's fixed rate finishes 3 November", True),
        ("unlimited data plan renews on 9 December", True),
        ("she's moved house 3 November", False),
        ("Ada collected the used car on 3 November", False),
        ("bought shoes 22 November", False),
    ],
)
def test_a_participle_that_describes_a_thing_puts_no_date_in_the_past(text, lies_ahead):
    assert is_planned(text, NOW) == lies_ahead
