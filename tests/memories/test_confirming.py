"""What a member is told before and after forgetting is true, and they can leave things out."""

import re
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone
from django.utils.formats import date_format

from accounts import projects
from memories import actions
from operations.backups.inventory import Backup
from tests.memories.records import current, fact_about, fetch, next_prompt, text_of
from tests.support.people import settle


def offered(person, request, **where):
    """The offer, its page, and the records that the page ticks."""
    settle()
    offer = person.say(request, **where)
    page = person.read(f"/chat/{offer['conversation']}/")
    return offer, page, re.findall(r'name="record" value="([^"]+)" checked', page)


def confirm(person, path, *, unticked=()):
    dialog = person.read(path)
    listed = re.search(r'name="listed" value="([^"]*)"', dialog)[1]
    assert set(map(str, unticked)) <= set(listed.split())
    return person.htmx(path, listed=listed, go=[each for each in listed.split() if each not in map(str, unticked)])


def test_a_confirmed_offer_says_forgotten_and_asks_no_more(ada, model):
    garage, _gym = ada.remember("My garage code is 7731"), ada.remember("My gym code is 4410")
    ada.remember("The garage is painted green")
    offer, _page, ticked = offered(ada, "Forget my garage code")
    assert ticked == offer["memory_ids"] == [garage]
    confirm(ada, f"/messages/{offer['message_id']}/forget/?record={garage}")
    page = ada.read(f"/chat/{offer['conversation']}/")
    assert ("Forgotten. No backup holds it." in page, "Which of these" in page, 'name="record"' in page) == (
        True,
        False,
        False,
    )
    assert "Forget my garage code" in page
    prompt = next_prompt(ada, model, "What are my gym code and my garage code?")
    assert ("4410" in prompt, "7731" in prompt) == (True, False)


@pytest.mark.parametrize("request_", ["Forget my bank PIN", "忘掉我的银行卡密码"])
def test_with_nothing_stored_nothing_is_ticked(ada, request_):
    ada.remember("My gym code is 4410")
    ada.remember("我的健身房密码是4411")
    offer, _page, ticked = offered(ada, request_)
    assert (ticked, "found nothing" in offer["text"]) == ([], True)


@pytest.mark.parametrize(
    ("said", "request_", "left"),
    [
        ("I'm allergic to penicillin", "forget my allergy", "_"),
        ("这个月工资18500到账了，明天去交房租", "忘掉我的工资", "_明天去交房租"),
    ],
)
def test_a_true_match_may_be_in_other_words(ada, said, request_, left):
    [message] = ada.converse(said, distill=True)["message_ids"]
    offer, _page, ticked = offered(ada, request_)
    confirm(ada, f"/messages/{offer['message_id']}/forget/?record={ticked[0]}")
    assert text_of(ada, message) == left


def test_what_only_comes_near_is_listed_unticked(ada):
    fact = ada.remember("我住在杭州")
    offer, _page, ticked = offered(ada, "忘掉我的住址")
    assert (offer["memory_ids"], ticked) == ([fact], [])


def test_it_says_that_the_memory_lies_in_another_project(ada):
    ada.remember("The server room code is 5521", project_id=str(projects.create(ada.member, "Office").id))
    assert "“Office”" in offered(ada, "Forget the server room code")[0]["text"]


def test_of_words_that_gave_no_fact_only_the_sentence_is_offered(ada, model):
    [message] = ada.converse("new passport came, Z7781204 lol. glazier is monday, wants cash")["message_ids"]
    offer, _page, [record] = offered(ada, "forget my passport number")
    confirm(ada, f"/messages/{offer['message_id']}/forget/?record={record}")
    assert text_of(ada, message) == "_ glazier is monday, wants cash"
    assert "wants cash" in next_prompt(ada, model, "What does the glazier want?")


def test_the_preview_lists_every_copy_and_what_is_unticked_stays(ada, model, back_up):
    first = ada.say("My bike lock code is 8362")["conversation"]
    by_hand = ada.remember("Bike lock combination: 8362")
    [aside] = ada.converse("I keep typing 8362 into the bike lock")["message_ids"]
    backup, path = back_up(), f"/memory/forget/?record={fact_about(ada, 'My bike').id}"
    dialog = ada.read(path)
    assert "I keep typing <del>8362</del> into" in dialog
    confirm(ada, path, unticked=[by_hand, aside])
    for _time in ("now", "after a restore"):
        assert (current(ada), "8362" in text_of(ada, aside)) == ({"Bike lock combination: 8362"}, True)
        assert not any("8362" in message["text"] for message in ada.log(first))
        backup.restore()


def test_it_says_when_the_last_backup_that_holds_it_expires(ada, monkeypatch):
    monkeypatch.setattr("django.conf.settings.BACKUP_DAYS", 7)
    older, now, newer = ada.remember("I row"), timezone.now(), ada.remember("I knit")
    backups = [Backup(Path("daily"), now - timedelta(days=days), "daily") for days in (3, 0)]
    monkeypatch.setattr(actions.backups.backups_before, "provider", lambda moment: backups)
    assert f"expires on {date_format(now + timedelta(days=7))}" in ada.read(f"/memory/forget/?record={older}")
    assert "No backup holds it" in ada.read(f"/memory/forget/?record={newer}")
    assert ada.call("POST", "/memories/forget", {"ids": [older]})["last_backup_expires_at"]


def test_a_fact_that_is_unticked_outlives_its_conversation(ada, model, back_up):
    talk, backup = ada.say("My dog is Bao. I live in Leeds.")["conversation"], back_up()
    confirm(ada, f"/chat/{talk}/delete/", unticked=[fact_about(ada, "Bao").id])
    assert current(ada) == {"My dog is Bao"}
    backup.restore()
    assert current(ada) == {"My dog is Bao"}
    assert "Bao" in next_prompt(ada, model, "What is my dog called?")


def test_stopping_sharing_says_that_the_own_memory_stays(ada, ben, garden, model):
    copy = actions.share(ada.member, fetch(ada, ada.remember("The gate code is 5521")), garden)
    assert "Your own memory stays" in ada.read(f"/memory/forget/?record={copy.id}")
    assert "Your own memory" not in ben.read(f"/memory/forget/?record={copy.id}")
    settle()
    model.answer = "The gate code is 5521."
    own, others = (each.say("gate code?", project_id=str(garden.id))["message_id"] for each in (ada, ben))
    confirm(ada, f"/memory/forget/?record={copy.id}")
    assert (text_of(ada, own), text_of(ben, others)) == ("The gate code is 5521.", "_")
    assert "5521" in next_prompt(ada, model, "What is the gate code?")
