from pathlib import Path

from django.conf import settings
from playwright.sync_api import expect

from tests.documents.files import pdf
from tests.imports.exports import as_bytes, chatgpt
from tests.support.browser import serious_faults
from tests.support.people import tables_holding


def choose(page, name, data):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": data})


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def assert_accessible(page):
    assert serious_faults(page) == []


def test_a_member_uploads_previews_imports_exports_and_undoes(ada, visit):
    page = visit(ada, "/imports/")
    page.on("dialog", lambda dialog: dialog.accept())
    assert_accessible(page)
    chats = [chatgpt("a", "Mei's locker is K-471", "Noted."), chatgpt("b", title="<b>Empty</b>")]
    # Larger than one piece of an upload.
    choose(page, "conversations.json", as_bytes(chats).replace(b"\n", b" " * 9_000_000, 1))
    expect(page.get_by_text("only with their consent")).to_be_visible()
    expect(page.get_by_text("<b>Empty</b>")).to_be_visible()
    assert_accessible(page)

    press(page, "Start the import")
    expect(page.get_by_text("natmem has deleted its copy")).to_be_visible()
    assert not list(settings.UPLOADS_DIR.glob(f"{ada.id}_*"))
    report = page.url

    page.goto("/imports/")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download my export").click()
    assert "K-471" in Path(download.value.path()).read_text()

    page.goto(report)
    press(page, "Undo the import")
    expect(page.get_by_text("You can import the file again")).to_be_visible()
    assert not tables_holding("K-471")


def test_a_member_says_how_to_read_the_dates_and_which_speaker_they_are(ada, visit):
    page = visit(ada, "/imports/")
    said = ["Mum ❤️: I am diabetic", "Addie: I keep <b>bees</b>", "+44 7700 900123: <Media omitted>", "~ Jo: Lovely"]
    choose(page, "Family.txt", "".join(f"01/02/2025, 18:00 - {line}\n" for line in said).encode())
    page.get_by_label("How to read a date").select_option("day-first")
    page.get_by_role("checkbox", name="Addie").click()
    expect(page.locator(".sample strong")).to_have_text(["Mum ❤️", "You", "~ Jo"])
    assert_accessible(page)
    press(page, "Start the import")
    expect(page.get_by_text("natmem has deleted its copy")).to_be_visible()
    [talk] = ada.call("GET", "/conversations")["items"]
    assert [each["name"] or "" for each in ada.log(talk["id"])] == ["Mum ❤️", "", "~ Jo"]


def test_a_member_adds_replaces_and_deletes_a_document(ada, visit):
    page = visit(ada, "/memory/documents/")
    page.on("dialog", lambda dialog: dialog.accept())
    choose(page, "blank.txt", b" \n")
    expect(page.get_by_text("The file holds no text")).to_be_visible()
    assert_accessible(page)

    choose(page, "lease.pdf", pdf("No pets"))
    page.get_by_role("link", name="lease.pdf").click()
    page.wait_for_load_state()
    choose(page, "lease.pdf", pdf("One cat"))
    expect(page.get_by_text("One cat")).to_be_visible()
    assert_accessible(page)

    press(page, "Delete")
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No documents yet")).to_be_visible()
