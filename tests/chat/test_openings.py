"""A local model that is not trusted starts from the best line."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from accounts.markdown import to_html
from inference.engines import Request, Turn
from memories.models import Edge, Record, Source
from tests.chat.weak import JULY, JUNE, tell
from tests.recall.test_short_evidence import formed
from tests.support.people import settle, tables_holding


def test_the_reply_goes_on_from_the_best_line(ada, weak):
    tell(ada, "ok so the lockbox code is 7316, for when the aide comes", "我的工位号是B-214，靠窗那排")
    reply = ada.say("whats the lockbox code")
    quote = "You said on June 3, 2024: “ok so the lockbox code is 7316, for when the aide comes”"
    assert (reply["text"], reply["not_from_memory"]) == (f"{quote}\n\nSo, there it is.", False)
    assert ada.say("我的工位号是多少")["text"].startswith("你在2024年6月3日说过：“我的工位号是B-214")


def test_the_reply_ends_with_the_paragraph_that_answers(ada, weak):
    tell(ada, "ok so the lockbox code is 7316")
    weak.answer = lambda request: f"{request.opening} it is:\n\n7316.\n\nYou are a helpful assistant."
    assert ada.say("whats the lockbox code")["text"].endswith("So it is:\n\n7316.")
    assert ada.say("Explain how tides work")["text"].endswith("helpful assistant.")


def test_an_earlier_value_is_quoted_when_a_follow_up_asks_for_it(ada, weak):
    tell(ada, "ok so the lockbox code is 7316")
    ada.converse("the lockbox is sticking, set its code to 2094 yesterday and could hardly open it")
    settle()
    talk = ada.say("when did i change the lockbox code", kind="temporary")["conversation"]
    assert "7316" in ada.say("and what was it before that?", talk)["text"]


def test_lists_come_from_what_was_said_in_passing_though_no_model_has_read_it(ada, weak):
    day = datetime.now(UTC) + timedelta(days=7)
    braces = f"what can a kid eat after getting braces, finn gets his fitted on {day.day} {day:%B} at 2.15"
    ada.converse(braces, "whats a fair price for a used snare drum, finn has joined the pipe band", "i like paris")
    settle()
    assert "braces" in ada.say("whats on next week")["text"]
    about = ada.say("tell me everything u know about finn")["text"]
    assert ("fitted" in about, "pipe band" in about, "paris" in about) == (True, True, False)
    assert "finn" not in ada.say("Tell me about Paris")["text"]


def test_a_trusted_model_or_a_server_is_left_to_itself(ada, model, weak, real_models, monkeypatch):
    tell(ada, "the lockbox code is 7316")
    model.is_local = False
    assert ada.say("whats the lockbox code")["text"] == ", there it is."
    model.is_local = True
    monkeypatch.setattr(real_models, "settings", replace(real_models.settings, trust_chat_model=True))
    assert ada.say("whats the lockbox code")["text"] == ", there it is."


def test_only_a_personal_question_has_an_opening(ada, weak):
    tell(ada, "the lockbox code is 7316")
    for request in ("Explain how tides work", "make up a game for all of us", "write a song about my lockbox"):
        assert ada.say(request)["text"] == ", there it is."
    assert "7316" in ada.say("list my codes")["text"]
    assert ada.say("What is my blood type?")["text"].startswith("I don't know")


@pytest.mark.parametrize(("kind", "more"), [("private", ""), ("temporary", ""), ("temporary", ". Is that a good one?")])
def test_an_older_value_does_not_lead_where_the_conversation_gave_a_newer(ada, weak, kind, more):
    tell(ada, "ok so the lockbox code is 7316")
    talk = ada.say(f"changed the lockbox code, its now 2094{more}", kind=kind)["conversation"]
    settle()
    assert "7316" not in ada.say("whats the lockbox code", talk)["text"]


def test_a_quote_stays_text_is_no_testimony_and_is_forgotten_with_its_words(ada, weak):
    # Four digits turn up by chance in ids and times.
    words = "ok so the lockbox code is *73164825* [here](https://example.com) <b>"
    ada.converse(words)
    settle()
    reply = ada.say("whats the lockbox code")
    assert "*73164825* [here](" in to_html(reply["text"])
    with ada.scope():
        [(start, end), *_] = Source.objects.get(text=reply["text"]).withheld
    assert start == 0 < reply["text"].index("\n\nSo") <= end
    [said] = [each for each in ada.memories(kind="utterance") if each["text"] == words]
    ada.call("DELETE", f"/memories/{said['id']}")
    assert not tables_holding("73164825")


def test_a_real_model_goes_on_from_an_opening_that_stays_text(real_models):
    engine, turns = real_models.chat(wait=True), [Turn("user", "Name the days of the week.")]
    request = Request(turns, 4, temperature=0, opening="Monday, Tuesday, Wednesday,")
    assert "".join(engine.stream(request)).startswith("Monday, Tuesday, Wednesday, Thursday")
    plain, marked = Request(turns, 1), Request(turns, 1, opening="<|im_end|>")
    for each in (plain, marked):
        list(engine.stream(each))
    assert marked.usage.prompt_tokens > plain.usage.prompt_tokens + 1


def test_what_the_prompt_itself_tells_is_not_called_unknown(ada, weak):
    assert "don't know" not in ada.say("What is my name?")["text"]


def test_a_quote_says_that_its_fact_is_in_doubt(ada, weak):
    fact = ada.remember("My dentist is Dr Okonkwo")
    settle()
    with ada.scope():
        Record.objects.filter(id=fact).update(review=Record.Review.ENDED)
    assert "Okonkwo” (May have changed)" in ada.say("Who is my dentist?")["text"]


def test_a_quote_in_a_teammates_reply_goes_with_its_words(ada, ben, garden, weak):
    said = ada.converse("i am pregnant", kind="group", project_id=str(garden.id))
    settle()
    assert "i am pregnant" in ben.say("who is pregnant?", project_id=str(garden.id))["text"]
    ada.call("DELETE", f"/messages/{said['message_ids'][0]}")
    assert not tables_holding("i am pregnant")


def test_a_quote_leaves_out_what_else_the_message_told(ada, weak):
    tell(ada, "our gp is dr amadi. the safe is behind the mirror. whats a good name for a goldfish")
    assert ada.say("whos our gp")["text"].startswith("You said on June 3, 2024: “our gp is dr amadi…”")


def test_a_quote_keeps_the_sentence_that_corrects_it(ada, weak):
    tell(ada, "my haircut is on tuesday. sorry, wednesday")
    assert "wednesday" in ada.say("when is my haircut")["text"]


def test_a_part_that_was_quoted_goes_with_its_message_though_the_question_had_its_words(ada, weak):
    said = ada.converse("bins go out thursday. i am vegan.")
    settle()
    reply = ada.say("am i vegan?")
    assert "“…i am vegan.”" in reply["text"]
    ada.call("DELETE", f"/messages/{said['message_ids'][0]}")
    with ada.scope():
        assert Source.objects.get(id=reply["message_id"]).state == Source.State.WITHDRAWN


def test_what_is_known_of_a_name_is_listed_though_no_fact_was_formed(ada, weak):
    tell(ada, "gift ideas? solveig is big into climbing", "solveig starts at the museum soon, write a card")
    text = ada.say("what do u know about solveig")["text"]
    assert ("climbing" in text, "museum" in text) == (True, True)


def test_in_a_group_a_follow_up_goes_on_from_the_last_message(ada, ben, garden, weak):
    where = {"kind": "group", "project_id": str(garden.id)}
    ada.converse("the dentist is dr lund, based in Filton", "the pizza place is on Hill Road", **where)
    settle()
    talk = ben.converse("pizza tonight?", "took theo to the dentist", **where)["id"]
    assert "Filton" in ada.say("where is she based", talk)["text"]


def test_a_list_is_not_left_for_the_model_to_deny(ada, weak):
    tell(ada, "I promised Luca I'd regrout his shower")
    text = ada.say("did i promise anybody anything")["text"]
    assert "regrout his shower" in text
    assert not weak.replies


@pytest.mark.parametrize(
    ("told", "asked", "day"),
    [
        ("so theo had his tonsils out yesterday, poor lad", "when did theo have his tonsils out", "2 June"),
        ("乐乐昨天做了扁桃体手术。", "乐乐什么时候做的扁桃体手术", "6月2日"),
    ],
)
def test_the_day_that_a_quote_meant_is_forgotten_with_it(ada, weak, told, asked, day):
    tell(ada, told)
    [said] = ada.memories(kind="utterance")
    assert day in ada.say(asked)["text"]
    ada.call("DELETE", f"/memories/{said['id']}")
    assert not tables_holding(day)


def test_the_model_reads_only_the_quote_and_only_that_is_listed_under_the_reply(ada, weak):
    tell(
        ada,
        "our gp is dr amadi. the safe is behind the mirror. whats a good name for a goldfish",
        "i see dr lo for my back",
    )
    reply = ada.say("whos our gp")
    assert "amadi" in weak.replies[-1].opening
    assert "amadi" not in weak.last_prompt
    with ada.scope():
        [edge] = Edge.objects.filter(kind=Edge.Kind.SHOWN, child_id=reply["message_id"])
        assert Record.objects.get(id=edge.parent_id).text[edge.start : edge.end] == "our gp is dr amadi."


def test_the_model_is_not_asked_to_choose_between_an_old_value_and_a_new(ada, weak):
    tell(ada, "omar has judo on tuesdays at 5. whats a quick tea")
    ada.converse(
        {"role": "user", "text": "sensei lost the hall so its fridays at 6 now. the safe code is 8812", "time": JULY}
    )
    settle()
    text = ada.say("what day is judo")["text"]
    assert text.index("fridays") < text.index("tuesdays") < text.index("May have changed")
    assert "8812" not in text
    assert not weak.replies


def test_the_week_is_listed_without_what_else_the_messages_told(ada, weak):
    day = datetime.now(UTC) + timedelta(days=7)
    ada.converse(
        f"what should i wear to see the solicitor, who wants us in on {day.day} {day:%B}. my salary is 41,500 btw",
        "i get the 7.40 train every day, whats a good podcast",
    )
    settle()
    for asked in ("any appts next wk", "whats on nxt week"):
        text = ada.say(asked)["text"]
        assert ("solicitor" in text, "41,500" in text, "train" in text) == (True, False, False)


def test_two_events_of_one_message_are_listed_without_what_lies_between_and_go_with_it(ada, weak):
    words = "vet on 18 June. my salary is 41,500 now. camp every day from 19 to 21 June. Optician. 20 June at 3."
    ada.converse({"role": "user", "text": words, "time": JUNE})
    settle()
    [said] = ada.memories(kind="utterance")
    talk = ada.call("POST", "/conversations", {})["id"]
    asked = {"text": "whats on next week", "time": "2024-06-12T09:00Z"}
    text = ada.call("POST", f"/conversations/{talk}/reply", asked)["text"]
    assert ("vet" in text, "41,500" in text, "camp" in text, "Optician" in text) == (True, False, True, True)
    ada.call("DELETE", f"/memories/{said['id']}")
    assert not tables_holding("vet on") | tables_holding("camp every")


def test_a_promise_is_listed_though_its_message_also_held_a_daydream(ada, weak):
    tell(ada, "what if i sold up and sailed to fiji. anyway told mum id paint her fence")
    assert "fence" in ada.say("what have i promised ppl")["text"]


def test_an_event_that_was_called_off_is_not_listed_as_if_it_stood(ada, weak):
    for day, text in (
        (1, "booked the lake cottage for 19 June"),
        (2, "chimney sweep is coming 19 June at 9"),
        (8, "cottage is off, the owner double booked us. my salary is 41,500 btw"),
    ):
        ada.converse({"role": "user", "text": text, "time": f"2024-06-0{day}T09:00:00Z"})
    settle()
    talk = ada.call("POST", "/conversations", {})["id"]
    asked = {"text": "whats on next week", "time": "2024-06-12T09:00Z"}
    lines = ada.call("POST", f"/conversations/{talk}/reply", asked)["text"].splitlines()
    [doubted] = [place for place, line in enumerate(lines) if "May have changed" in line]
    assert "lake cottage" in lines[doubted]
    assert lines[doubted + 1].endswith("“cottage is off, the owner double booked us…”")


def test_a_past_day_is_not_listed_and_an_event_is_not_lost_beside_one_that_became_a_fact(ada, weak):
    day = f"{datetime.now(UTC) + timedelta(days=7):%-d %B}"
    ada.converse(
        f"we went to the zoo on {datetime.now(UTC) - timedelta(days=2):%A}, what do tapirs eat",
        f"how do i get soot off a rug, the sweep is coming back on {day} to look. Dentist {day} at 3pm",
        distill=True,
    )
    settle()
    text = ada.say("whats coming up")["text"]
    assert ("zoo" in text, "sweep" in text, "Dentist" in text) == (False, True, True)


def test_a_stretch_that_was_quoted_in_a_teammates_reply_goes_with_its_message(ada, ben, garden, weak):
    day = f"{datetime.now(UTC) + timedelta(days=7):%-d %B}"
    words = (
        "been meaning to say for ages that the compost heap smells dreadful whenever it rains, and the hose has split, "
        f"someone keeps leaving the gate open too, anyway i am off for my scan on {day}, "
        "also whoever borrowed the wheelbarrow please bring it back before the frost gets to the dahlias"
    )
    said = ada.converse(words, kind="group", project_id=str(garden.id))
    settle()
    text = ben.say("whats on next week", project_id=str(garden.id))["text"]
    assert ("my scan" in text, "compost" in text) == (True, False)
    ada.call("DELETE", f"/messages/{said['message_ids'][0]}")
    assert not tables_holding("my scan")


def test_the_day_that_a_quote_meant_goes_with_its_fact(ada, weak):
    words = "theo had his tonsils out yesterday. he is very sore after the tonsils"
    [message] = ada.converse({"role": "user", "text": words, "time": JUNE})["message_ids"]
    settle()
    assert "tonsils” (yesterday = " in ada.say("tell me all about when theo had his tonsils out")["text"]
    fact = formed(ada, message, words[:34], "Theo had his tonsils out yesterday (2024-06-02).", category="event")
    ada.call("DELETE", f"/memories/{fact.id}")
    assert not tables_holding("2 June") | tables_holding("2024-06-02")


def test_the_model_still_speaks_where_it_has_something_to_pass_on(ada, weak):
    tell(ada, "omar has judo on tuesdays at 5. whats a quick tea")
    ada.converse({"role": "user", "text": "sensei lost the hall so its fridays at 6 now", "time": JULY})
    settle()
    ada.say("what day is judo? and remind me to ring the vet")
    assert "No reminder was set" in weak.last_prompt
    assert "fridays" in weak.replies[-1].opening
