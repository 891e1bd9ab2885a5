import csv
import io

import pytest
from django.db import ProgrammingError

from accounts.models import AuditEntry
from privacy.retention import enforcing
from tests.privacy.steps import ago, hold, sql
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
    assert ada.pages.get("/admin/audit/", {"since": "soon"}).status_code == 422


def test_no_cell_of_the_export_is_a_formula(ada):
    add_person("=1+1 王").remember("I keep bees")
    text = ada.pages.get("/admin/audit/export/", {"action": "memory"}).getvalue().decode("utf-8-sig")
    [row] = csv.DictReader(io.StringIO(text))
    assert (row["actor"], row["action"]) == ("'=1+1 王", "memory.add")
