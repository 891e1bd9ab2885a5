from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from imports import fingerprints
from imports.readers import json_stream, talk
from imports.readers.talk import Omitted
from tests.imports.exports import asides, read, texts

EVENING = datetime(2025, 3, 14, 20, 5, tzinfo=UTC)
SENDERS = ["+44 7700 900123", "~ Jo", "Mum ❤️", "🌻", "Dr. A. O'Neil (dentist) at home", "二姐", "Claude", "007"]
STAMPS = [
    "14/03/2025, 20:05 - ",
    "3/14/25, 8:05\u202fPM - ",
    "14/3/2025 8:05 p.\xa0m. - ",
    "14.03.25, 20:05 - ",
    "14-03-2025 20:05 - ",
    "14/03/25 20.05 - ",
    "2025/3/14 晚上8:05 - ",
    "2025年3月14日 下午8:05 - ",
    "2025. 3. 14. 오후 8:05 - ",
    "[14/03/2025, 20:05:00] ",
    "\u200e[3/14/25, 8:05:00\u202fPM] ",
    "[14.3.2025 klo 20.05.00] ",
    "[20:05, 14/03/2025] ",
    "[14.03.25, 20:05:00] ",
    "[2025-03-14T20:05:00Z] ",
    "14/03/2025, 20:05:00: ",
]
BLOCKS = {
    "QQ": "2025-03-14 20:05:00 {}\n{}\n\n",
    "WeChat": "{} 2025-03-14 20:05:00\n{}\n\n",
    "WeChat with brackets": "{} (2025-03-14 20:05:00):\n{}\n",
    "WeChat on three lines": "{}\n2025年03月14日 20:05\n{}\n\n",
    "WeChat by e-mail": "————— 2025-03-14 —————\n\n{} 20:05\n\n{}\n\n",
    "Telegram": "{}, [14.03.2025 20:05]\n{}\n\n",
    "Telegram on a Mac": "{}, [14 Mar 2025 at 8:05:00 PM]:\n{}\n\n",
}


def said(content, **context):
    return [(each.sender, each.text, each.time) for item in read(content, **context) for each in item.messages]


@pytest.mark.parametrize("layout", [*(stamp + "{}: {}\n" for stamp in STAMPS), *BLOCKS.values()])
def test_a_time_starts_a_message_whoever_sent_it(layout):
    turns = [(name, f"Line one\nNote: {number}") for number, name in enumerate(SENDERS * 2)]
    assert said("".join(layout.format(*turn) for turn in turns)) == [(*turn, EVENING) for turn in turns]


@pytest.mark.parametrize(
    ("clock", "hour"),
    [("凌晨12:05", 0), ("中午12:05", 12), ("中午1:05", 13), ("晚上12:05", 0), ("12:05 a. m.", 0), ("12:05 PM", 12)],
)
def test_noon_and_midnight_are_told_apart(clock, hour):
    assert said(f"2025/3/14 {clock} - Ada: hi")[0][2].hour == hour


def test_a_message_that_ends_in_a_time_is_no_sender():
    log = "————— 2025-03-14 —————\n\nAda 20:05\n\nSee you at 19:30\n\nMei 20:06\n\nGood\n\nAda 20:07\n\nBye"
    assert texts(log) == ["See you at 19:30", "Good", "Bye"]


@pytest.mark.parametrize("layout", ["QQ", "Telegram"])
def test_a_name_on_its_own_line_may_have_a_colon(layout):
    names = ["Ada", "Mei", "Ada", "Jo :)"]
    assert [each[0] for each in said("".join(BLOCKS[layout].format(name, "hi") for name in names))] == names


def test_what_whatsapp_wrote_itself_is_counted_and_joins_no_message():
    log = """14/03/2025, 20:05 - Messages and calls are end-to-end encrypted.
14/03/2025, 20:05 - Ada: Dinner is at
15/03/2025 19:00 in the hall
14/03/2025, 20:06 - Mei changed the subject to "Re: dinner"
14/03/2025, 20:06 - Mei: <Media omitted>
14/03/2025, 20:06 - Mei: IMG-1.jpg (file attached)
The hall
14/03/2025, 20:07 - Mei: This message was deleted
14/03/2025, 20:08 - Mei:Yes <This message was edited>
[14/03/2025, 20:09:00] Family: \u200eMei added Jo
[14/03/2025, 20:09:00] Jo: \u200eimage omitted
"""
    assert texts(log) == ["Dinner is at\n15/03/2025 19:00 in the hall", "The hall", "Yes"]
    assert asides(log) == {Omitted.NOTICE.value: 3, Omitted.MEDIA.value: 2, Omitted.DELETED.value: 1}


@settings(max_examples=30)
@given(st.lists(st.tuples(st.sampled_from(SENDERS), st.sampled_from(["hi", "a: b\nc", "```", "", "<Media omitted>"]))))
def test_each_entry_of_a_log_is_a_message_or_is_counted(turns):
    log = "".join(f"{STAMPS[0]}{name}: {text}\n" for name, text in [("Ada", "hi"), *turns])
    assert len(texts(log)) + asides(log).total() == len(turns) + 1


def test_a_qq_file_has_a_conversation_for_each_contact():
    frame = "=" * 64 + "\n消息分组:家人\n" + "=" * 64 + "\n消息对象:{}\n" + "=" * 64 + "\n\n"
    log = "消息记录（此消息记录为文本格式，不支持重新导入）\n\n" + "".join(
        frame.format(name) + BLOCKS["QQ"].format(name, "好[图片]") + BLOCKS["QQ"].format("系统消息(10000)", "撤回")
        for name in ("二姐", "妈妈")
    )
    assert [(each.title, [m.text for m in each.messages]) for each in read(log)] == [("二姐", ["好"]), ("妈妈", ["好"])]


def test_a_log_shows_the_order_of_its_dates_by_running_forwards():
    log = "".join(f"{day}, 20:05 - Ada: hi\n" for day in ("01/02/2025", "02/02/2025", "01/03/2025"))
    assert [time.month for _name, _text, time in said(log)] == [2, 2, 3]
    assert "day or the month" in read(log[: log.rindex("01/03")])[0].reason


def test_a_long_log_is_divided_and_its_messages_keep_their_marks(monkeypatch):
    log = "".join(f"{STAMPS[0]}Ada: {number}\n" for number in range(5))
    [whole] = read(log)
    monkeypatch.setattr(talk, "MESSAGES_A_PART", 2)
    assert [each.title for each in read(log)] == ["export", "export (2)", "export (3)"]
    assert [mark for each in read(log) for mark in fingerprints.marks(each)] == fingerprints.marks(whole)


def test_a_transcript_without_times_knows_such_senders_too():
    log = "Ada: Who comes?\n+44 7700 900123: I do\nMum ❤️: Me too\n~ Jo: And I\nAda: Good\nAda:See you"
    assert [name for name, _text, _time in said(log)] == ["Ada", "+44 7700 900123", "Mum ❤️", "~ Jo", "Ada", "Ada"]


def test_a_third_person_in_a_talk_with_an_assistant_keeps_their_words():
    log = "User: hi\nMei: I ski\nAssistant: Nice\nStep one: wax\nMei: I fell\nAssistant: Oh"
    assert [name for name, _text, _time in said(log)] == ["User", "Mei", "", "Mei", ""]


@pytest.mark.parametrize(
    "wrap", [lambda chat: chat, lambda chat: {"about": "", "chats": {"about": "", "list": [chat]}}]
)
def test_telegram_is_read_a_part_at_a_time_and_a_forward_is_its_writers(wrap, monkeypatch):
    monkeypatch.setattr(json_stream, "MESSAGES_A_PART", 3)
    sent = {"type": "message", "date": "2025-03-14T21:05:00", "date_unixtime": "1741982700", "from": "Ada"}
    messages = [
        sent | {"type": "service", "action": "create_group"},
        sent | {"text": ["See ", {"type": "bold", "text": "this"}]},
        sent | {"text": "", "photo": "a.jpg"},
        sent | {"text": "I am diabetic", "forwarded_from": "Mum"},
    ]
    export = wrap(
        {
            "name": "Family",
            "type": "private_group",
            "id": 7,
            "messages": [m | {"id": n} for n, m in enumerate(messages)],
        }
    )
    assert said(export) == [("Ada", "See this", EVENING), ("Mum", "I am diabetic", EVENING)]
    assert (asides(export).total(), len(set(map(fingerprints.of_item, read(export))))) == (2, 2)
