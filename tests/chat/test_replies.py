import pytest
from django.utils import translation

from chat import conversations, drafts, messages, replies, turns
from inference.engines import ModelError, ModelUnavailable
from inference.remote.server import Server
from tests.support.people import settle, tables_holding


def test_a_reply_is_shown_what_was_said_in_another_conversation(ada, model):
    ada.say("My locker code is K-4719")
    settle()
    model.answer = "It is K-4719."
    reply = ada.say("What is my locker code?")
    assert reply["text"] == "It is K-4719."
    assert "K-4719" in model.replies[-1].turns[-1].text
    assert "K-4719" in ada.call("GET", f"/memories/{reply['memory_ids'][0]}")["text"]


def test_an_invented_answer_to_a_personal_question_is_marked(ada, model):
    ada.remember("My locker code is K-4719")
    model.answer = "Your passport number is X88231."
    invented = ada.say("What is my passport number?")
    assert "Not from memory" in ada.read(f"/chat/{invented['conversation']}/")
    model.answer = "It is K-4719."
    assert not ada.say("What is my locker code?")["not_from_memory"]


def test_someone_waiting_for_the_model_sees_their_place(ada, model):
    conversation, pages = ada.converse()["id"], []

    def answer(request):
        request.on_wait(2)
        pages.append(ada.read(f"/chat/{conversation}/"))
        return "At last."

    model.answer = answer
    ada.say("Hello", conversation)
    assert "2 replies are ahead of this one" in pages[0]


def test_a_reply_cut_short_by_a_restart_offers_a_retry(ada):
    conversation = conversations.get(ada.member, ada.converse()["id"])
    asked = messages.post(ada.member, conversation, "Hello")
    drafts.end(replies.begin(ada.member, conversation, asked.source).draft)
    page = ada.read(conversation.get_absolute_url())
    assert "stopped before this reply was finished" in page
    assert "Try again" in page


def test_a_message_is_searchable_before_any_job_has_run(ada):
    ada.converse("我喜欢北京烤鸭")
    assert "烤鸭" in ada.recalled("我在北京喜欢吃什么？")


def test_a_failed_reply_keeps_the_message_and_can_be_retried(ada, model):
    conversation = ada.converse()["id"]
    model.answer = ModelError("The model server is down.")
    response = ada.request("POST", f"/conversations/{conversation}/reply", {"text": "Hello there"})
    assert (response.status_code, response.json()["detail"]) == (503, "The model server is down.")
    assert "Try again" in ada.read(f"/chat/{conversation}/")

    model.answer = "Hello!"
    ada.call("POST", f"/conversations/{conversation}/retry")
    assert [each["text"] for each in ada.log(conversation)] == ["Hello there", "Hello!"]


def test_a_member_who_reads_chinese_is_told_of_an_outage_in_chinese(ada, model):
    conversation = ada.converse()["id"]
    model.answer = Server("http://localhost:1/v1", "", 1).failure(503, "")
    with translation.override("zh-hans"), pytest.raises(ModelUnavailable):
        turns.send_and_wait(ada.member, conversations.get(ada.member, conversation), "你好")
    assert "位于 localhost:1 的模型服务器尚未就绪（503）" in ada.read(f"/chat/{conversation}/")


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n", "empty"), ("x" * 100_001, "the limit is 100,000"), ("a\x00b", "NUL"), ("a\ud800", "Unicode")],
    ids=["empty", "long", "nul", "surrogate"],
)
def test_a_bad_message_is_refused_by_its_cause(ada, text, cause):
    conversation = ada.converse()["id"]
    response = ada.request("POST", f"/conversations/{conversation}/reply", {"text": text})
    assert response.status_code == 422
    assert cause in response.json()["detail"] or "unicode" in response.text
    assert ada.log(conversation) == []


def test_a_memory_deleted_during_a_reply_is_not_stored_in_it(ada, model):
    fact = ada.remember("My locker code is K-4719")

    def answer(request):
        if "K-4719" not in request.turns[-1].text:
            return "I don't know."
        ada.call("DELETE", f"/memories/{fact}")
        return "It is K-4719."

    model.answer = answer
    assert ada.say("What is my locker code?")["text"] == "I don't know."
    assert not tables_holding("K-4719")


@pytest.mark.parametrize("change", ["edit the question", "delete the reply", "close the conversation"])
def test_a_reply_that_is_deleted_while_it_is_written_frees_the_model(ada, change):
    conversation = conversations.get(ada.member, ada.converse()["id"])
    asked = messages.post(ada.member, conversation, "Hello")
    reply = replies.begin(ada.member, conversation, asked.source)
    if change == "edit the question":
        ada.call("PUT", f"/messages/{asked.pk}", {"text": "Goodbye"})
    elif change == "delete the reply":
        ada.call("DELETE", f"/messages/{reply.message.pk}")
    else:
        conversations.delete(None, conversation)
    drafts.end(reply.draft)
    assert reply.draft.stop.is_set()


def test_asking_for_a_reply_in_a_group_does_not_stop_a_teammate_s(ada, ben, garden):
    conversation = conversations.start(ada.member, garden, "group")
    reply = replies.begin(ada.member, conversation, messages.post(ada.member, conversation, "When to sow?").source)
    messages.post(ben.member, conversation, "And when to prune?")
    ben.call("POST", f"/conversations/{conversation.id}/retry")
    drafts.end(reply.draft)
    assert not reply.draft.stop.is_set()


def test_the_offer_to_forget_ticks_a_memory_that_has_the_words_asked_for(ada):
    ada.converse({"role": "user", "text": "My locker code is K-4719", "time": "2023-05-07T09:00:00Z"}, distill=True)
    lockers = {each["id"] for each in ada.memories()} | {ada.remember("My locker code is K-4917")}
    ada.remember("My bike lock code is B-2210")
    settle()
    assert ada.say("Forget my locker code")["memory_ids"][0] in lockers
