"""Finds every deletion in the source, and fails on one that could take content without asking the holds."""

import ast
import re
import tomllib
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured

from accounts import wiring
from accounts.errors import Refused
from accounts.scope import space_scope
from memories import actions
from memories.forming import rebuild
from memories.models import Record
from privacy import holds
from tests.forming.people import ledger, records, tell

ROOT = Path(__file__).parents[2]
THE_WAY = "memories/forgetting/removal.py"
# What each file may delete by itself, as a pattern for the deleting expression. None of it is members' content.
WITHOUT_CONTENT = {
    "accounts/projects.py": "row",
    "accounts/roles.py": "Session|token",
    "accounts/second_factor.py": "TOTPDevice|StaticDevice",
    "accounts/tokens.py": "token",
    "agenda/addresses.py": "address",
    "agenda/notices.py": "service|address",
    "chat/rehoming.py": "DeletedProject",
    "imports/actions.py": "Import",
    "imports/erasing.py": "runs",
    "imports/undoing.py": "Addition",
    "jobs/worker.py": "_claimed",
    "memories/forgetting/graph.py": "Edge",
    "memories/index/embedding.py": "Backlog",
    "memories/index/rereading.py": "Posting|StoredReading",
    "memories/index/vectors.py": ".DELETE FROM",
    "memories/migrations/0003_keeping_up.py": ".DELETE FROM jobs_job",
    "natmem_site/operating/installation.py": "Trial",
    "natmem_site/operating/sign_ins.py": "Session",
    # A restore's new database, which has only what migrations put there.
    "operations/backups/load.py": ".TRUNCATE",
    "operations/backups/replay/deletions.py": "Edge",
    "operations/backups/replay/requests.py": "Hold|Period",
    "operations/backups/replay/rights.py": "tokens|membership|ways",
    "privacy/auditing/chain.py": "log",
    "privacy/holds.py": "hold",
    "privacy/invitations.py": "Invitation|.*invitation_id",
    "privacy/requests/erasure.py": "failure",
    # Edges, and index rows that are made again at once.
    "privacy/requests/handover.py": "Edge|table",
    "privacy/requests/remains.py": "tokens|.*notices|Invitation|Membership|Job",
    "privacy/requests/restriction.py": "request.restricted",
    "privacy/retention/periods.py": "Period",
    "privacy/scrub/database.py": ".DELETE FROM pg_statistic",
    "privacy/scrub/pipeline.py": "Scrub",
    # The project and its spaces, once they are empty.
    "privacy/teams.py": "Job|project",
}


def deletions():
    for package in tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["root_packages"]:
        for path in (ROOT / package).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                is_call = isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("delete", "_raw_delete")
                is_sql = isinstance(node, ast.Constant) and re.search(r"DELETE FROM|TRUNCATE", str(node.value))
                if is_sql or (is_call and (not node.args or node.func.attr == "_raw_delete")):
                    yield str(path.relative_to(ROOT)), ast.unparse(node)


def test_content_is_deleted_in_one_way_only():
    others = [(path, code) for path, code in deletions() if path != THE_WAY]
    assert [each for each in others if not re.match(WITHOUT_CONTENT.get(each[0], "$"), each[1])] == []
    assert WITHOUT_CONTENT.keys() == {path for path, _ in others}


@pytest.mark.parametrize(
    "delete",
    [
        lambda fact: actions.forget(actions.Target(records=[fact.id]), None),
        lambda fact: actions.remove(actions.Fallout(records={fact.id: fact})),
        lambda fact: actions.remove_rows(Record.objects.all()),
        lambda fact: rebuild.clear(fact.space, has_real_model=True),
    ],
)
def test_a_hold_is_checked_though_nobody_is_acting(ada, ben, delete):
    tell(ben, "I live in Leeds")
    holds.place(ada.member, ben.member, "A dispute")
    [fact] = records(ben)
    with ben.scope(), space_scope(fact.space), pytest.raises(Refused, match="legal hold"):
        delete(fact)
    assert ledger(ben) == {"I live in Leeds": "active"}


def test_natmem_does_not_start_with_a_need_unmet(monkeypatch):
    monkeypatch.setattr(actions.holds_in_force, "provider", None)
    with pytest.raises(ImproperlyConfigured, match="holds_in_force"):
        wiring.require_all()
