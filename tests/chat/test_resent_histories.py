"""What the model is shown of the messages that a client sends to the OpenAI-style endpoint."""

import pytest
from django.test import Client

from jobs.models import Lane
from tests.support.people import settle, tables_holding

both_ways = pytest.mark.parametrize("store", [True, False])


def complete(person, *talk, first="user", chat="", **options):
    roles = ("user", "assistant") if first == "user" else ("assistant", "user")
    body = {"model": "natmem", "messages": [{"role": roles[at % 2], "content": text} for at, text in enumerate(talk)]}
    client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {person.token}", "X-Conversation-Id": chat})
    return client.post("/v1/chat/completions", body | options, content_type="application/json")


def shown(model):
    return [turn.text for turn in model.replies[-1].turns[1:]]


@both_ways
def test_every_message_that_fits_is_passed_on_whole(ada, model, store):
    talk = ["Read this: " + "lorem ipsum " * 1200, *(f"Line {number}" for number in range(60))]
    assert complete(ada, *talk, store=store).status_code == 200
    assert shown(model)[:-1] == talk[:-1] and shown(model)[-1].endswith(talk[-1])


def test_a_history_may_open_with_a_greeting(ada, model):
    complete(ada, "Welcome! Tea or coffee?", "The first one", first="assistant")
    assert shown(model)[1] == "Welcome! Tea or coffee?"


@both_ways
@pytest.mark.parametrize(
    "talk",
    [
        ["lorem ipsum " * 3000],
        ["lorem ipsum " * 1500, "Yes?", "ipsum lorem " * 1500],
        ["lorem" * 400_000],
        ["lorem"] * 999,
    ],
    ids=["long", "two", "huge", "many"],
)
def test_what_does_not_fit_is_refused_and_not_stored(ada, model, talk, store):
    response = complete(ada, *talk, store=store, stream=True)
    assert (response.status_code, response.json()["error"]["code"]) == (400, "context_length_exceeded")
    assert not model.requests and not tables_holding("lorem")


def test_evidence_and_the_reply_give_way_to_the_messages(ada, model):
    ada.remember("My locker code is K-4719")
    text = "lorem ipsum " * 2400
    assert complete(ada, text, "Done", "What is my locker code?", max_tokens=100_000, store=False).status_code == 200
    request = model.replies[-1]
    assert shown(model)[0] == text and "K-4719" in shown(model)[-1]
    assert sum(model.count_tokens(turn.text) for turn in request.turns) + request.max_tokens <= model.context_tokens


def test_a_yes_that_was_deleted_elsewhere_stays_in_this_history(ada, model):
    complete(ada, "Yes")
    ada.call("DELETE", f"/conversations/{ada.call('GET', '/conversations')['items'][0]['id']}")
    complete(ada, "Book the train", "For tomorrow?", "Yes", "Booked", "Thanks", store=False)
    assert shown(model)[2] == "Yes"


def test_a_yes_that_was_deleted_here_stays_out(ada, model):
    complete(ada, "Ask me", "Are you expecting?", "Yes", "Congratulations", "Thanks")
    log = ada.log(ada.call("GET", "/conversations")["items"][0]["id"])
    ada.call("DELETE", f"/messages/{log[2]['id']}")
    complete(ada, "Ask me", "Are you expecting?", "Yes", "Congratulations", "And now?", store=False)
    assert "Yes" not in shown(model)


def test_a_history_that_is_sent_whole_is_not_summarised_too(ada, model):
    model.is_starter = True
    talk = [f"The fence of plot {number} needs paint" for number in range(41)]
    complete(ada, *talk)
    settle(Lane.DISTILLING)
    complete(ada, *talk, "Noted.", "Go on")
    assert "fence" not in model.replies[-1].turns[0].text
    complete(ada, *talk[30:], "Noted.", "Go on", "Noted.", "And then?")
    assert "fence" in model.replies[-1].turns[0].text
