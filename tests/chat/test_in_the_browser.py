import json
import re
import threading

import pytest
from django.conf import settings
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from accounts import projects
from inference.engines import ModelError
from tests.support.disk import full_disk
from tests.support.people import tables_holding
from tests.support.server import eventually


def write(page, text):
    page.get_by_label("Message", exact=True).fill(text)
    page.keyboard.press("Enter")


def last_reply(page):
    return page.locator(".message.reply").last


def finished(page, text):
    expect(last_reply(page)).to_contain_text(text)
    expect(last_reply(page)).to_have_attribute("aria-busy", "false")


@pytest.fixture
def gate(model):
    """The model says half of its reply, and the rest once this is set."""
    opened = threading.Event()

    def halves(request):
        yield "First half, "
        opened.wait(60)
        yield "second half."

    model.answer = lambda request: "{}" if request.background else halves(request)
    yield opened
    opened.set()


def test_a_reply_survives_a_reload_and_a_second_tab_keeps_step(ada, visit, gate):
    page = visit(ada)
    write(page, "Hello")
    expect(last_reply(page)).to_contain_text("First half,")
    page.reload()
    expect(last_reply(page)).to_contain_text("First half,")
    other = visit(ada, page.url)
    gate.set()
    for tab in (page, other):
        finished(tab, "First half, second half.")
    write(other, "And again")
    expect(page.locator(".bubble").last).to_have_text("And again")
    expect(page.locator(".message.reply[aria-busy=false]")).to_have_count(2)


def test_stop_keeps_what_was_written(ada, visit, gate):
    page = visit(ada, f"/chat/{ada.converse()['id']}/")
    write(page, "Hello")
    expect(last_reply(page)).to_contain_text("First half,")
    page.get_by_role("button", name="Stop").click()
    finished(page, "Stopped")
    expect(last_reply(page).locator(".prose")).to_have_text("First half,")


def test_a_message_is_edited_and_a_failed_reply_retried(ada, visit, model):
    page = visit(ada, f"/chat/{ada.say('I am flying to Zanzibar')['conversation']}/")
    model.answer = ModelError("down")
    page.locator(".message.own").hover()
    page.get_by_role("button", name="Edit").click()
    page.locator("#dialog textarea").fill("I am walking to Wales")
    page.locator("#dialog").get_by_role("button", name="Send").click()
    finished(page, "Your message is kept")
    model.answer = "```python\nprint(1)\n```"
    page.get_by_role("button", name="Try again").click()
    finished(page, "print(1)")
    expect(page.get_by_role("button", name="Copy the code")).to_be_visible()
    expect(page.locator(".bubble")).to_have_text(["I am walking to Wales"])
    assert not tables_holding("Zanzibar")


def test_a_refused_message_stays_in_the_box_and_a_composing_enter_sends_nothing(ada, visit):
    page = visit(ada, f"/chat/{ada.converse()['id']}/")
    box = page.get_by_label("Message", exact=True)
    box.fill("ni hao")
    box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    write(page, "x" * 100_001)
    expect(page.locator("#toasts")).to_contain_text("the limit is 100,000")
    assert len(box.input_value()) == 100_001
    expect(page.locator(".bubble")).to_have_count(0)


def test_something_learnt_can_be_undone_and_something_said_can_be_forgotten_in_chat(ada, visit):
    page = visit(ada)
    write(page, "Remember that the gate opens at dawn")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".learnt")).to_have_count(0)
    assert ada.memories(kind="fact") == []

    ada.remember("My locker code is K-4719")
    page.goto("/")
    write(page, "Forget my locker code")
    page.get_by_role("button", name="Forget…").click()
    page.locator("#dialog").get_by_role("button", name="Forget").click()
    expect(page.locator("#log")).to_contain_text("Forgotten.")
    assert not tables_holding("K-4719")


def test_the_back_button_does_not_bring_a_temporary_conversations_first_message_back(ada, visit):
    page = visit(ada)
    page.get_by_label("Kind of conversation").select_option("temporary")
    write(page, "a word about quokkas")
    expect(page.locator("#log")).to_contain_text("Noted.")
    page.go_back()
    expect(page.get_by_label("Kind of conversation")).to_be_visible()
    expect(page.get_by_role("textbox", name="Message")).to_have_value("")
    assert "quokkas" not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")


def test_a_long_conversation_loads_as_one_scrolls(ada, visit):
    page = visit(ada, f"/chat/{ada.converse(*(f'Line {number}' for number in range(70)))['id']}/")
    expect(page.locator(".bubble")).to_have_count(40)
    page.locator("[data-live]").evaluate("element => element.scrollTop = 0")
    expect(page.locator(".bubble")).to_have_count(70)
    expect(page.get_by_text("Line 30", exact=True)).to_be_in_viewport()


def test_two_members_talk_live_until_one_leaves_the_project(ada, ben, garden, visit, model):
    hers = visit(ada, f"/?project={garden.id}")
    hers.get_by_label("Kind of conversation").select_option("group")
    write(hers, "Shall we plant roses?")
    hers.wait_for_url("**/chat/*/")
    his = visit(ben, hers.url)
    write(his, "@Assistant when do roses flower?")
    expect(hers.locator(".message.other")).to_contain_text(re.compile("Ben.*when do roses flower", re.S))
    finished(hers, "Noted.")
    assert len(model.replies) == 1

    projects.leave(garden, ben.member, by=ada.member)
    expect(his.locator("#log")).to_have_count(0)


def test_two_personas_keep_their_memories_apart(ada, visit, model):
    page = visit(ada)
    for name in ("Owl", "Fox"):
        page.goto("/personas/new/")
        page.get_by_label("Name", exact=True).fill(name)
        page.get_by_label("Greeting").fill(f"{name} here, {{{{user}}}}")
        page.get_by_label("It keeps its own memory").check()
        page.get_by_role("button", name="Preview").click()
        expect(page.locator("#preview")).to_contain_text(f"{name} here, Ada")
        page.get_by_role("button", name="Save").click()
        page.wait_for_url("**/personas/")

    def tell(name, text):
        page.goto("/")
        page.get_by_label("Persona", exact=True).select_option(label=name)
        write(page, text)
        finished(page, "Noted.")
        return page.locator("#log").inner_text() + model.last_prompt

    tell("Owl", "My locker code is K-4719")
    assert "K-4719" not in tell("Fox", "What is my locker code?")
    assert "K-4719" in tell("Owl", "What is my locker code?")


def test_the_api_reference_works_offline(ada, visit):
    expect(visit(ada, "/api/v1/docs").get_by_text("Rank memories for a question")).to_be_visible()


def socket(live, person, conversation, origin=None):
    cookie = person.pages.cookies[settings.SESSION_COOKIE_NAME] if person else None
    headers = {"Cookie": f"{cookie.key}={cookie.value}"} if cookie else {}
    address = f"{live.url.replace('http', 'ws')}/chat/{conversation}/socket/"
    return connect(address, origin=origin or live.url, additional_headers=headers, proxy=None)


def test_the_socket_checks_origin_and_membership(live, ada, ben, cyd):
    conversation = ada.converse()["id"]
    for person, origin in ((ben, None), (cyd, None), (None, None), (ada, "http://127.0.0.1:1"), (ada, "null")):
        with pytest.raises(InvalidStatus, match="403"):
            socket(live, person, conversation, origin)


def test_a_malformed_frame_gets_an_error_and_the_socket_goes_on(live, ada):
    conversation = ada.converse()["id"]
    frames = [b"\x00", "{", "[]", "[" * 5000, '{"type": "send", "text": 7}', '{"type": "send", "text": "\\u0000"}']
    with socket(live, ada, conversation) as open_socket:
        for frame in frames:
            open_socket.send(frame)
            assert re.search("frame must|NUL", json.loads(open_socket.recv(30))["error"])
        open_socket.send('{"type": "send", "text": "Hello"}')
        eventually(lambda: json.loads(open_socket.recv(30)).get("html", "").startswith("<p>Noted"))
    eventually(lambda: ada.log(conversation)[-1]["text"] == "Noted.")


def test_a_draft_outlasts_a_reload_and_enter_twice_sends_once(ada, visit):
    page = visit(ada, "/projects/")
    page.get_by_label("Name of a new project").fill("Trip")
    # Without the mark by which the server knows a form again.
    page.evaluate("document.querySelector('[name=once]').remove()")
    page.evaluate("() => { for (const _ of [1, 2]) document.querySelector('[name=name]').form.requestSubmit(); }")
    expect(page.get_by_role("heading", name="Trip")).to_have_count(1)

    page.goto("/")
    field = page.get_by_label("Message", exact=True)
    write(page, "Hello")
    finished(page, "Noted.")
    field.fill("Half a thought")
    page.get_by_label("Conversation options").click()
    with page.expect_navigation():
        page.get_by_role("button", name="Pin", exact=True).click()
    expect(field).to_have_value("Half a thought")
    page.goto("/")
    expect(field).to_have_value("")
    assert len(ada.call("GET", "/projects")) == 3


def test_a_new_group_appears_by_itself_and_a_full_disk_keeps_the_socket_and_the_words(ada, ben, garden, visit):
    page = visit(ben, "/projects/")
    page.locator(".switcher select").select_option(label="Garden")
    page.wait_for_url("/")
    page.wait_for_load_state("networkidle")
    group = ada.converse("Who waters?", kind="group", project_id=str(garden.id))["id"]
    expect(page.locator(".recent a:has(.unread)")).to_have_text("Who waters?")

    page.goto(f"/chat/{group}/")
    with full_disk("memories_source"):
        write(page, "I will")
        expect(page.locator("#toasts")).to_contain_text("is full")
    page.keyboard.press("Enter")
    expect(page.locator(".message.own")).to_contain_text("I will")
