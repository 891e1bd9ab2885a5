import pytest

from accounts import projects
from memories import actions, forgetting
from memories.models import Edge, Record
from tests.memories.records import fact_about, fetch, formed, state_of, text_of
from tests.support.people import settle, tables_holding


def ask(person, model, question, answer, *where, **fields):
    """A reply that was certainly shown something."""
    settle()
    model.answer = answer
    reply = person.say(question, *where, **fields)
    assert reply["memory_ids"] or where
    return reply["message_id"]


def after_deletion(ada, model, said, question, answer):
    talk = ada.converse(said, distill=True)
    reply = ask(ada, model, question, answer)
    settle()
    ada.call("DELETE", f"/conversations/{talk['id']}")
    return state_of(ada, reply)


@pytest.mark.parametrize(
    ("said", "question", "answer"),
    [
        ("My locker code is K-4719", "What is my locker code?", "It's k4719."),
        ("My phone number is 13800138000", "What is my phone number?", "138-0013-8000"),
        ("My locker number is 7", "What is my locker number?", "It is 7."),
        ("My blood type is B", "What is my blood type?", "B."),
        ("I have two kids", "How many kids do I have?", "Two."),
        ("I was diagnosed with diabetes", "What was I diagnosed with?", "You are diabetic."),
        ("I am vegan", "Am I vegan?", "Yes, you are vegan."),
        ("我对花生过敏", "我对什么过敏？", "你不能吃花生酱。"),
        ("我对虾过敏", "我对什么过敏？", "你不能吃虾。"),
        ("我的导师是王建国", "我的导师是谁？", "是王建国老师。"),
        ("我妹妹怀孕了", "What is new with my sister?", "Happy news, isn't it! Your sister is pregnant."),
        ("I work as a nurse", "我做什么工作？", "你是一名护士。"),
    ],
)
def test_a_reply_that_repeats_deleted_words_is_withdrawn(ada, model, said, question, answer):
    assert after_deletion(ada, model, said, question, answer) == "withdrawn"


@pytest.mark.parametrize(
    ("said", "question", "answer"),
    [
        ("My locker code is K-4719", "What is my locker code?", "I'd rather not say your locker code."),
        ("My locker number is 2", "What is my locker number?", "Try:\n1. the desk\n2. the office"),
        ("我对花生过敏", "我对什么过敏？", "过敏的问题最好问医生。"),
        ("我妹妹怀孕了", "What is new with my sister?", "The park is busy at weekends."),
    ],
)
def test_a_reply_that_was_only_shown_them_stays(ada, model, said, question, answer):
    assert after_deletion(ada, model, said, question, answer) == "live"


def test_the_next_reply_and_the_title_go_with_a_message(ada, model):
    model.answer = "Noted: Quokka-4719."
    reply = ada.say("My locker code is Quokka-4719")
    model.answer = "Sunny."
    bystander = ada.say("How is the weather?", reply["conversation"])
    ada.call("DELETE", f"/messages/{ada.log(reply['conversation'])[0]['id']}")
    assert [state_of(ada, each["message_id"]) for each in (reply, bystander)] == ["withdrawn", "live"]
    assert "Quokka" not in ada.read("/chat/")
    ada.say("What was that code?", reply["conversation"])
    assert "Quokka" not in model.last_prompt


def test_the_next_reply_goes_with_a_message_that_it_translates(ada, model):
    model.answer = "I will keep in mind that you have diabetes."
    reply = ada.say("我有糖尿病")
    settle()
    ada.call("DELETE", f"/messages/{ada.log(reply['conversation'])[0]['id']}")
    assert state_of(ada, reply["message_id"]) == "withdrawn"


def test_a_title_in_the_plainest_words_goes_with_its_message(ada):
    conversation = ada.say("I don't feel good about it")["conversation"]
    ada.call("DELETE", f"/messages/{ada.log(conversation)[0]['id']}")
    assert not tables_holding("feel good")


@pytest.fixture
def chain(ada, ben, model):
    """Ada's message, shared as a fact, repeated to Ben, and repeated to him again from that reply alone."""
    talk = ada.converse("My gate code is Quokka-5521", distill=True)
    copy = actions.share(ada.member, fact_about(ada, "5521"), projects.everyone(ada.member.workspace_id))
    first = ask(ben, model, "What is Ada's gate code?", "Ada's gate code is Quokka-5521. Mind the step.")
    # As natmem 0.1.0 stored it.
    said = formed(ben, "Ada's gate code is Quokka-5521.", [first], kind="utterance", source_id=first, role="assistant")
    model.answer = "As I said, Quokka-5521."
    second = ben.say("Tell me again")["message_id"]
    Edge.objects.filter(child_id=second).delete()
    Edge.objects.create(kind="shown", child_id=second, child_space_id=ben.space.id, parent_id=said.id)
    return talk, copy, [first, second]


def test_echoes_are_followed_from_reply_to_reply_and_into_other_spaces(ada, ben, chain):
    talk, _, replies = chain
    ada.call("DELETE", f"/conversations/{talk['id']}")
    assert [text_of(ben, each) for each in replies] == ["_ Mind the step.", "_"]
    assert "5521" not in ben.recalled("What is Ada's gate code, Quokka?")


def test_an_erasure_deletes_the_echoes(ada, chain):
    with ada.scope():
        forgetting.forget(forgetting.Target(sources=chain[0]["message_ids"], erasure=True), ada.member)
    assert not tables_holding("quokka")


def test_the_preview_counts_a_teammates_replies_and_does_not_show_them(ada, ben, chain):
    talk, _, replies = chain
    dialog = ada.read(f"/chat/{talk['id']}/delete/")
    assert "2 replies to other members" in dialog
    assert "As I said" not in dialog
    assert "5521" in text_of(ben, replies[0])


def test_an_echo_is_still_found_after_the_record_that_it_saw_has_gone(ada, ben, chain):
    talk, copy, replies = chain
    with ada.scope():
        unlearned = [copy.id, Record.objects.get(kind="fact", space=ada.space).id]
        forgetting.forget(forgetting.Target(unlearned=unlearned), ada.member)
    assert "5521" in text_of(ben, replies[0])
    ada.call("DELETE", f"/conversations/{talk['id']}")
    assert "5521" not in text_of(ben, replies[0])


def test_a_reply_that_repeats_a_pinned_fact_loses_the_value_and_the_others_stay(ada, model):
    fact = actions.pin(ada.member, fetch(ada, ada.remember("I'm allergic to sesame")))
    replies = []
    for model.answer in ("Fry it without the sesame.", "Boil it for an hour."):
        replies.append(ada.say("How do I cook this?")["message_id"])
    ada.call("DELETE", f"/memories/{fact.id}")
    assert [text_of(ada, each) for each in replies] == ["Fry it without the _.", "Boil it for an hour."]


def test_an_episode_that_tells_of_an_echo_goes_with_it(ada, model):
    fact = ada.remember("My locker code is Quokka-4719")
    reply = ask(ada, model, "What is my locker code?", "Quokka-4719")
    formed(ada, "Ada was told her code, Quokka-4719.", [reply], kind="episode")
    ada.call("DELETE", f"/memories/{fact}")
    assert not tables_holding("quokka")


def test_a_request_to_forget_loses_what_it_spelt_out(ada, model):
    fact = ada.remember("My locker code is K-4719")
    offer = ada.say("Forget my locker code K-4719")
    assert fact in offer["memory_ids"]
    assert "K-4719" in ada.recalled("What is my locker code?")
    ada.htmx(f"/memory/forget/?record={fact}")
    ada.say("So what is it?", offer["conversation"])
    assert "4719" not in model.last_prompt
