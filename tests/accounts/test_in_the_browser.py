import re

import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from chat import temporary
from tests.support.people import Person


def test_reloading_after_creating_a_token_makes_no_second_one(ben, visit):
    page = visit(ben, "/settings/tokens/")
    page.get_by_label("What will use it?").fill("Laptop")
    page.get_by_role("button", name="Create a token").click()
    expect(page.locator(".secret")).to_contain_text("natmem_")
    page.reload()
    expect(page.locator("li", has_text="Laptop")).to_contain_text(re.compile("Made on .* Never used"))
    assert ben.member.tokens.count() == 1 and page.locator(".secret").count() == 0


def socket_of(browser, live, conversation):
    cookie = {"Cookie": f"natmem_session={browser.cookies['natmem_session'].value}"}
    address = f"{live.url.replace('http', 'ws')}/chat/{conversation}/socket/"
    return connect(address, origin=live.url, additional_headers=cookie, proxy=None)


def expect_closing(socket):
    """Well before the socket would check its sign-in by itself."""
    with pytest.raises(ConnectionClosed):
        while True:
            socket.recv(timeout=temporary.RENEW_SECONDS / 2)


def test_deactivating_a_member_closes_their_socket(ada, ben, live):
    with socket_of(ben.pages, live, ben.converse("Hello")["id"]) as socket:
        ada.call("PATCH", f"/admin/members/{ben.id}", {"is_active": False})
        expect_closing(socket)


def test_signing_out_closes_that_browsers_socket_and_no_other(ben, live):
    conversation, phone = ben.converse("Hello")["id"], Person(ben.member).pages
    with socket_of(ben.pages, live, conversation) as socket, socket_of(phone, live, conversation) as other:
        ben.pages.post("/sign-out/")
        expect_closing(socket)
        other.send("{}")
        while "error" not in other.recv(timeout=20):
            pass
