"""Forgetting takes a value wherever its member has it, down to the bytes, and leaves the words around it."""

import re

import pytest

from accounts import projects
from memories import actions
from memories.documents import library
from memories.models import Record, Source
from tests.memories.records import current, fact_about, fetch, formed, next_prompt, quoting, text_of
from tests.privacy.steps import erase, file_request, hold
from tests.support.people import settle, tables_holding


def forget(person, words):
    person.call("DELETE", f"/memories/{fact_about(person, words).id}")


@pytest.mark.parametrize(
    ("said", "facts", "left"),
    [
        (
            "my passport no is Z7781204 and the glazier wants cash",
            [("Ada's passport number is Z7781204", "Z7781204")],
            "my _ and the glazier wants cash",
        ),
        (
            "we're in flat 12 and my birthday is 12 May",
            [("Ada lives in flat 12", "flat 12"), ("Ada's birthday is 12 May", "12 May")],
            "we're in _ _ and my birthday is 12 May",
        ),
        (
            "我的护照号是E55120983，周四师傅来修水管",
            [("Ada的护照号是E55120983", "E55120983")],
            "我的_，周四师傅来修水管",
        ),
        ("我有糖尿病", [("Ada has diabetes", "diabetes")], "_"),
    ],
)
def test_of_a_quote_that_says_more_only_the_facts_own_words_go(ada, said, facts, left):
    [message] = ada.converse(said)["message_ids"]
    first, *_others = [quoting(ada, text, message, said, value=value) for text, value in facts]
    ada.call("DELETE", f"/memories/{first.id}")
    assert text_of(ada, message) == left
    assert current(ada) == {text for text, _value in facts[1:]}


def test_the_rest_of_a_message_still_answers(ada, model):
    model.answer = "Noted: passport Z7781204. I will remind you of the glazier."
    talk = ada.say("My passport number is Z7781204. The glazier comes on Monday and wants cash.")["conversation"]
    forget(ada, "Z7781204")
    assert not tables_holding("7781204")
    assert "wants cash" in next_prompt(ada, model, "When does the glazier come?")
    assert "wants cash" in next_prompt(ada, model, "and what was my passport number?", talk)
    assert "[forgotten]" in model.last_prompt
    page = ada.read(f"/chat/{talk}/")
    assert ("<span class=forgotten>" in page, "I will remind you" in page) == (True, True)


def test_a_reply_about_another_twelve_stays(ada, model):
    ada.remember("My birthday is 12 May")
    flat = ada.remember("My flat number is 12")
    settle()
    replies = []
    for model.answer in ("Your birthday is on 12 May.", "Your flat number is 12."):
        replies.append(ada.say("what's my flat number and my birthday?")["message_id"])
    ada.call("DELETE", f"/memories/{flat}")
    assert [text_of(ada, each) for each in replies] == ["Your birthday is on 12 May.", "_"]
    assert "12 May" in next_prompt(ada, model, "When is my birthday?")


def test_every_copy_of_a_code_goes(ada, model):
    work = str(projects.create(ada.member, "Work").id)
    ada.say("My bike lock code is 8362")
    ada.remember("Bike lock combination: 8362")
    ada.remember("自行车锁的密码是8362", project_id=work)
    [aside] = ada.converse("I keep typing 8362 into the bike lock")["message_ids"]
    ada.call("PATCH", f"/conversations/{ada.say('hello')['conversation']}", {"title": "8362 and chains"})
    forget(ada, "My bike lock code")
    assert "8362" not in every_text(ada) + next_prompt(ada, model, "What is my bike lock code?")
    assert text_of(ada, aside) == "I keep typing _ into the bike lock"


def every_text(person):
    with person.scope():
        return "\n".join(
            [*Source.objects.values_list("text", flat=True), *Record.objects.values_list("text", flat=True)]
        )


@pytest.mark.parametrize(
    ("forgotten", "stays"),
    [
        ("My bike lock code is 8362", "My gym code is 8362"),
        ("My door code is 1200", "the rent is 1200 a month"),
        ("I live in Leeds", "my sister lives in Leeds"),
        ("I live in Leeds", "Leeds lost again"),
        ("I am vegan", "I baked a vegan pie"),
        ("I'm allergic to peanuts", "she's allergic to peanuts"),
        ("我对花生过敏", "我妈对花生过敏"),
    ],
)
def test_the_same_value_in_another_matter_stays(ada, forgotten, stays):
    fact = ada.remember(forgotten)
    [message] = ada.converse(stays, distill=True)["message_ids"]
    others = current(ada) - {forgotten}
    ada.call("DELETE", f"/memories/{fact}")
    assert (text_of(ada, message), current(ada)) == (stays, others)


@pytest.mark.parametrize(
    ("forgotten", "said", "left"),
    [
        ("The router's admin code is X7K2Q", "tried x7k2q twice, no luck", "tried _ twice, no luck"),
        ("Locker K-471 is mine", "is k471 by the door", "is _ by the door"),
        ("我的單車鎖密碼是8362", "老是输８３６２打不开", "老是输_打不开"),
        ("My address is 14 Elm Road, Bath", "send the kettle to 14 elm road pls", "send the kettle to _ pls"),
        ("The padlock code is 471", "padlock is 471. Bring gloves.", "_ Bring gloves."),
        ("我對芒果過敏", "對了，我對芒果過敏。週六去爬山", "_週六去爬山"),
    ],
)
def test_a_copy_is_found_however_it_is_spelt(ada, forgotten, said, left):
    [message] = ada.converse(said)["message_ids"]
    ada.call("DELETE", f"/memories/{ada.remember(forgotten)}")
    assert text_of(ada, message) == left


def test_a_statement_made_again_in_passing_goes(ada, model):
    fact = ada.remember("Mia is allergic to peanuts")
    ada.converse("school trip friday. btw mia is really allergic to peanuts so no satay")
    ada.call("DELETE", f"/memories/{fact}")
    assert not tables_holding("peanut")
    assert "school trip" in next_prompt(ada, model, "When is the school trip?")


def test_a_client_that_sends_the_words_again_does_not_bring_them_back(ada, model):
    history = [{"role": "user", "content": "My locker code is K-4719. The glazier wants cash."}]
    for more in ([], [{"role": "assistant", "content": "Noted."}, {"role": "user", "content": "And my code?"}]):
        body = {"model": "natmem", "messages": history + more}
        headers = {"Authorization": f"Bearer {ada.token}"}
        assert ada.pages.post("/v1/chat/completions", body, "application/json", headers=headers).status_code == 200
        if not more:
            forget(ada, "4719")
    assert ("4719" in model.last_prompt, "wants cash" in model.last_prompt) == (False, True)


def test_a_restore_blanks_again_and_keeps_the_rest(ada, model, back_up):
    ada.say("My locker code is K-4719. My gym code is Q-8250. The glazier wants cash.")
    backup = back_up()
    forget(ada, "4719")
    forget(ada, "8250")
    backup.restore()
    assert not re.search("4719|8250", every_text(ada))
    assert "wants cash" in next_prompt(ada, model, "What does the glazier want?")


def test_a_hold_keeps_a_message_from_being_blanked(ada, ben, garden):
    [message] = ben.converse("the shed opens with 5521", kind="group", project_id=str(garden.id))["message_ids"]
    hold(ada, garden)
    assert ben.request("DELETE", f"/memories/{ben.remember('The shed code is 5521')}").status_code == 422
    assert "5521" in text_of(ben, message)


def test_an_erasure_leaves_a_bystanders_reply_that_only_shares_a_word(ada, ben, garden, model, no_scrub):
    where = {"project_id": str(garden.id)}
    ben.converse("I planted tomatoes", kind="group", **where)
    settle()
    model.answer = "Chop four tomatoes and simmer them with basil.\n- tomatoes\nBen planted tomatoes, so ask him."
    reply = ada.say("a pasta recipe with the tomatoes we planted?", **where)
    assert reply["memory_ids"]
    erase(ada, file_request(ada, "erasure", ben))
    assert text_of(ada, reply["message_id"]) == "Chop four tomatoes and simmer them with basil.\n- tomatoes\n_"
    assert "basil" in next_prompt(ada, model, "What was the pasta recipe that you gave me?", **where)


def test_erasing_one_who_corrected_a_shared_fact_leaves_it_in_use(ada, ben, garden, model, no_scrub):
    copy = actions.share(ada.member, fetch(ada, ada.remember("The hose hangs in the shed")), garden)
    actions.correct(ben.member, copy, "The hose hangs in the big shed")
    erase(ada, file_request(ada, "erasure", ben))
    assert fetch(ada, copy.id).status == "active"
    assert "hose hangs" in next_prompt(ada, model, "Where is the hose?", project_id=str(garden.id))


@pytest.fixture
def rules(ada, ben, garden):
    data = b"# Water\n\nThe stopcock is under the gnome.\n\n# Waste\n\nCompost goes in the green bay.\n"

    def add(person):
        document = library.add(person.member, garden, "rules.md", data, shared=True)
        with person.scope():
            return document, Record.objects.get(kind="passage", text__contains="gnome")

    return add


def test_only_whoever_added_a_document_forgets_a_passage_and_adding_it_again_brings_it_back(ada, ben, garden, rules):
    assert ben.request("DELETE", f"/memories/{rules(ada)[1].id}").status_code == 422
    ada.call("DELETE", f"/memories/{rules(ada)[1].id}")
    assert not tables_holding("gnome")
    assert "green bay" in ben.recalled("Where does compost go?", project_id=str(garden.id))
    assert rules(ada)[0].name == "rules.md"
    assert "gnome" in ben.recalled("Where is the stopcock?", project_id=str(garden.id))


def test_a_corrected_passage_goes_with_its_document(ada, garden, rules, model):
    document, passage = rules(ada)
    ada.call("PATCH", f"/memories/{passage.id}", {"text": "The stopcock is under the birdbath."})
    assert "birdbath" in ada.read(f"/memory/documents/{document.pk}/delete/")
    ada.htmx(f"/memory/documents/{document.pk}/delete/")
    assert "birdbath" not in next_prompt(ada, model, "Where is the stopcock?", project_id=str(garden.id))


def test_an_episode_with_the_code_goes_though_its_message_has_gone(ada):
    formed(ada, "Ada set her bike lock to 8362.", kind="episode")
    ada.call("DELETE", f"/memories/{ada.remember('My bike lock code is 8362')}")
    assert "8362" not in every_text(ada)
