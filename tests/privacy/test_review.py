import pytest

from accounts import projects
from tests.privacy.steps import ago, file_request, hold, in_group, open_memory, share, sql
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


def test_an_opening_that_has_run_out_says_so_and_keeps_the_typed_correction(ada, ben):
    path = f"/admin/records/{ben.remember('I live in Leeds')}/correct/"
    open_memory(ada, ben)
    sql("UPDATE privacy_opening SET ends_at = %s", ago(0))
    asked = ada.htmx(path, text="I live in York").text
    assert "no longer open" in asked and "I live in York</textarea>" in asked and "Leeds" not in asked
    assert "no longer open" in ada.read(path.replace("correct", "forget"))
    assert "reason is empty" in ada.htmx(path, text="I live in York", reopen=ben.id, reason="").text
    ada.htmx(path, text="I live in York", reopen=ben.id, reason="Still at it")
    assert [each["text"] for each in ben.memories(status="active")] == ["I live in York"]
    assert "Still at it" in ben.read("/settings/privacy/")


def test_a_request_is_not_carried_out_on_less_than_its_page_showed(ada, ben):
    ada.converse("Theo has my ladder")
    ben.converse("Theo lent me his saw")
    request = file_request(ada, "erasure", names=["Theo"])
    open_memory(ada, ben)
    assert f'name="opened" value="{ben.id}"' in ada.read(f"{request}/")
    sql("UPDATE privacy_opening SET ends_at = %s", ago(0))
    assert "no longer open" in ada.htmx(f"{request}/carry-out/", all_mentions="on", opened=ben.id).text
    assert ada.call("GET", request)["status"] == "open"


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


def test_a_deleted_project_takes_all_that_was_shared_in_it(ada, ben, garden):
    in_group(ben, garden, "Remember that I planted leeks")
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
