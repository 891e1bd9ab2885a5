import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.privacy.steps import CANARY, file_request, files_holding, hold, open_memory, said, share
from tests.support.people import tables_holding

PHONE = {"viewport": {"width": 375, "height": 740}, "color_scheme": "dark"}


def serious_faults(page):
    found = Axe().run(page).response["violations"]
    return [
        (page.url, each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")
    ]


def test_an_admin_walks_a_correction_a_retention_run_and_an_erasure(ada, ben, garden, visit):
    ben.remember("I live in Leeds")
    ben.converse(said("What a drizzly day", 100), said(f"My locker code is {CANARY}", 1))
    share(ben, ben.remember("The shed key is under the pot"), garden)

    own = visit(ben, "/settings/privacy/")
    own.get_by_label("Correct something about me").check()
    own.get_by_label("Note").fill("I have moved to York")
    own.get_by_role("button", name="Send the request").click()
    expect(own.get_by_text("Waiting")).to_be_visible()

    page = visit(ada, "/admin/")
    page.on("dialog", lambda question: question.accept())
    dialog = page.locator("#dialog")
    page.get_by_role("link", name="1 privacy request is waiting").click()
    page.get_by_role("link", name="Correction · Ben").click()
    request = page.url
    page.get_by_role("link", name="Go to their memory").click()
    page.get_by_label("Your reason").fill("Ben asked for a correction")
    page.get_by_role("button", name="Open for 30 minutes").click()
    page.locator("li", has_text="I live in Leeds").get_by_role("button", name="Correct").click()
    dialog.get_by_label("What is true").fill("I live in York")
    dialog.get_by_role("button", name="Save").click()
    expect(page.locator("li", has_text="I live in Leeds")).to_contain_text("Earlier")
    page.goto(request)
    page.get_by_role("button", name="Mark as done").click()
    dialog.get_by_role("button", name="Save").click()
    expect(page.locator(".badge", has_text="Done")).to_be_visible()
    assert "York" in ben.recall("Where do I live?")["items"][0]["text"]
    own.reload()
    expect(own.get_by_text("Ben asked for a correction")).to_be_visible()

    page.get_by_role("link", name="Retention").click()
    page.get_by_label("Chat logs and their summaries").fill("90")
    page.get_by_role("button", name="Preview and save").click()
    expect(dialog.get_by_role("row", name="Chat logs and their summaries 1 0")).to_be_visible()
    dialog.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    page.get_by_role("button", name="Run now").click()
    expect(page.locator("#retention-run")).to_contain_text("Removed on")
    assert not tables_holding("drizzly")
    assert files_holding(CANARY)

    page.get_by_role("link", name="Members").click()
    page.get_by_label("Actions for Ben").click()
    page.get_by_role("button", name="Erase…").click()
    dialog.get_by_role("button", name="Continue").click()
    page.get_by_label("The shed key is under the pot").check()
    page.get_by_role("button", name="Erase for good").click()
    receipt = page.locator(".receipt")
    expect(receipt).to_contain_text("No table holds anything of theirs", timeout=120_000)
    expect(receipt).to_contain_text("1 shared item was handed over")
    assert not serious_faults(page)
    assert not files_holding(CANARY)
    own.reload()
    expect(own.get_by_role("button", name="Sign in")).to_be_visible()


def test_deactivating_a_member_closes_their_socket(ada, ben, live):
    conversation = ben.converse("Hello")["id"]
    cookie = {"Cookie": f"natmem_session={ben.pages.cookies['natmem_session'].value}"}
    address = f"{live.url.replace('http', 'ws')}/chat/{conversation}/socket/"
    with connect(address, origin=live.url, additional_headers=cookie, proxy=None) as socket:
        ada.call("PATCH", f"/admin/members/{ben.id}", {"is_active": False})
        with pytest.raises(ConnectionClosed):
            while True:
                socket.recv(timeout=20)


def test_every_page_fits_a_phone_and_has_no_serious_accessibility_fault(ada, ben, garden, visit):
    share(ben, ben.remember("The shed key is under the pot"), garden)
    ada.remember("Ben is my brother")
    hold(ada, garden)
    open_memory(ada, ben)
    tabs = ["", "members/", "projects/", "memory/", f"memory/{ben.id}/", "retention/", "requests/", "audit/"]
    page = visit(ada, "/admin/", **PHONE)
    for path in [f"{file_request(ada, 'erasure', ben)}/", *(f"/admin/{tab}" for tab in tabs), "/settings/privacy/"]:
        page.goto(path)
        assert page.locator(".scroller").evaluate("each => each.scrollWidth <= each.clientWidth"), path
        assert not serious_faults(page)
