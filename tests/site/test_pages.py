"""What must hold on every page, whichever app it belongs to."""

import ast
import re
from pathlib import Path

import polib
from django.conf import settings
from django.utils.translation.template import templatize

from accounts.models import Member
from operations.demo import filling
from tests.support.browser import PHONE, faults_of_each
from tests.support.fixtures import add_person
from tests.support.people import Person
from tests.support.routes import address, belongings, routes
from tests.support.server import natmem

SCRIPT = "'\"></textarea><script data-injected>alert(1)</script><img data-injected src=x>"
CATALOGUE = Path(settings.LOCALE_PATHS[0]) / "zh_Hans" / "LC_MESSAGES" / "django.po"


def html_of(person, things):
    """Each address that answers a GET with HTML, and that HTML. Dialogs are among them."""
    for route in sorted(set(routes())):
        if not route.startswith(("api/", "v1/", "mcp")):
            path = f"{address(route, things)}?record={things['record_id']}"
            response = person.pages.get(path)
            if response.status_code == 200 and response["Content-Type"].startswith("text/html"):
                yield path, response.text


def test_what_members_write_stays_text(db, visit, model):
    admin = add_person(SCRIPT, SCRIPT, is_admin=True)
    things = belongings(admin, SCRIPT, SCRIPT)
    model.answer = SCRIPT
    admin.say(f"Remember that {SCRIPT}", things["conversation_id"])
    pages = dict(html_of(admin, things)) | {"search": admin.read("/chat/", q=SCRIPT)}
    assert len([html for html in pages.values() if "data-injected" in html]) > 30
    assert [path for path, html in pages.items() if re.search("<(script|img) data-injected", html)] == []

    page = visit(admin, f"/?persona={things['persona_id']}")
    page.get_by_label("Message", exact=True).fill(f"What is my safe word? {SCRIPT}")
    page.keyboard.press("Enter")
    page.locator(".message.reply[aria-busy=false] .shown").wait_for()
    assert SCRIPT in page.locator(".bubble").inner_text()
    assert page.locator("[data-injected]").count() == 0


def test_no_page_has_a_serious_accessibility_fault_or_runs_off_the_screen(db, visit):
    admin = Person(filling.fill("a demo password")[0])
    things = belongings(admin, "Zanzibar", "A diary")
    things["conversation_id"] = admin.say("What is my locker code?")["conversation"]
    paths = [path for path, html in html_of(admin, things) if html.lstrip().startswith("<!doctype")]
    assert len(paths) > 30
    for language, screen in (("en", {}), ("zh-hans", PHONE)):
        Member.objects.update(language=language)
        assert faults_of_each(visit(admin, "/settings/", **screen), paths, with_axe=True) == []


def test_every_visible_string_has_its_chinese():
    def constants(source):
        return {
            node.args[0].value.replace("%%", "%")
            for node in ast.walk(ast.parse(source))
            if isinstance(node, ast.Call)
            and getattr(node.func, "id", "") in ("_", "gettext", "gettext_lazy", "ngettext")
            and isinstance(node.args[0], ast.Constant)
        }

    root = settings.ASSETS_DIR
    sources = [
        path.read_text()
        for app in (*settings.INSTALLED_APPS, "operations", "inference")
        for path in (root / app).rglob("*.py")
    ]
    literal = r"""\b(?:n?gettext|_)\(u?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
    for path in (root / "templates").rglob("*.html"):
        sources += [f"{call})" for call in re.findall(literal, templatize(path.read_text()))]
    wanted = set().union(*map(constants, sources))
    compiled = polib.mofile(CATALOGUE.with_suffix(".mo"))
    assert len(wanted) > 500
    assert wanted - {entry.msgid.replace("%%", "%") for entry in compiled} == set()
    assert {e.msgid: e.msgstr for e in compiled} == {e.msgid: e.msgstr for e in polib.pofile(CATALOGUE)}


def test_the_demo_fills_a_folder_of_its_own_and_refuses_a_real_one(ada, tmp_path):
    filled = natmem("demo", "--fill-only", NATMEM_DATA_DIR=tmp_path / "data")
    assert "Sign in to the demo as Maya" in filled.stdout, filled.stderr
    assert (tmp_path / "data-demo" / "postgres").exists()
    assert not (tmp_path / "data" / "postgres").exists()
    assert "holds a real installation" in natmem("demo", "--fill-only", "--folder", settings.DATA_DIR).stderr
