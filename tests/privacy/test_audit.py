import ast
import csv
import io
import re
from typing import get_args

import pytest
from django.conf import settings
from django.db import ProgrammingError

from accounts.models import AuditEntry, Member
from memories.actions import review
from memories.models import Record
from privacy.auditing import chain, listing, wording
from privacy.retention import enforcing
from tests.privacy.steps import ago, file_request, hold, open_memory, sql
from tests.support.fixtures import add_person
from tests.support.server import natmem


def broken_at(admin):
    return admin.call("GET", "/admin/audit/verify")["broken_at"]


def with_an_old_start(admin):
    """Entries that are truly a year old, and chained as such."""
    for _ in range(3):
        with admin.scope():
            AuditEntry.objects.create(workspace_id=admin.member.workspace_id, action="old", created_at=ago(365))
    admin.call("PUT", "/admin/retention", {"days": {"audit_log": 30}})


def test_the_app_can_neither_change_nor_delete_an_entry(ada):
    for change in (lambda rows: rows.update(action="x"), lambda rows: rows.delete()):
        with pytest.raises(ProgrammingError, match="permission denied"), ada.scope():
            change(AuditEntry.objects.all())


@pytest.mark.parametrize(
    ("tampering", "found_at"),
    [
        ("UPDATE accounts_auditentry SET details = '{\"admin\": false}' WHERE number = 2", 2),
        ("DELETE FROM accounts_auditentry WHERE number = 2", 3),
        ("DELETE FROM accounts_auditentry WHERE number = 1", 2),
    ],
)
def test_verifying_finds_where_the_log_was_tampered_with(ada, tampering, found_at):
    assert broken_at(ada) is None
    sql(tampering)
    assert broken_at(ada) == found_at


def test_the_command_fails_on_a_log_that_was_cut_short(ada):
    digest = ada.call("GET", "/admin/audit/verify")["latest_digest"]
    assert natmem("audit", "verify", "--includes", digest).returncode == 0
    sql("DELETE FROM accounts_auditentry WHERE digest = %s", digest)
    assert "cut short" in natmem("audit", "verify", "--includes", digest).stderr


def test_a_pruned_log_still_verifies(ada):
    sql("DELETE FROM accounts_auditentry")
    with_an_old_start(ada)
    assert enforcing.enforce(ada.member.workspace_id) == {"audit_log": 3}
    assert broken_at(ada) is None
    sql("DELETE FROM accounts_auditentry WHERE number = 4")
    assert broken_at(ada) == 5


def test_any_hold_stops_the_pruning(ada, ben):
    sql("DELETE FROM accounts_auditentry")
    with_an_old_start(ada)
    hold(ada, ben)
    assert enforcing.enforce(ada.member.workspace_id) == {}


def test_the_filters_narrow_the_log(ada, ben):
    for person in (ada, ben):
        person.remember("I keep bees")
    wanted = {"actor_id": str(ben.id), "action": "memory"}
    assert [each["action"] for each in ada.call("GET", "/admin/audit", wanted)["items"]] == ["memory.add"]
    assert ada.call("GET", "/admin/audit", {"until": ago(2).date()})["count"] == 0


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"since": "soon"}, "That is no date"),
        ({"owner_id": "me"}, "not valid"),
        ({"since": "2026-02-01", "until": "2026-01-01"}, "ends before it begins"),
    ],
)
def test_a_bad_filter_gets_a_message_in_the_form_which_keeps_the_others(ada, query, message):
    for path in ("/admin/audit/", "/admin/audit/export/"):
        form = re.search(
            '<form class="audit-filters.*?</form>',
            ada.pages.get(path, query | {"action": "hold"}, follow=True).text,
            re.S,
        )[0]
        assert message in form and 'value="hold" selected' in form


def test_no_cell_of_the_export_is_a_formula(ada):
    add_person("=1+1 王").remember("I keep bees")
    text = ada.pages.get("/admin/audit/export/", {"action": "memory"}).getvalue().decode("utf-8-sig")
    [row] = csv.DictReader(io.StringIO(text))
    assert (row["actor"], row["action"]) == ("'=1+1 王", "memory.add")


def test_every_cell_of_the_export_is_quoted(ada):
    add_person("a;=3+3;b").remember("I keep bees")
    text = ada.pages.get("/admin/audit/export/").getvalue().decode("utf-8-sig")
    assert '"a;=3+3;b"' in text
    assert all(re.fullmatch(r'"([^"]|"")*"(,"([^"]|"")*")*', line) for line in text.splitlines())


# How the actions end whose names the code puts together.
ENDINGS = {
    "conversation.": ["pinned_by", "archived_by"],
    "import.": re.findall(r'_changing\(member, run, "(\w+)"', (settings.ASSETS_DIR / "imports/actions.py").read_text()),
    "memory.review_": get_args(review.Choice),
    "memory.promise_": Record.Promise.values,
    "request.": ["done", "declined", "withdrawn"],
    "cross.": ["preview", "forget"],
}


def names_from(expression):
    match expression:
        case ast.IfExp(body=one, orelse=other):
            return names_from(one) | names_from(other)
        case ast.JoinedStr([ast.Constant(start), *_]):
            return {start + each for each in ENDINGS[start]}
    return {expression.value}


def loggable_actions():
    """Read from the source, so that a new action without a sentence fails here."""
    actions = {chain.PRUNE}
    packages = [marker.parent for marker in settings.ASSETS_DIR.glob("*/__init__.py") if marker.parent.name != "tests"]
    for path in (path for package in packages for path in package.rglob("*.py")):
        text = path.read_text()
        for call in ast.walk(ast.parse(text)) if "audit" in text else ():
            match call:
                case ast.Call(func=ast.Attribute(ast.Name("audit"), "record") | ast.Name("record"), args=[name, *_]):
                    actions |= names_from(name)
                case ast.Call(func=ast.Attribute(ast.Name("audit"), "crossing"), args=[_, ast.Constant(purpose), *_]):
                    actions.add(f"cross.{purpose}")
    return actions


@pytest.mark.parametrize(("language", "pattern"), [("en", r"Ada [a-z][^%]+\."), ("zh-hans", "Ada ?[一-鿿][^%]+。")])
def test_every_action_that_can_be_logged_reads_as_a_sentence_under_a_topic(ada, ben, garden, language, pattern):
    actions = loggable_actions()
    assert actions >= wording.SENTENCES.keys() | wording.SWITCHES.keys()
    assert [each for each in actions if not each.startswith(tuple(wording.TOPICS))] == []
    assert actions - wording.SENTENCES.keys() - wording.SWITCHES.keys() == set()

    sql("DELETE FROM accounts_auditentry")
    # A template would take each of the first three for a method of the details.
    details = {"items": 2, "keys": 1, "values": None, "member": str(ben.id), "project": str(garden.id)}
    common = {"workspace_id": ada.member.workspace_id, "actor_id": ada.id}
    variants = [(garden.id, details), (ada.id, {"on": True, "admin": True}), (None, {})]
    with ada.scope():
        AuditEntry.objects.bulk_create(
            AuditEntry(action=action, target_id=target, details=given, **common)
            for action in [*actions, "gone"]
            for target, given in variants
        )
    Member.objects.update(language=language)
    pages = "".join(ada.read("/admin/audit/", page=number) for number in range(1, len(actions) * 3 // 100 + 2))
    sentences = re.findall('class="sentence">(.*?)<', pages)
    assert len(sentences) >= len(actions) * 3
    assert [each for each in sentences if not re.fullmatch(pattern, each)] == []


def told(admin, **wanted):
    with admin.scope():
        return [(line.sentence, line.whose) for line in listing.lines(listing.AuditFilter(**wanted).entries())]


def test_the_log_says_whose_data_was_touched_and_by_whom(ada, ben):
    home, allergy = ben.remember("I live in Leeds"), ben.remember("I am allergic to nuts")
    ada.remember("I keep bees")
    open_memory(ada, ben)
    ada.call("PATCH", f"/admin/memories/{home}", {"text": "I live in York"})
    ada.call("DELETE", f"/admin/memories/{allergy}")
    assert ada.request("POST", f"{file_request(ada, 'access', ben)}/copy", {}).status_code == 200
    hers = told(ada, owner_id=ben.id, actor_id=ada.id)
    for sentence in ("corrected a memory", "deleted from memory", "exported the data of Ben", "read an opened memory"):
        assert (f"Ada {sentence}.", ["Ben"]) in hers
    assert not [each for each in hers if "added a memory" in each[0]]
    assert told(ada, actor_id=ben.id, action="member.export") == []
