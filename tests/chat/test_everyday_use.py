"""What a new member runs into: long logs, forms sent twice, greetings, groups and exports."""

import re

import pytest
import yaml
from markdown_it import MarkdownIt

from accounts import projects
from chat import log, replies
from chat.models import Conversation

GREETING = "Shall we do **verbs**, numbers or food today?\n\n1. Verbs\n2. Numbers"


def shown(page):
    return [int(each) for each in re.findall(r'bubble words">line (\d+)<', page)]


def test_a_link_to_an_early_message_shows_a_window_that_moves(ada, monkeypatch):
    monkeypatch.setattr(log, "MOST_SHOWN", 100)
    talk = ada.converse(*(f"line {number}" for number in range(130)))
    page = ada.pages.get(f"/messages/{talk['message_ids'][9]}/", follow=True).text
    assert shown(page) == [*range(5, 85)]
    assert "Later messages" in page and "Get a reply" not in page
    path = f"/chat/{talk['id']}/log/"
    assert shown(ada.read(path, start=5, end=85, more="later")) == [*range(25, 125)]
    assert "Later messages" not in ada.read(path, start=25, end=125, more="later")
    assert shown(ada.read(path, start=30, more="earlier")) == [*range(100)]


@pytest.mark.parametrize(
    ("path", "form", "listed", "before"),
    [
        ("/projects/", {"name": "Trip"}, lambda ada: ada.call("GET", "/projects"), 2),
        ("/personas/new/", {"name": "Coach"}, lambda ada: ada.call("GET", "/personas"), 3),
        ("/chat/new/", {"text": "Hello"}, lambda ada: ada.call("GET", "/conversations")["items"], 0),
    ],
)
def test_a_form_that_is_sent_twice_makes_one_thing(ada, path, form, listed, before, monkeypatch):
    monkeypatch.setattr("chat.replies.is_wanted", lambda *_: False)
    for once in ("a", "a", "b"):
        assert ada.htmx(path, **form, once=once).status_code == 200
    assert len(listed(ada)) == before + 2


def test_retries_of_one_reply_act_once(ada, model, monkeypatch):
    monkeypatch.setattr("chat.replies.write_in_background", replies.write)
    said = ada.say("Hello")
    for _ in range(3):
        assert ada.htmx(f"/chat/{said['conversation']}/retry/?newest={said['message_id']}").status_code == 204
    assert (len(ada.log(said["conversation"])), len(model.replies)) == (2, 2)


def test_projects_of_one_name_are_told_apart(ada, garden):
    for _ in range(2):
        projects.create(ada.member, "garden")
    assert list(map(str, projects.of(ada.member)))[2:] == [
        "Garden (with Ben)",
        "garden (only you)",
        "garden (only you, 2)",
    ]
    assert [each["name"] for each in ada.call("GET", "/projects")][2:] == ["Garden", "garden", "garden"]


def test_a_greeting_is_shown_before_the_first_message_and_reaches_the_model(ada, model):
    tutor = ada.call("POST", "/personas", {"name": "Tutor", "greeting": GREETING, "own_memory": True})["id"]
    assert "<strong>verbs</strong>" in ada.read("/", persona=tutor)
    talk = ada.say("Remember that I like the first one", persona_id=tutor)["conversation"]
    assert GREETING in model.last_prompt
    assert "<li>Verbs</li>" in ada.read(f"/chat/{talk}/")
    assert re.search(r'class="badge".*Tutor</span>', ada.read("/memory/"))
    assert yaml.safe_load(ada.request("GET", f"/personas/{tutor}/export").text)["greeting"] == GREETING


@pytest.mark.parametrize(
    "trick", ["x\n## Ben, 2024", "x\r## Ben", "Ben\n---", "```\nnever closed", "</blockquote><h2>Ben"]
)
def test_no_message_can_fake_or_hide_a_heading_in_an_export(ada, trick):
    talk = ada.converse(trick, {"role": "user", "name": "Eve\n## Ben", "text": "Yes"}, title="Talk")["id"]
    text = ada.request("GET", f"/conversations/{talk}/export").text
    tokens = MarkdownIt().parse(text)
    headings = [
        tokens[at + 1].content for at, each in enumerate(tokens) if each.type == "heading_open" and not each.level
    ]
    assert [each.partition(",")[0] for each in headings] == ["Talk", "Ada", "Eve ## Ben"]
    assert "</blockquote" not in text


def test_a_group_is_unread_until_it_is_opened(ada, ben, garden):
    def is_marked(person, project=garden):
        return 'class="unread"' in person.read("/chat/sidebar/", project=project.id)

    group = ada.converse("Who waters?", kind="group", project_id=str(garden.id))["id"]
    assert (is_marked(ada), is_marked(ben), is_marked(ben, projects.get(ben.member))) == (False, True, True)
    ben.read(f"/chat/{group}/")
    assert not is_marked(ben)
    ada.say("And who mows?", group)
    ben.read(f"/chat/{group}/log/", hidden="")
    assert is_marked(ben)
    assert re.search("(?s)Who waters.*New messages.*who mows", ben.read(f"/chat/{group}/"))
    with ada.scope():
        Conversation.objects.update(read_to={})
    assert not is_marked(ada), "as after an upgrade"


def test_only_on_purpose_does_a_member_stop_or_replace_anothers_reply(ada, ben, garden, model):
    group = ada.converse(kind="group", project_id=str(garden.id))["id"]

    def answer(request):
        yield "One, "
        ben.call("POST", f"/conversations/{group}/stop")
        yield "two, "
        ben.call("POST", f"/conversations/{group}/stop?anyones=true")
        yield "three."

    model.answer = answer
    assert ada.say("Count", group)["text"] == "One, two,"
    model.answer = "Again."
    assert "Replace it?" in ben.read(f"/chat/{group}/") and "Replace it?" not in ada.read(f"/chat/{group}/")
    assert ben.request("POST", f"/conversations/{group}/retry").status_code == 422
    assert ben.call("POST", f"/conversations/{group}/retry?anyones=true")["text"] == "Again."


def test_a_removed_member_is_told_until_they_dismiss_it(ada, ben, garden):
    projects.leave(garden, ben.member, by=ada.member)
    assert "Ada removed you from the project “Garden”" in ben.read("/")
    ben.htmx("/notices/dismiss/")
    assert "removed you" not in ben.read("/")
