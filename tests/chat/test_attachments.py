import pytest
from playwright.sync_api import expect

from imports import export
from jobs.models import Lane
from memories.documents import formats
from memories.documents.sections import Section
from memories.models import Source
from privacy.retention.enforcing import expire_messages
from tests.documents.files import photo, reading
from tests.imports.exports import bring, upload
from tests.support.people import settle, tables_holding

LETTER = "Remember that I am allergic to sesame. The trip costs £41, and the reference is TR-5520."


@pytest.fixture(autouse=True)
def quick_readers(monkeypatch):
    monkeypatch.setattr(formats, "read", reading)
    monkeypatch.setattr(formats, "recognise", lambda scan, pages: [[Section(LETTER)]])


def attach(person, talk, content=LETTER, name="letter.txt"):
    response = upload(person, f"/conversations/{talk}/attachments", content, name)
    assert response.status_code == 200, response.text
    return response.json()["id"]


def ask(person, talk, text, *ids):
    return person.request("POST", f"/conversations/{talk}/reply", {"text": text, "attachment_ids": ids})


def sent(person, *file):
    """A new conversation, its first message and that message's attachment."""
    talk = person.converse()["id"]
    attachment = attach(person, talk, *file)
    assert ask(person, talk, "What does it cost?", attachment).status_code == 200
    return talk, person.call("GET", f"/conversations/{talk}/messages")["items"][0]["id"], attachment


def last_turns(model):
    return [request for request in model.requests if not request.background][-1].turns


def test_its_conversation_can_use_it_and_memory_learns_nothing(ada, model):
    talk, _message, _attachment = sent(ada)
    assert LETTER in last_turns(model)[-1].text
    ask(ada, talk, "And the reference?")
    assert [LETTER in turn.text for turn in last_turns(model)] == [False, True, False, False]
    settle(Lane.INDEXING, Lane.DISTILLING)
    assert tables_holding("sesame") == {"memories_source"}
    assert not any("sesame" in turn.text for each in model.requests if each.background for turn in each.turns)


def test_the_middle_of_a_long_file_is_found_by_the_question(ada, model):
    filler = "The pupils will walk along the river and look at the birds.\n\n" * 1000
    talk, _message, _attachment = sent(ada, f"{filler}The coach driver is Mr Quill.\n\n{filler}")
    assert "Quill" not in last_turns(model)[-1].text
    ask(ada, talk, "Who is the coach driver?")
    assert "Quill" in last_turns(model)[-1].text


def test_it_goes_with_its_message_and_withdraws_the_reply_that_repeats_it(ada, model):
    model.answer = lambda request: "{}" if request.background else "Quote TR-5520 when you pay."
    _talk, message, _attachment = sent(ada, photo(), "letter.jpg")
    ada.call("DELETE", f"/messages/{message}")
    assert not tables_holding("sesame") | tables_holding("letter.jpg")
    assert tables_holding("TR-5520") == {"memories_source"}


def test_it_expires_with_its_message(ada):
    _talk, message, _attachment = sent(ada)
    with ada.scope():
        expire_messages([Source.objects.get(id=message)])
    assert not tables_holding("sesame")


def test_it_stays_with_an_edited_message(ada, model):
    _talk, message, _attachment = sent(ada)
    ada.call("PUT", f"/messages/{message}", {"text": "What is the reference?"})
    assert LETTER in last_turns(model)[-1].text


def test_one_that_is_kept_outlives_its_conversation(ada):
    talk, _message, attachment = sent(ada)
    ada.call("POST", f"/conversations/{talk}/attachments/{attachment}/keep")
    ada.call("DELETE", f"/conversations/{talk}")
    settle()
    assert "TR-5520" in ada.recalled("What is the reference for the trip?")


def test_it_is_sent_only_in_its_own_conversation_and_goes_if_it_never_is(ada):
    attachment = attach(ada, ada.converse()["id"])
    assert ask(ada, ada.converse()["id"], "About the heron", attachment).status_code == 422
    settle(Lane.UPKEEP)
    assert not tables_holding("sesame") | tables_holding("heron")


def test_it_moves_by_export_once(ada, cyd, model):
    talk, _message, _attachment = sent(ada, photo(), "letter.jpg")
    assert LETTER in ada.read(f"/chat/{talk}/export/")
    for _ in range(2):
        bring(cyd, b"".join(export.lines(ada.member)))
    ask(cyd, cyd.call("GET", "/conversations")["items"][0]["id"], "And the reference?")
    assert last_turns(model)[1].text.count(LETTER) == len(last_turns(model)[-1].images) == 1


@pytest.mark.parametrize("sees", [True, False])
def test_a_model_that_can_see_gets_the_photo_and_the_page_says_if_it_cannot(ada, model, sees):
    def answer(request):
        request.usage.saw_images = sees
        return "{}" if request.background else "It costs £41."

    model.answer = answer
    talk, _message, _attachment = sent(ada, photo(), "letter.jpg")
    assert last_turns(model)[-1].images[0].startswith("data:image/jpeg;base64,/9j/")
    assert ("only the text was read" in ada.read(f"/chat/{talk}/")) != sees
    ask(ada, talk, "What colour is it?")
    assert len(last_turns(model)[-1].images) == sees


def test_files_are_chosen_pasted_dropped_and_kept_in_the_page(ada, visit, model):
    page = visit(ada)
    page.get_by_label("Attach a file").set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"Trip"})
    page.get_by_role("button", name="Send").click()
    page.get_by_role("button", name="Keep as a document").click()
    expect(page.get_by_role("link", name="Kept as a document")).to_be_visible()
    expect(page.locator(".message.reply")).to_have_attribute("aria-busy", "false")
    page.locator(".composer textarea").evaluate(
        """field => {
            const holding = name => { const all = new DataTransfer; all.items.add(new File([name], name)); return all }
            field.dispatchEvent(new ClipboardEvent("paste", { clipboardData: holding("pasted.txt"), bubbles: true }));
            field.dispatchEvent(new DragEvent("drop", { dataTransfer: holding("dropped.txt"), bubbles: true }));
        }"""
    )
    page.get_by_label("Message", exact=True).fill("And these?")
    page.get_by_role("button", name="Send").click()
    expect(page.locator(".attachment .opens")).to_have_text(["a.txt", "pasted.txt", "dropped.txt"])
    expect(page.locator(".chosen .badge")).to_have_count(0)
    expect(page.get_by_label("Message", exact=True)).to_have_value("")
