"""A hold holds."""

import pytest

from accounts import members, projects
from accounts.errors import Refused
from jobs.models import Lane
from personas import editing
from personas.models import Persona
from tests.privacy.steps import erase, file_request, hold
from tests.support.people import settle, tables_holding


@pytest.mark.parametrize("on", ["project", "member", "workspace"])
def test_a_conversation_cannot_be_moved_out_from_under_a_hold(ada, ben, garden, on):
    talk = ben.converse("I signed the contract", project_id=str(garden.id))["id"]
    held = hold(ada, {"project": garden, "member": ben, "workspace": None}[on])
    move = {"project_id": str(projects.get(ben.member).id)}
    assert "legal hold" in ben.request("PATCH", f"/conversations/{talk}", move).text
    assert "legal hold" in ben.request("DELETE", f"/conversations/{talk}").text
    ada.call("DELETE", held)
    ben.call("PATCH", f"/conversations/{talk}", move)


def test_a_held_persona_is_neither_unshared_nor_deleted(ada, ben):
    persona = editing.save(ben.member, Persona(name="Mira"), shared=True)
    hold(ada, projects.everyone(ada.member.workspace_id))
    assert "legal hold" in ben.request("DELETE", f"/personas/{persona.id}").text
    with pytest.raises(Refused, match="legal hold"):
        editing.save(ben.member, persona, shared=False)


@pytest.mark.parametrize("is_workspace_wide", [False, True])
def test_a_member_who_was_erased_under_a_hold_is_listed_so_and_cannot_come_back(ada, ben, no_scrub, is_workspace_wide):
    ben.converse("I signed the contract")
    held = hold(ada, None if is_workspace_wide else ben)
    erase(ada, file_request(ada, "erasure", ben))
    page = ada.read("/admin/members/")
    assert "Erased" in page and "Deactivated" not in page and "Reactivate" not in page
    assert [each["is_erased"] for each in ada.call("GET", "/admin/members")] == [False, True]
    assert "cannot come back" in ada.htmx(f"/admin/members/{ben.id}/active/", active="on").text
    assert "cannot come back" in ada.request("PATCH", f"/admin/members/{ben.id}", {"is_active": True}).text
    assert not members.named("Ben").is_active and tables_holding("contract")

    ada.call("DELETE", held)
    settle(Lane.UPKEEP)
    assert not tables_holding("contract") and "Ben" not in ada.read("/admin/members/")
