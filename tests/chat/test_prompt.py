from datetime import UTC, datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chat import window
from memories.models import Source
from tests.support.people import settle, tables_holding
from tests.support.scripted import ScriptedChat


def size(model):
    return sum(model.count_tokens(turn.text) for turn in model.replies[-1].turns)


def small_talk(turns):
    return [
        {"role": role, "text": f"Line {number:03} of some idle talk about the weather."}
        for number in range(turns)
        for role in ("user", "assistant")
    ]


def test_a_fact_saved_in_mid_conversation_leaves_the_prefix_as_it_was(ada, model):
    conversation = ada.say("Hello")["conversation"]
    for text in ("Remember that I'm allergic to peanuts", "Suggest a snack", "Thanks"):
        ada.say(text, conversation)
    for earlier, later in pairwise(model.replies):
        assert later.turns[: len(earlier.turns) - 1] == earlier.turns[:-1]
        assert later.tenant == earlier.tenant


def test_evidence_is_not_kept_in_the_history(ada, model):
    ada.remember("My locker code is K-4719")
    conversation = ada.say("What is my locker code?")["conversation"]
    ada.say("Thanks", conversation)
    assert [turn.text for turn in model.replies[-1].turns[1:-1]] == ["What is my locker code?", "Noted."]


def test_a_500_turn_conversation_has_a_prompt_no_larger_than_a_30_turn_one(ada, model):
    sizes = []
    for turns in (30, 500):
        project = ada.call("POST", "/projects", {"name": str(turns)})["id"]
        ada.say("Tell me a joke", ada.converse(*small_talk(turns), project_id=project)["id"])
        sizes.append(size(model))
    assert sizes[1] <= sizes[0] + 5


def test_a_fact_from_the_first_of_200_turns_is_recalled(ada, model):
    conversation = ada.converse("My locker code is K-4719", *small_talk(200))["id"]
    ada.say("What is my locker code?", conversation)
    assert "K-4719" in model.replies[-1].turns[-1].text


def test_a_message_too_long_for_the_window_is_kept_whole_and_read_in_part(ada, model):
    model.context_tokens = 2048
    text = "Summarise this. " + "lorem ipsum " * 1000 + "Keep it short."
    reply = ada.say(text)
    conversation = reply["conversation"]
    assert reply["read_in_part"] and not reply["cut_off"]
    assert size(model) + model.replies[-1].max_tokens <= 2048
    assert "Summarise this." in model.last_prompt
    assert model.last_prompt.endswith("Keep it short.")
    assert ada.log(conversation)[0]["text"] == text
    assert "only its start and its end" in ada.read(f"/chat/{conversation}/")


def test_the_assistant_knows_the_member_s_date_and_settings(ada, model):
    settings = {"time_zone": "Pacific/Kiritimati", "call_me": "Addy", "reply_language": "简体中文"}
    ada.call("PATCH", "/settings", settings | {"standing_instructions": "Use metric units."})
    days = {datetime.now(ZoneInfo("Pacific/Kiritimati")).date()}
    ada.say("Hello")
    days.add(datetime.now(UTC).astimezone(ZoneInfo("Pacific/Kiritimati")).date())
    assert any(day.isoformat() in model.replies[-1].turns[0].text for day in days)
    assert "- Call them Addy.\n- Reply in 简体中文.\n- Use metric units." in model.replies[-1].turns[0].text


def test_a_group_reads_no_private_memory_or_settings(ada, ben, garden, model):
    ada.call("PATCH", "/settings", {"call_me": "Addy"})
    ada.call("PATCH", f"/projects/{garden.id}", {"reads_personal": True})
    ada.remember("I'm allergic to wasps")
    ada.remember("The shed code is 1111", project_id=garden.id)
    first = ben.say("The shed code is 2222", project_id=garden.id, kind="group")["conversation"]
    settle()
    ada.say("What is the shed code, and what am I allergic to?", project_id=garden.id, kind="group")
    assert "2222" in model.last_prompt
    assert not any(private in model.last_prompt for private in ("1111", "wasps", "Addy"))
    ada.say("Thanks", first)
    assert model.replies[-1].turns[1].text == "Ben: The shed code is 2222"


def test_a_follow_up_sees_the_last_exchange_however_long_it_was(ada, model):
    model.context_tokens = 4096
    pasted, translated = "请翻译：" + "很长的文章。" * 900, "Dear Mei, " + "a long letter. " * 400 + "Yours, Ada"
    ada.say("Make that shorter", ada.converse(pasted, {"role": "assistant", "text": translated})["id"])
    _system, question, reply, _newest = model.replies[-1].turns
    assert question.text.startswith("请翻译")
    assert reply.text.startswith("Dear Mei") and reply.text.endswith("Yours, Ada")
    assert model.count_tokens(question.text + reply.text) <= model.context_tokens // 3


def contract(clauses=75, language="en"):
    """About 8,700 characters, with the one clause on pets in the middle."""
    usual, pets = {
        "en": (
            "The parties agree that schedule {} forms part of this agreement, and is read with its terms and notes.",
            "The tenant may keep a parrot, for a deposit of 735 pounds.",
        ),
        "zh": ("双方同意附件{}是本合同的组成部分，与其他条款具有同等效力。", "租客可以养鹦鹉，押金为735元。"),
    }[language]
    return "\n".join(f"Clause {n}. {pets if n == clauses // 2 else usual.format(n)}" for n in range(clauses))


@pytest.mark.parametrize(("kind", "context_tokens"), [("private", 4096), ("temporary", 8192)])
def test_a_pasted_text_stays_whole_while_it_fits(ada, model, kind, context_tokens):
    model.context_tokens = context_tokens
    ada.converse(
        *(f"My neighbour {n} paid a deposit of {n}00 pounds for a flat with a long garden." for n in range(12))
    )
    conversation = ada.converse(*small_talk(4), contract(), *small_talk(1)[1:], kind=kind)["id"]
    ada.say("What deposit did my neighbour pay?", conversation)
    assert contract() in model.last_prompt
    assert size(model) + model.replies[-1].max_tokens <= context_tokens


def test_a_pasted_text_outlasts_twenty_messages_and_its_prefix_stays_the_same(ada, model):
    conversation = ada.converse(contract(), *small_talk(14)[1:])["id"]
    for text in ("Go on", "And then?", "Thanks"):
        ada.say(text, conversation)
        assert model.replies[-1].turns[1].text == contract()
    for earlier, later in pairwise(model.replies):
        assert later.turns[: len(earlier.turns) - 1] == earlier.turns[:-1]


@pytest.mark.parametrize(
    "fields",
    [{}, {"kind": "temporary"}, {"kind": "temporary", "reads_memory": False}],
    ids=["private", "temp", "blank"],
)
@pytest.mark.parametrize(("language", "asked"), [("en", "Can the tenant keep a parrot?"), ("zh", "可以养鹦鹉吗？")])
def test_a_pasted_text_that_no_longer_fits_is_recalled_from(ada, model, fields, language, asked):
    model.context_tokens = 2048
    conversation = ada.say(contract(language=language), **fields)["conversation"]
    ada.say(asked, conversation)
    assert "735" in model.replies[-1].turns[-1].text
    assert size(model) + model.replies[-1].max_tokens <= 2048
    if fields:
        assert tables_holding("for a deposit" if language == "en" else "押金为") == {"memories_source"}


def test_a_pasted_text_that_a_second_pushes_out_is_recalled_from(ada, model):
    model.context_tokens = 4096
    conversation = ada.say(contract(), kind="temporary")["conversation"]
    ada.say("lorem ipsum " * 600 + "Can the tenant keep a parrot?", conversation)
    assert "735" in model.replies[-1].turns[-1].text


def test_a_temporary_conversation_recalls_its_first_words_but_not_once_they_are_deleted(ada, model):
    talk = ada.converse(*small_talk(1), "the spare key is under the geranium", *small_talk(20), kind="temporary")
    ada.say("Where is the spare key?", talk["id"])
    assert "geranium" in model.replies[-1].turns[-1].text
    ada.call("DELETE", f"/messages/{talk['message_ids'][2]}")
    ada.say("Where is the spare key?", talk["id"])
    assert "geranium" not in model.last_prompt


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([5, 200, 2500, 9000, 40_000]), max_size=40), st.integers(-100, 6000))
def test_a_history_fits_its_room_and_holds_the_last_paste_if_that_fits(lengths, room):
    engine, roles = ScriptedChat(), ("user", "assistant")
    log = [Source(text="x" * length, role=roles[at % 2], position=at) for at, length in enumerate(lengths)]

    def cost(sources):
        return window.cost([window.turn(each, False) for each in sources], engine)

    history = window._fitted(log, len(log), room, engine)
    assert cost(history) <= max(room, 0)
    assert not history or history[0].role == "user"
    for paste in [each for each in log[::2] if len(each.text) > 2000][-1:]:
        if cost(log[paste.position :]) <= room:
            assert [each.text for each in history[paste.position - len(log) :]] == [
                each.text for each in log[paste.position :]
            ]
