import json
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts import projects
from accounts.markdown import to_html
from chat import conversations, replies
from jobs import worker
from jobs.models import Job, Lane
from memories import actions
from tests.support.people import settle, tables_holding


def titles(person, **query):
    return [each["title"] for each in person.call("GET", "/conversations", query)["items"]]


def test_posted_talk_keeps_its_order_times_and_speakers(ada):
    said = {"role": "user", "name": "Mei", "text": "I adopted a kitten", "time": "2023-05-07T09:00:00+08:00"}
    stored = ada.converse(said, {"role": "assistant", "text": "Lovely"})
    log = ada.log(stored["id"])
    assert [each["id"] for each in log] == stored["message_ids"]
    assert (log[0]["name"], log[0]["time"]) == ("Mei", "2023-05-07T01:00:00Z")


def test_one_bad_message_stores_none_and_is_named(ada):
    response = ada.request("POST", "/conversations", {"messages": [{"role": "user", "text": t} for t in ("a", "b\0")]})
    assert "Message 2 holds a NUL" in response.json()["detail"]
    assert titles(ada) == []


def test_a_title_is_the_first_words_and_then_the_model_s_topic(ada, model):
    ada.say("Could you help me to plan a walk along the coast for the weekend?")
    assert titles(ada) == ["Could you help me to plan a walk along the…"]
    model.answer = lambda request: json.dumps({"title": "Coastal walk"})
    settle(Lane.DISTILLING)
    assert titles(ada) == ["Coastal walk"]


def test_the_model_never_replaces_a_member_s_title(ada, model):
    ada.call("PATCH", f"/conversations/{ada.say('Plan a walk')['conversation']}", {"title": "Mine"})
    model.answer = json.dumps({"title": "Walk"})
    settle(Lane.DISTILLING)
    assert titles(ada) == ["Mine"]


def test_pinning_and_archiving_are_each_member_s_own(ada, ben, garden):
    old, _, new = (ada.converse(text, project_id=garden.id, kind="group")["id"] for text in ("old", "middle", "new"))
    ada.call("PATCH", f"/conversations/{old}", {"pinned": True})
    ada.call("PATCH", f"/conversations/{new}", {"archived": True})
    assert titles(ada, project_id=garden.id) == ["old", "middle"]
    assert titles(ada, project_id=garden.id, archived=True) == ["new"]
    assert titles(ben, project_id=garden.id) == ["new", "middle", "old"]


def test_a_moved_conversation_takes_its_memory_and_stays_private(ada, ben, garden):
    conversation = ada.say("Remember that the budget is 4200 euros")["conversation"]
    settle()
    ada.call("PATCH", f"/conversations/{conversation}", {"project_id": garden.id})
    assert "4200" in ada.recalled("What is the budget?", project_id=garden.id)
    assert "4200" not in ada.recalled("What is the budget?") + ben.recalled("What is the budget?", project_id=garden.id)
    assert ada.say("Thanks", conversation)["text"] == "Noted."


def test_search_finds_words_in_every_project_of_one_s_own(ada, ben, garden):
    ada.converse("我喜欢北京烤鸭", project_id=garden.id)
    ben.converse("北京的天气", project_id=garden.id)
    page = ada.read("/chat/", q="北京")
    assert "<mark>北京</mark>烤鸭" in page
    assert "天气" not in page


def test_export_gives_markdown_under_a_safe_name(ada):
    conversation = ada.converse("Is 1 < 2?", {"role": "assistant", "text": "**Yes**"}, title='a/b"\n北')["id"]
    response = ada.pages.get(f"/chat/{conversation}/export/")
    assert "Is 1 < 2?\n\n## Assistant" in response.text
    assert response["Content-Disposition"] == "attachment; filename*=utf-8''a-b--%E5%8C%97.md"


def test_an_edited_message_and_its_reply_leave_memory(ada, model):
    model.answer = "K-4719 it is."
    conversation = ada.say("Remember that my locker code is K-4719")["conversation"]
    model.answer = "Noted."
    ada.call("PUT", f"/messages/{ada.log(conversation)[0]['id']}", {"text": "My locker code is K-5000"})
    assert [each["text"] for each in ada.log(conversation)] == ["My locker code is K-5000", "Noted."]
    assert not tables_holding("K-4719")


def test_a_refused_edit_loses_nothing(ada):
    conversation = ada.say("Hello")["conversation"]
    assert ada.request("PUT", f"/messages/{ada.log(conversation)[0]['id']}", {"text": " "}).status_code == 422
    assert len(ada.log(conversation)) == 2


def test_a_regenerated_reply_leaves_memory(ada, model):
    model.answer = "Try Zanzibar."
    conversation = ada.say("Where should we go?")["conversation"]
    model.answer = "Try Wales."
    ada.call("POST", f"/conversations/{conversation}/retry")
    assert not tables_holding("Zanzibar")


def test_in_a_group_nobody_deletes_another_s_words(ada, ben, garden):
    stored = ada.converse("Hello", project_id=garden.id, kind="group")
    assert ben.request("DELETE", f"/messages/{stored['message_ids'][0]}").status_code == 422
    assert ben.request("DELETE", f"/conversations/{stored['id']}").status_code == 422
    ben.say("Hi", stored["id"])
    assert ada.request("PUT", f"/messages/{stored['message_ids'][0]}", {"text": "Bye"}).status_code == 422


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("@Assistant when?", True),
        ("Hey assistant, when?", True),
        ("问一下@助手几点", True),
        ("The shop assistant was rude", False),
        ("Assistants are useless", False),
    ],
)
def test_in_a_group_the_assistant_answers_when_addressed(ada, garden, text, wanted):
    assert replies.is_wanted(ada.member, conversations.start(ada.member, garden, "group"), text) is wanted


def test_a_temporary_conversation_outlasts_a_slow_reply(ada, model):
    def slowly(request):
        Job.objects.filter(kind="chat.close_temporary").update(run_at=timezone.now())
        assert worker.run_next(Lane.UPKEEP)
        return "At last."

    model.answer = slowly
    assert ada.say("Zanzibar", kind="temporary")["text"] == "At last."
    settle(Lane.UPKEEP)
    assert not tables_holding("Zanzibar")


def test_a_temporary_conversation_reads_memory_and_leaves_nothing(ada, model):
    ada.remember("My locker code is K-4719")
    conversation = ada.say("Remember that I went to Zanzibar", kind="temporary")["conversation"]
    assert "Not saved" in ada.read(f"/chat/{conversation}/")
    ada.say("What is my locker code?", conversation)
    assert "K-4719" in model.last_prompt
    assert ("Zanzibar" in ada.recalled("Did I go to Zanzibar?"), titles(ada)) == (False, [])
    settle(Lane.UPKEEP)
    assert not tables_holding("Zanzibar")


def test_while_learning_is_paused_the_page_says_that_nothing_was_saved(ada, model):
    ada.member.learning_paused = True
    ada.member.save()
    conversation = ada.say("Remember that I'm left-handed")["conversation"]
    assert "Not saved: learning was paused" in ada.read(f"/chat/{conversation}/")
    assert "will not be saved" in model.last_prompt
    assert ada.memories() == []


def test_leaving_a_project_loses_its_conversations(ada, ben, garden):
    conversation = ada.converse("Hello", project_id=garden.id, kind="group")["id"]
    projects.leave(garden, ben.member, by=ada.member)
    assert ben.pages.get(f"/chat/{conversation}/").status_code == 404


def test_the_home_page_shows_promises_that_are_due(ada):
    for text, days in (("Ring the plumber", 1), ("Renew the passport", 90)):
        actions.add(ada.member, ada.space, text, promise="open", due_at=timezone.now() + timedelta(days=days))
    page = ada.read("/")
    assert ("plumber" in page, "passport" in page) == (True, False)


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "![x](https://example.org/x.png)",
        "[![x](https://example.org/x.png)](https://example.org)",
        "[x](javascript:alert(1))",
        '```"><script>\n<script>\n```',
        "| a |\n|--:|\n| b |",
    ],
)
def test_markdown_can_neither_run_nor_load_anything(text):
    html = to_html(text)
    assert not any(each in html for each in ("<script", "<img", 'href="javascript', "style="))


@pytest.mark.parametrize("asking", ["again", "in a new message"])
def test_a_reply_does_not_carry_paused_words_into_memory_once_learning_resumes(ada, model, asking):
    ada.call("PATCH", "/learning", {"paused": True})
    conversation = ada.say("I am off to Zanzibar")["conversation"]
    ada.call("PATCH", "/learning", {"paused": False})
    model.answer = "You are off to Zanzibar."
    if asking == "again":
        ada.call("POST", f"/conversations/{conversation}/retry")
    else:
        ada.say("Where am I going?", conversation)
    assert ada.log(conversation)[-1]["text"] == model.answer
    assert ada.memories(query="Zanzibar") == []


def test_repeating_a_known_fact_offers_no_undo_that_would_delete_it(ada):
    ada.remember("I'm allergic to nuts")
    page = ada.read(f"""/chat/{ada.say("I'm allergic to nuts")["conversation"]}/""")
    assert "Already remembered" in page
    assert "/undo/" not in page


def test_only_a_temporary_conversation_can_go_without_memory(ada, model):
    ada.remember("My locker code is K-4719")
    ada.say("What is my locker code?", kind="temporary", reads_memory=False)
    assert "K-4719" not in model.last_prompt
    assert ada.request("POST", "/conversations", {"reads_memory": False}).status_code == 422
