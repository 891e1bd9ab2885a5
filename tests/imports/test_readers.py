import json
from datetime import UTC, datetime

import pytest

from tests.imports.exports import (
    CHAT_FILES,
    FACTS,
    MAY,
    MEMORY_FILES,
    SHANGHAI,
    TALK,
    asides,
    chatgpt,
    claude,
    found,
    json_lines,
    node,
    open_webui,
    openai,
    read,
    sharegpt,
    sillytavern,
    texts,
)

NINE = datetime(2023, 5, 7, 9, tzinfo=UTC)


@pytest.mark.parametrize("name", CHAT_FILES)
def test_a_chat_format_is_known_by_its_content(name):
    [(format, conversation)] = found(CHAT_FILES[name])
    assert format == name
    assert [(each.role, each.text) for each in conversation.messages] == [("user", TALK[0]), ("assistant", TALK[1])]


@pytest.mark.parametrize("name", MEMORY_FILES)
def test_a_memory_list_is_known_by_its_content(name):
    assert ({format for format, _item in found(MEMORY_FILES[name])}, texts(MEMORY_FILES[name])) == ({name}, list(FACTS))


@pytest.mark.parametrize("name", ["mem0", "Open WebUI memories"])
def test_a_memory_keeps_its_time(name):
    assert read(MEMORY_FILES[name])[0].time == NINE


def test_chatgpt_follows_the_shown_branch_and_never_the_clock():
    chat = chatgpt("a", "question", "abandoned")
    chat["mapping"]["again"] = node("1", "assistant", "kept", time=MAY - 50)
    assert texts([chat | {"current_node": "again"}]) == ["question", "kept"]


def test_chatgpt_without_a_current_node_takes_the_newest_leaf():
    chat = chatgpt("a", "question", "abandoned")
    chat["mapping"] = {"again": node("1", "assistant", "kept", time=MAY + 50)} | chat["mapping"]
    assert texts({"conversations": [chat | {"current_node": None, "title": None}]}) == ["question", "kept"]


@pytest.mark.parametrize(
    "unseen",
    [
        node("1", "system", "rules"),
        node("1", "tool", "result"),
        node("1", "assistant", " "),
        node("1", "assistant", "search(x)", recipient="web"),
        node("1", "user", "context", metadata={"is_visually_hidden_from_conversation": True}),
        node("1", "user", content={"content_type": "user_editable_context", "text": "be brief"}),
        node("1", "assistant", content={"content_type": "thoughts", "parts": ["hmm"]}),
    ],
)
def test_chatgpt_leaves_out_what_its_page_does_not_show(unseen):
    chat = chatgpt("a", "question", "answer")
    chat["mapping"] |= {"unseen": unseen, "2": node("unseen", "assistant", "answer")}
    assert texts([chat]) == ["question", "answer"]


def test_chatgpt_keeps_speech_and_drops_pictures_and_citations():
    chat = chatgpt("a", "", 'In \ue200entity\ue202["city","Oslo",0]\ue201【1†source】 \ue200cite\ue202turn0\ue201.')
    chat["mapping"]["1"] = node(
        "0", "user", {"asset_pointer": "x"}, {"content_type": "audio_transcription", "text": "Hi"}
    )
    assert texts([chat]) == ["Hi", "In Oslo."]


def test_chatgpt_honours_do_not_remember_down_to_the_title():
    [left] = read([chatgpt("a", "secret", title="Secret", is_do_not_remember=True)])
    assert "do not remember" in left.reason and "Secret" not in left.name


def test_parents_in_a_circle_end():
    chat = chatgpt("a", "one", "two")
    chat["mapping"]["1"]["parent"] = "2"
    assert texts([chat]) == ["one", "two"]


def test_claude_follows_the_current_leaf_or_else_the_newest():
    chat = claude("a", "question", "first try", "second try")
    root, first, second = chat["chat_messages"]
    root["parent_message_uuid"] = "00000000-0000-4000-8000-000000000000"
    first["parent_message_uuid"] = second["parent_message_uuid"] = root["uuid"]
    assert texts(chat) == ["question", "second try"]
    assert texts(chat | {"current_leaf_message_uuid": first["uuid"]}) == ["question", "first try"]


def test_claude_drops_thinking_and_keeps_an_artifacts_text():
    chat = claude("a", "", '<antThinking>hmm</antThinking>Here: <antArtifact type="x">poem</antArtifact>', "x")
    chat["chat_messages"][0] |= {"content": [], "text": "older"}
    chat["chat_messages"][2] |= {"content": [{"type": "thinking", "thinking": "hmm"}], "text": "hmm"}
    assert texts([chat]) == ["older", "Here: poem"]


def test_open_webui_survives_a_stale_current_id_and_drops_folded_reasoning():
    chat = open_webui("", "question", '<details type="reasoning" done="true">hmm</details>\n255')["chat"]
    chat["history"]["currentId"] = "gone"
    assert texts(chat) == ["question", "255"]


def test_open_webui_reads_output_where_content_is_empty():
    chat = open_webui("a", [{"type": "text", "text": "question"}, {"type": "image_url"}], "")
    said = [{"type": kind, "content": [{"type": "output_text", "text": kind}]} for kind in ("reasoning", "message")]
    chat["chat"]["history"]["messages"]["m1"]["output"] = said
    assert texts([chat]) == ["question", "message"]


@pytest.mark.parametrize(
    "date",
    [
        MAY * 1000,
        str(MAY * 1000),
        "May 7, 2023 5:00pm",
        "2023-5-7@17h00m00s",
        "2023-5-7 @17h 00m 00s 0ms",
        "2023-05-07@17h00m00s000ms",
        "2023-05-07T09:00:00.000Z",
    ],
)
def test_sillytavern_dates_without_a_zone_are_local(date):
    assert read(sillytavern("hi", date=date), zone=SHANGHAI)[0].messages[0].time == NINE


def test_sillytavern_needs_no_header_and_keeps_hidden_messages_but_not_its_own_notes():
    lines = [{"name": "Mira", "mes": "shown"}, {"name": "You", "is_user": True, "is_system": True, "mes": "hidden"}]
    lines.append({"name": "Note", "is_system": True, "mes": "a comment", "extra": {"type": "comment"}})
    said = [(each.speaker, each.text) for each in read(json_lines(*lines))[0].messages]
    assert (said, asides(json_lines(*lines)).total()) == ([("Mira", "shown"), ("", "hidden")], 1)


@pytest.mark.parametrize("wrap", [list, lambda chats: json_lines(*chats)])
@pytest.mark.parametrize("shape", [openai, lambda *talk: openai(*talk)["messages"], sharegpt])
def test_lists_of_messages_come_in_any_wrapping(shape, wrap):
    assert [len(each.messages) for each in read(wrap([shape("a", "b"), shape("c")]))] == [2, 1]
    assert texts(shape("a", "b")) == ["a", "b"]


def test_one_damaged_conversation_does_not_stop_the_rest():
    damaged, sound = read([{"mapping": "not a tree"}, chatgpt("a", "hello")])
    assert (damaged.outcome, damaged.name, sound.messages[0].text) == ("failed", "export: entry 1", "hello")


def test_a_message_of_an_unknown_role_is_reported():
    talk, left = read([[{"role": role, "content": "hi"} for role in ("USER", "tool", "narrator")]])
    assert (len(talk.messages), "no role" in left.reason) == (1, True)


def test_one_damaged_line_does_not_stop_the_rest():
    first, damaged, last = read(json_lines(openai("a")) + '{"messages": [{"ro\n' + json_lines(openai("b")))
    assert (first.messages[0].text, damaged.reason, last.messages[0].text) == ("a", "Line 2 is not valid JSON.", "b")


def test_half_an_emoji_and_a_nul_are_dropped_and_the_message_is_kept():
    assert texts(json.dumps([chatgpt("a", "caf\ud83d\x00é", score=float("nan"))])) == ["café"]


def test_a_transcript_keeps_speakers_times_and_messages_of_several_lines():
    [talk] = read(
        "Family chat\n\n[2023-05-07 17:00] Mei: one \nNote: two\n[2023-05-07 17:00] Ada: three", zone=SHANGHAI
    )
    assert [(each.speaker, each.text, each.time) for each in talk.messages] == [
        ("Mei", "one\nNote: two", NINE),
        ("", "three", NINE),
    ]


def test_a_label_inside_a_reply_is_no_speaker():
    assert texts("用户：怎么做？\n助手：这样。\nStep one: mix\n用户：好") == ["怎么做？", "这样。\nStep one: mix", "好"]


def test_labelled_facts_are_not_taken_for_a_transcript():
    assert [format for format, _item in found("Allergy: peanuts\nCity: Oslo\nPet: a dog")] == ["List of memories"] * 3


def test_an_ambiguous_date_is_refused_by_name_until_the_order_is_known():
    table = "memory,date\nI moved,01/02/2024\n"
    assert "line 2, 01/02/2024" in read(table)[0].reason
    assert read(table, date_order="month-first")[0].time.month == 1
    assert read(table + "I ran,25/03/2024\n")[0].time.month == 2


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("who,what\nMei,likes tea\nBo,likes jam", "No column"),
        ('memory,date\n"I moved,2024-01-01\nI ran,2024-01-02\n', "line 2 is never closed"),
        ("date,memory\n2024-01-01,I like tea, and jam", "more cells"),
        ("memory,date\nI moved,last spring", "date cannot be read"),
    ],
)
def test_a_doubtful_table_names_its_fault(table, cause):
    assert cause in read(table)[0].reason


def test_a_pasted_list_loses_its_bullets_and_headings():
    facts = read("# About me\n\n1. I keep bees\n   on the roof\n* [2023-05-07] - I moved\n---\n")
    assert [(each.text, each.time and each.time.day) for each in facts] == [
        ("I keep bees on the roof", None),
        ("I moved", 7),
    ]
