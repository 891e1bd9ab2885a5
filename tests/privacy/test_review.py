import pytest

from accounts import projects
from tests.privacy.steps import ago, hold, open_memory, share, sql
from tests.support.people import tables_holding


def test_a_private_memory_is_closed_to_an_admin_without_a_reason(ada, ben):
    fact = ben.remember("I keep bees")
    assert "bees" not in ada.read(f"/admin/memory/{ben.id}/")
    assert ada.request("PATCH", f"/admin/memories/{fact}", {"text": "Wasps"}).status_code == 404
    assert "reason is empty" in ada.htmx("/admin/memory/open/", owner=ben.id, reason=" ").text


def test_an_opening_is_audited_and_shown_to_the_member(ada, ben):
    ben.remember("I keep bees")
    open_memory(ada, ben, "A complaint about hives")
    assert "I keep bees" in ada.read(f"/admin/memory/{ben.id}/")
    assert "A complaint about hives" in ben.read("/settings/privacy/")
    assert ada.call("GET", "/admin/audit", {"action": "memory.open"})["items"][0]["target_id"] == str(ben.id)
    assert tables_holding("complaint") == {"privacy_opening"}


def test_an_opening_ends_by_itself(ada, ben):
    ben.remember("I keep bees")
    open_memory(ada, ben)
    sql("UPDATE privacy_opening SET ends_at = %s", ago(0))
    assert "bees" not in ada.read(f"/admin/memory/{ben.id}/")


def test_an_opening_does_not_reach_the_admins_own_recall(ada, ben):
    ben.remember("I keep bees")
    open_memory(ada, ben)
    assert "bees" not in ada.recalled("Who keeps bees?")


def test_a_project_that_the_admin_is_not_in_needs_a_reason_too(ada, ben):
    project = projects.create(ben.member, "Surprise")
    share(ben, ben.remember("The party is on Friday"), project)
    ben.remember("I dread it", project_id=str(project.id))
    assert "Friday" not in ada.read(f"/admin/memory/{project.id}/")
    open_memory(ada, project, "Tidying up")
    page = ada.read(f"/admin/memory/{project.id}/")
    assert "Friday" in page and "dread" not in page
    assert "Tidying up" in ben.read("/settings/privacy/")


def test_an_admins_correction_is_a_new_version_and_a_deletion_takes_them_all(ada, ben):
    fact = ben.remember("I live in Leeds")
    open_memory(ada, ben)
    ada.call("PATCH", f"/admin/memories/{fact}", {"text": "I live in York"})
    assert {each["text"]: each["status"] for each in ben.memories()} == {
        "I live in York": "active",
        "I live in Leeds": "superseded",
    }
    ada.call("DELETE", f"/admin/memories/{fact}")
    assert ben.memories() == []


def test_a_reset_link_is_shown_to_its_member(ada, ben):
    ada.call("POST", f"/admin/members/{ben.id}/password-link")
    assert "made a link to reset your password" in ben.read("/settings/privacy/")


def test_a_deleted_project_takes_all_that_was_in_it(ada, ben, garden):
    ben.say("Remember that I planted leeks", project_id=str(garden.id))
    ben.remember("I keep bees")
    held = hold(ada, ben)
    assert "legal hold" in ada.request("DELETE", f"/admin/projects/{garden.id}").text
    ada.call("DELETE", held)
    ada.call("DELETE", f"/admin/projects/{garden.id}")
    assert not tables_holding("leeks") and not tables_holding("Garden")
    assert tables_holding("bees")


def test_the_overview_counts_all_members_and_quotes_none(ada, ben):
    ben.say("I keep bees")
    sql("UPDATE memories_record SET created_at = %s, review = 'doubtful'", ago(3))
    sql("UPDATE chat_message SET first_token_ms = 1500 WHERE first_token_ms IS NOT NULL")
    sql("UPDATE jobs_job SET state = 'failed', run_at = now() WHERE kind = 'index.embed'")
    figures, count = ada.call("GET", "/admin/overview"), len(ben.memories())
    assert figures["memories"]["by_day"][-5:] == figures["backlog"]["by_day"][-5:] == [0, count, count, count, count]
    assert (figures["first_word_seconds"]["now"], figures["failed_jobs"]["by_day"][-1]) == (1.5, 1)
    assert "bees" not in ada.read("/admin/")


@pytest.mark.parametrize("tab", ["members", "projects", "retention", "requests", "audit"])
def test_to_a_member_the_admin_pages_and_calls_do_not_exist(ada, ben, tab):
    assert ada.read(f"/admin/{tab}/") and ada.call("GET", f"/admin/{tab}") is not None
    assert ben.pages.get(f"/admin/{tab}/").status_code == ben.request("GET", f"/admin/{tab}").status_code == 404
