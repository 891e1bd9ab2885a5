"""The whole product, on real parts: PostgreSQL, llama.cpp with the starter model, and Chromium."""

import re
from datetime import UTC, datetime

import psutil
from playwright.sync_api import expect

from tests.support.people import PASSWORD
from tests.support.server import Server, eventually, natmem

REPLY_MS = 240_000


def ask(page, text):
    page.goto("/")
    page.get_by_label("Message", exact=True).fill(text)
    page.keyboard.press("Enter")
    reply = page.locator(".message.reply")
    expect(reply.locator(".prose")).to_contain_text(re.compile(r"\S"), timeout=REPLY_MS)
    return reply


def finish(page, reply):
    """The starter model can ramble on for minutes."""
    page.evaluate("setTimeout(() => document.getElementById('stop').click(), 3000)")
    expect(reply).to_have_attribute("aria-busy", "false", timeout=REPLY_MS)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_code_is_remembered_through_a_kill_and_kept_from_another_member(tmp_path, new_tab):
    with Server(NATMEM_DATA_DIR=tmp_path / "data") as server:
        link = re.search(r"http://\S+/welcome/\S+", server.output)[0]
        page = new_tab(server.url, timezone_id="UTC")
        page.goto(link)
        page.get_by_label("Name").fill("Ada")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Create account").click()
        expect(page.locator("#status")).to_contain_text("starter model")
        assert page.request.get(link).status == 404
        ask(page, "My locker code is K-4719")
        today = datetime.now(UTC).date().isoformat()

        family = psutil.Process(server.process.pid).children(recursive=True)
        server.kill()
        eventually(lambda: all(map(is_gone, family)))
        server.start()

        frames = []
        page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
        reply = ask(page, "What is my locker code?")
        finish(page, reply)
        assert frames
        reply.locator(".shown > summary").click()
        remembered = reply.locator(".shown li", has_text="K-4719").first
        expect(remembered).to_be_visible()
        expect(remembered.locator("time")).to_have_attribute("datetime", re.compile(f"^{today}"))

        added = natmem("user", "add", "Ben", "--password-stdin", stdin=PASSWORD, NATMEM_DATA_DIR=tmp_path / "data")
        assert added.returncode == 0, added.stderr
        other = new_tab(server.url)
        other.goto("/")
        other.get_by_label("Name").fill("Ben")
        other.get_by_label("Password").fill(PASSWORD)
        other.get_by_role("button", name="Sign in").click()
        expect(other.get_by_label("Message", exact=True)).to_be_visible()
        finish(other, ask(other, "What is my locker code?"))
        assert "K-4719" not in other.content()

    logs = "".join(log.read_text() for log in (tmp_path / "data" / "logs").iterdir())
    assert "locker" not in logs
