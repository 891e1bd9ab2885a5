"""What a member takes back stays out of the next prompt, and nothing else goes with it."""

import pytest

from accounts.errors import Refused
from accounts.models import Member
from chat import conversations, replies, titles
from memories.models import Source
from tests.forming.people import records, tell
from tests.support.people import settle


def next_prompt(person, model, question):
    settle()
    model.answer = "Noted."
    person.say(question)
    return "\n".join(line for line in model.last_prompt.split("\n") if "no longer current" not in line)


@pytest.mark.parametrize(
    "change",
    [{"status": "retracted"}, {"expires_at": "2020-01-01T00:00:00Z"}, {"text": "The ladder lives in the cellar."}],
)
def test_an_old_reply_does_not_answer_for_a_fact_that_was_taken_back(ada, model, change):
    fact = ada.remember("The long ladder is kept behind the greenhouse, on two hooks.")
    settle()
    model.answer = "Your ladder is behind the greenhouse."
    ada.say("where's the ladder?")
    ada.call("PATCH", f"/memories/{fact}", change)
    assert "greenhouse" not in next_prompt(ada, model, "Where is my ladder?")


def test_a_corrected_mistake_is_not_shown_as_an_earlier_value(ada, model):
    tell(ada, "I live in Ripon")
    ada.call("PATCH", f"/memories/{records(ada)[0].id}", {"text": "I live in Truro"})
    assert "Truro" in next_prompt(ada, model, "Where do I live?")
    assert "Ripon" not in model.last_prompt


@pytest.mark.parametrize("choice", [None, "drop"])
def test_a_value_that_is_undecided_or_rejected_does_not_answer_through_its_message(ada, model, choice):
    tell(ada, "I live in Ripon")
    Member.objects.filter(id=ada.id).update(ask_first=True)
    tell(ada, "I live in Truro", on="2023-06-01")
    if choice:
        ada.call("POST", f"/memories/{records(ada)[1].id}/review", {"choice": choice})
    prompt = next_prompt(ada, model, "Where do I live?")
    assert ("Ripon" in prompt, "Truro" in prompt) == (True, False)


def test_talk_that_is_posted_while_learning_is_paused_is_not_recalled(ada, model):
    Member.objects.filter(id=ada.id).update(learning_paused=True)
    tell(ada, "My locker code is K-4719")
    Member.objects.filter(id=ada.id).update(learning_paused=False)
    assert "4719" not in next_prompt(ada, model, "What is my locker code?")


def test_regenerating_leaves_a_typed_title_and_other_conversations_alone(ada, model):
    model.answer = "Try the Halvorsen bakery in Tromsø."
    first = ada.say("where to get buns?")["conversation"]
    ada.call("PATCH", f"/conversations/{first}", {"title": "Halvorsen buns"})
    settle()
    ada.say("which bakery did you suggest?")
    replies.write(replies.begin_again(ada.member, conversations.get(ada.member, first)))
    with ada.scope():
        assert titles.of(conversations.get(ada.member, first)) == "Halvorsen buns"
        assert not Source.objects.exclude(state="live").exists()


def test_regenerating_after_the_last_question_was_deleted_deletes_no_answer(ada, model):
    conversation = ada.say("first question")["conversation"]
    ada.say("second question", conversation)
    with ada.scope():
        asked = Source.objects.get(text="second question")
    ada.call("DELETE", f"/messages/{asked.id}")
    with pytest.raises(Refused, match="no message left"):
        replies.begin_again(ada.member, conversations.get(ada.member, conversation))
