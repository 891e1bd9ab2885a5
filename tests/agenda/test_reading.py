"""Days, times and recurrences, as people type them."""

import re
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.language.schedules import Told, corrected, is_called_off, is_exception, moved, scheduled
from memories.language.schedules.placing import without_stale_dates
from memories.language.schedules.questions import asked_days
from memories.language.schedules.reminders import requests_in

LONDON = ZoneInfo("Europe/London")
# A Tuesday.
NOW = datetime(2030, 3, 12, 12, 0, tzinfo=LONDON)


def told(sentence, category="event", **more):
    return Told(sentence, NOW, category, **more)


def brief(schedule):
    if schedule is None:
        return ""
    (first, last), clock = schedule.days, schedule.clock
    days = f"{first:%m-%d}" + f"..{last:%m-%d}" * (last > first)
    times = clock and "-".join(f"{each:%H:%M}" for each in clock if each)
    return " ".join(filter(None, [days, times, schedule.rule.removeprefix("FREQ=")]))


def table(text):
    return [[cell.strip() for cell in line.split("|")] for line in text.strip().splitlines()]


def misread(cases, read):
    return {tuple(given): found for *given, expected in table(cases) if (found := read(*given)) != expected}


def test_events():
    cases = """
    Noor has physio on 3 April at 10am.                    | 04-03 10:00
    optician 9 apr 3.40pm                                  | 04-09 15:40
    The plumber comes on 6th April between 8 and 12.       | 04-06 08:00-12:00
    Ivo is in Oslo 11-13 April.                            | 04-11..04-13
    Ivo is away from Friday to Monday.                     | 03-15..03-18
    Ivo is in Oslo from 28 March until 2 April.            | 03-28..04-02
    We fly to Malta on 2 May for 7 nights                  | 05-02..05-09
    Party on Saturday 2-4pm at 8 Larch Close               | 03-16 14:00-16:00
    Party at 8 Larch Close on Saturday                     | 03-16
    Noor has a table for 4 on Friday at 8.                 | 03-15 20:00
    Brunch sun 11-1pm                                      | 03-17 11:00-13:00
    haircut tmrw half 3                                    | 03-13 15:30
    Call on Friday 22nd at quarter to nine                 | 03-22 08:45
    Night shift Friday 10pm-6am                            | 03-15..03-16 22:00-06:00
    The exam is on 5/4 at 09:15                            | 04-05 09:15
    Lunch next Thursday at noon costs £12.50               | 03-21 12:00
    The tickets for Friday were 12.50 each                 | 03-15
    The review was moved from 14 March to 19 March at 2.   | 03-19 14:00
    The review is on Friday instead of Thursday.           | 03-15
    Cant do the 18th so its now 26 March at 4.10           | 03-26 16:10
    The trip was 18 March, now 22 March to 25 March        | 03-22..03-25
    Can't do Monday to Thursday, the plumber is 26 March   | 03-26
    moved the vet originally on 15 March to 19 March       | 03-19
    Dentist is on 20 March. Now the 25th is free           | 03-20
    Friday's call moved from 3pm to 4pm                    | 03-15 16:00
    Noor is at Ivo's on New Year's Eve.                    | 12-31
    Pip had a fit on Sunday.                               | 03-10
    Noor is going to Lisbon in June.                       |
    The permit runs out at the end of feb.                 | 02-28
    Noor is on leave between 4 and 8 April.                | 04-04..04-08
    Noor flies on 12 April and returns on 19 April.        | 04-12..04-19
    Course on Wednesday and Friday at 2                    | 03-13 14:00 WEEKLY;BYDAY=WE,FR;UNTIL=20300315T235959
    Piano on Mondays at 4 and Fridays at 5                 | 03-15 WEEKLY;BYDAY=MO,FR
    The check-up is in two weeks.                          | 03-26
    Noor won the 3rd prize.                                |
    judo thursdays 4.30                                    | 03-14 16:30 WEEKLY;BYDAY=TH
    Choir is on Mondays and Wednesdays at 7pm until 1 May. | 03-13 19:00 WEEKLY;BYDAY=MO,WE;UNTIL=20300501T235959
    Judo is on Thursdays at 4.30 from next week.           | 03-21 16:30 WEEKLY;BYDAY=TH
    Judo has moved from Tuesdays to Fridays.               | 03-15 WEEKLY;BYDAY=FR
    football sat mornings                                  | 03-16 WEEKLY;BYDAY=SA
    Recycling goes out every other Monday.                 | 03-18 WEEKLY;BYDAY=MO;INTERVAL=2
    Stand-up every weekday at 9:30                         | 03-12 09:30 WEEKLY;BYDAY=MO,TU,WE,TH,FR
    Book club is the last Friday of the month at 8pm       | 03-29 20:00 MONTHLY;BYDAY=-1FR
    Rent is due on the 1st of every month                  | 04-01 MONTHLY;BYMONTHDAY=1
    Noor swims every week.                                 |
    例会每周四下午3点                                       | 03-14 15:00 WEEKLY;BYDAY=TH
    每周一三五早上7点半跑步                                  | 03-13 07:30 WEEKLY;BYDAY=MO,WE,FR
    每周一到周五8点送孩子                                    | 03-12 08:00 WEEKLY;BYDAY=MO,TU,WE,TH,FR
    每月15号还房贷                                          | 03-15 MONTHLY;BYMONTHDAY=15
    林芳每天下午5点40接孩子                                  | 03-12 17:40 DAILY
    4月2号上午9点到11点体检                                  | 04-02 09:00-11:00
    4月3号到5号去杭州                                        | 04-03..04-05
    5月1号去三亚玩五天                                       | 05-01..05-05
    发布会改到4月18                                          | 04-18
    明晚八点看电影                                           | 03-13 20:00
    下周三中午12点在3号楼吃饭                                 | 03-20 12:00
    周六早一点出发                                           | 03-16
    """
    assert not misread(cases, lambda sentence: brief(scheduled(told(sentence))))


def test_a_series_keeps_to_the_stretch_of_time_that_it_was_given():
    cases = """
    swimming every day next week at 4              | 03-18 16:00 DAILY..03-24
    下周每天下午4点游泳                              | 03-18 16:00 DAILY..03-24
    camp every day from 15 to 19 March             | 03-15 DAILY..03-19
    swimming every thursday in april               | 04-04 WEEKLY;BYDAY=TH..04-30
    四月每周四游泳                                   | 04-04 WEEKLY;BYDAY=TH..04-30
    had physio every day last week                 | 03-04 DAILY..03-10
    eye drops every day for 5 days                 | 03-12 DAILY..03-16
    eye drops every night for the next 5 days      | 03-12 DAILY..03-16
    每天滴眼药水，连续五天                            | 03-12 DAILY..03-16
    course on thursdays from 21 March for 6 weeks  | 03-21 WEEKLY;BYDAY=TH..05-01
    judo on thursdays this year                    | 03-14 WEEKLY;BYDAY=TH
    judo on thursdays, and we pay next month       | 03-14 WEEKLY;BYDAY=TH
    took up judo on thursdays last month           | 03-14 WEEKLY;BYDAY=TH
    we start judo on thursdays next month          | 04-04 WEEKLY;BYDAY=TH
    judo is moving to fridays next month           | 04-05 WEEKLY;BYDAY=FR
    下个月起每周四游泳                                | 04-04 WEEKLY;BYDAY=TH
    in Leeds every monday for 2 days               | 03-18 WEEKLY;BYDAY=MO
    """

    def read(sentence):
        return re.sub(r";UNTIL=2030(\d\d)(\d\d)T235959", r"..\1-\2", brief(scheduled(told(sentence))))

    assert not misread(cases, read)


def test_other_facts_need_a_date_ahead_or_a_recurrence():
    cases = """
    Ivo starts at Hill School on 8 April.         | identity    | 04-08
    Noor's birthday is 9 January.                 | identity    | 01-09 YEARLY
    妈妈的生日是三月二十八号                        | identity    | 03-28 YEARLY
    Noor's birthday party is on 6 April.          | event       | 04-06
    Bin day is Wednesday                          |             | 03-13 WEEKLY;BYDAY=WE
    Sports day is Wednesday                       |             | 03-13
    Ivo turned 7 yesterday.                       | identity    |
    Noor works Monday to Thursday.                | identity    |
    Noor takes iron every morning at 8.           | identity    |
    Noor never eats meat on Fridays.              | prohibition |
    Noor promised to paint the shed before May.   | promise     | 04-30
    林芳答应这周五之前交报告                        | promise     | 03-15
    """
    assert not misread(cases, lambda sentence, category: brief(scheduled(told(sentence, category))))


def test_a_move_keeps_what_it_leaves_unsaid():
    cases = """
    Dentist on 7 May at 3.40pm | The dentist moved to the 8th.               | 05-08 15:40
    Dentist on 7 May at 3.40pm | they bumped it to the thursday that week    | 05-09 15:40
    Dentist on 7 May at 3.40pm | The dentist is now at 5pm.                  | 05-07 17:00
    Dentist on 7 May at 3.40pm | The dentist was pushed back a week.         | 05-14 15:40
    Dentist on 7 May at 3.40pm | The dentist is an hour earlier.             | 05-07 14:40
    Oslo 11-13 April           | The trip has moved to 18 April.             | 04-18..04-20
    4月5号上午8点半复查         | 复查提前两天                                 | 04-03 08:30
    例会每周二上午10点          | 例会改到周四下午3点                           | 03-14 15:00 WEEKLY;BYDAY=TH
    Judo on Thursdays at 4.30  | Judo is now at 5.                           | 03-14 17:00 WEEKLY;BYDAY=TH
    Judo on Thursdays at 4.30  | Judo has moved to Fridays.                  | 03-15 16:30 WEEKLY;BYDAY=FR
    Judo on Thursdays at 4.30  | Judo is at 6pm next week.                   | 03-21 18:00
    Judo on Thursdays at 4.30  | Judo has moved to this Friday.              | 03-15 16:30
    Dentist on 7 May at 3.40pm | The dentist is cancelled.                   |
    """
    assert not misread(cases, lambda old, new: brief(moved(told(new), scheduled(told(old)))))


def test_one_occasion_is_no_change_to_a_series():
    series = scheduled(told("Judo on Thursdays at 4.30"))
    once = ["There is no judo on Thursday.", "Judo is at 6 this week.", "这周四的柔道课取消了"]
    for_good = ["Ivo quit judo today.", "Judo moved to Friday.", "Judo is at 5 from next week.", "Judo is cancelled."]
    for_good.append("Ivo starts at another judo club on 2 April.")
    assert [each for each in once + for_good if is_exception(told(each), series)] == once


def test_what_is_called_off():
    off = ["The trip on 4 May is cancelled.", "Noor isn't going to the fair.", "聚会取消了", "No judo on Thursday"]
    on = ["The trip was postponed to 9 May.", "Ivo is off on Friday.", "Noor must not forget the fair on 4 May."]
    assert [each for each in off + on if is_called_off(each)] == off


def test_a_correction_changes_only_what_was_retyped():
    old, later = "Vet tomorrow (2030-03-13) at 9am", datetime(2030, 3, 13, 8, tzinfo=LONDON)
    cases = """
    Vet for Pip tomorrow (2030-03-13) at 9am | 03-13 09:00
    Vet tomorrow (2030-03-13) at 11am        | 03-13 11:00
    Vet tomorrow (2030-03-20) at 9am         | 03-20 09:00
    Vet on 2 April (2030-03-13) at 9am       | 04-02 09:00
    Vet                                      |
    """
    assert not misread(cases, lambda new: brief(corrected(scheduled(told(old)), old, new, later)))
    assert without_stale_dates(old, "Vet on 2 April (2030-03-13) at 9am", later) == "Vet on 2 April at 9am"
    assert without_stale_dates(old, f"Pip: {old}", later) == f"Pip: {old}"


def test_a_weekly_time_holds_on_its_own_clocks_through_daylight_saving():
    series = scheduled(told("Judo on Thursdays at 4.30"))

    def starts(zone):
        found = series.between(date(2030, 3, 25), date(2030, 4, 6), ZoneInfo(zone))
        return [f"{each.start:%a %H:%M}" for each in found]

    assert starts("Europe/London") == ["Thu 16:30", "Thu 16:30"]
    assert starts("Asia/Shanghai") == ["Fri 00:30", "Thu 23:30"]


def test_reminders():
    cases = """
    Remind me tomorrow at 8 to ring the vet                    | Ring the vet @ 03-13 08:00
    can u remind me to take the bins out tonight at 8 pls      | Take the bins out @ 03-12 20:00
    remind me at 8 to stretch                                  | Stretch @ 03-12 20:00
    remind me in 20 minutes to check the oven                  | Check the oven @ 03-12 12:20
    Tomorrow morning, remind me to post the form.              | Post the form @ 03-13 09:00
    remind me on friday to book a table for 6 April at 7pm     | Book a table for 6 April at 7pm @ 03-15 09:00
    remind me to go to the bank on the 20th at 2pm             | Go to the bank @ 03-20 14:00
    remind me every sunday at 6pm to water the plants          | Water the plants @ 03-17 18:00 WEEKLY;BYDAY=SU
    set a reminder for 3pm: call Ivo                           | Call Ivo @ 03-12 15:00
    remind me to ring the vet                                  | Ring the vet @
    remind me tomorrow to ring the vet at 8                    | Ring the vet @ 03-13 08:00
    remind me the day before the fair to bake                  | Bake @
    remind me yesterday to ring the vet                        | Ring the vet @
    明早8点提醒我给兽医打电话                                    | 给兽医打电话 @ 03-13 08:00
    提醒我周五下午三点交报告                                     | 交报告 @ 03-15 15:00
    半小时后提醒我关火                                           | 关火 @ 03-12 12:30
    每天晚上9点提醒我吃药                                        | 吃药 @ 03-12 21:00 DAILY
    remind me in a day to call Jo                              | Call Jo @ 03-13 09:00
    remind me to call Ahmed in 3 days                          | Call Ahmed @ 03-15 09:00
    remind me to check whether the parcel arrived in 3 days    | Check whether the parcel arrived @ 03-15 09:00
    remind me every day at 6pm for 3 days to feed Pip | Feed Pip @ 03-12 18:00 DAILY;UNTIL=20300314T235959
    remind me what the wifi password is                        |
    remind me about the dentist                                |
    remind me about tomorrow's meeting                         |
    Those songs remind me of last summer                       |
    don't remind me tomorrow to ring the vet                   |
    妈妈昨天提醒我带伞                                           |
    """

    def read(text):
        return "".join(f"{each.task} @ {brief(each.schedule)}" for each in requests_in(text, NOW)).strip()

    assert not misread(cases, read)


def test_questions_for_the_agenda():
    cases = """
    What's on next week?                    | 03-18 03-24
    anything on thursday?                   | 03-14 03-14
    am i free sat afternoon                 | 03-16 03-16
    do we have plans for the weekend        | 03-16 03-17
    how's the rest of the week looking      | 03-12 03-17
    what's coming up                        | 03-12 03-26
    what have i got in the next 3 days      | 03-12 03-15
    what's happening in April               | 04-01 04-30
    whats on the week of 20 march           | 03-18 03-24
    anything w/c april 1st                  | 04-01 04-07
    what have i got the week of march 24    | 03-24 03-30
    are we free the weekend of 23 march     | 03-23 03-24
    anything on the weekend of mar 23-24    | 03-23 03-24
    whats on the week starting friday       | 03-15 03-21
    anything on a week from friday?         | 03-22 03-22
    那周五有什么安排                          | 03-15 03-15
    3月20号那周有什么安排                     | 03-18 03-24
    下周有什么安排                            | 03-18 03-24
    我明天下午有空吗                          | 03-13 03-13
    这几天都有啥事                            | 03-12 03-16
    周末干嘛                                 | 03-16 03-17
    what's on TV tonight                    |
    plan three dinners for next week        |
    明天天气怎么样                            |
    what did I have on last week            |
    """

    def read(text):
        asked = asked_days(text, NOW)
        return f"{asked.first:%m-%d} {asked.last:%m-%d}" if asked and asked.says_so and not asked.rest else ""

    assert not misread(cases, read)


PIECES = (
    "every|other|fri|sundays|at|the|31st|29 feb|0|13|24:00|9.75|-|to|from|until|in 99|weeks|hours|month|yearly|30/2"
)
PIECES += (
    "|每|月|周|三|31号|点|半|到|提醒我|remind me|moved|back a week|tomorrow|for 0 days|9999|(2030-13-45)|birthday is"
)


@pytest.mark.parametrize("joint", [" ", ""])
@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=8))
def test_any_words_give_a_sound_schedule_or_none(joint, pieces):
    text, series = joint.join(pieces), scheduled(told("Judo on Thursdays at 4.30"))
    found = [scheduled(told(text)), moved(told(text), series), corrected(series, "Judo on Thursdays", text, NOW)]
    for schedule in filter(None, [*found, *(each.schedule for each in requests_in(text, NOW))]):
        assert schedule.starts_at <= schedule.ends_at
        assert next(schedule.onwards(schedule.ends_at)).starts_at == schedule.starts_at
    asked_days(text, NOW)
