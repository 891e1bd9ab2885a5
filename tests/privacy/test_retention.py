import pytest

from jobs import worker
from jobs.models import Job, Lane
from memories.models import Record, Source
from privacy.retention import enforcing
from tests.privacy.steps import ago, hold, in_group, said, share, sql
from tests.support.people import tables_holding


def policy(project=None, **days):
    return {"project_id": project and str(project.id), "days": days}


def enforce(admin, project=None, **days):
    admin.call("PUT", "/admin/retention", policy(project, **days))
    return dict(enforcing.enforce(admin.member.workspace_id))


def age(memory_id, days):
    sql("UPDATE memories_record SET said_at = %s, created_at = %s WHERE id = %s", ago(days), ago(days), memory_id)


def facts(person, **query):
    return {each["text"] for each in person.memories(kind="fact", **query)}


def test_when_a_log_expires_its_words_go_and_its_facts_stay(ada, ben):
    talk = ben.converse(said("What a drizzly day. I live in Leeds.", 40), said("Nice weather now", 1), distill=True)
    learnt = facts(ben)
    assert enforce(ada, chat_logs=30) == {"chat_logs": 1}
    assert not tables_holding("drizzl")
    assert learnt and facts(ben) == learnt
    assert [each["text"] for each in ben.log(talk["id"]) if each["text"]] == ["Nice weather now"]
    ben.call("DELETE", f"/conversations/{talk['id']}")
    assert facts(ben) == set()


def test_a_conversation_goes_with_its_last_message(ada):
    talk = ada.converse(said("What a drizzly day", 40), title="Puddles")
    enforce(ada, chat_logs=30)
    assert ada.request("GET", f"/conversations/{talk['id']}/messages").status_code == 404
    assert not tables_holding("Puddles")


def test_a_summary_goes_with_its_log(ada):
    talk = ada.converse(said("What a drizzly day", 40), said("Nice weather now", 1))
    with ada.scope():
        Record.objects.create(space=ada.space, kind="summary", text="It was drizzly", conversation_id=talk["id"])
    enforce(ada, chat_logs=30)
    assert not tables_holding("drizzly")


def test_a_project_follows_the_workspace_unless_it_has_its_own_period(ada, garden):
    ada.converse(said("Personal drizzle", 40))
    ada.converse(said("Garden leeks", 40), project_id=str(garden.id))
    ada.call("PUT", "/admin/retention", policy(garden, chat_logs=None))
    enforce(ada, chat_logs=30)
    assert tables_holding("leeks") and not tables_holding("drizzle")
    enforce(ada, garden, facts=10)
    assert not tables_holding("leeks")


def test_the_preview_counts_what_a_run_removes_and_removes_nothing(ada, ben):
    ada.converse(said("one", 40), said("two", 35), said("three", 5))
    ben.converse(said("four", 40))
    hold(ada, ben)
    effects = ada.call("POST", "/admin/retention/preview", policy(chat_logs=30))
    assert [each for each in effects if each["removed"]] == [{"kind": "chat_logs", "removed": 2, "held": 1}]
    assert enforcing.enforce(ada.member.workspace_id) == {}
    assert enforce(ada, chat_logs=30) == {"chat_logs": 2}


def test_an_old_fact_goes_with_its_history_and_none_comes_back(ada):
    first = ada.remember("I live in Leeds")
    age(ada.call("PATCH", f"/memories/{first}", {"text": "I live in York"})["id"], 400)
    ada.remember("I keep bees")
    effects = ada.call("POST", "/admin/retention/preview", policy(facts=365))
    promised = {each["kind"]: each["removed"] for each in effects if each["removed"]}
    assert enforce(ada, facts=365) == promised == {"facts": 1, "superseded": 1}
    assert facts(ada) == {"I keep bees"}


def test_a_version_that_is_due_twice_is_counted_once(ada):
    age(ada.call("PATCH", f"/memories/{ada.remember('I live in Leeds')}", {"text": "I live in York"})["id"], 400)
    sql("UPDATE memories_record SET status_changed_at = %s", ago(400))
    effects = ada.call("POST", "/admin/retention/preview", policy(facts=365, superseded=30))
    promised = {each["kind"]: each["removed"] for each in effects if each["removed"]}
    assert enforce(ada, facts=365, superseded=30) == promised == {"facts": 1, "superseded": 1}


def test_for_ever_overrules_the_days_that_are_still_in_the_field(ada, garden):
    ada.call("PUT", "/admin/retention", policy(garden, chat_logs=10))
    ada.htmx("/admin/retention/save/", of=garden.id, chat_logs="10", chat_logs_for_ever="on")
    assert policy(garden, chat_logs=None) in ada.call("GET", "/admin/retention")


def test_a_project_can_keep_for_ever_before_the_workspace_has_a_period(ada, garden):
    ada.converse(said("Garden leeks", 40), project_id=str(garden.id))
    page = ada.read("/admin/retention/", of=garden.id)
    assert 'name="chat_logs_for_ever"' in page and 'placeholder="For ever"' not in page
    ada.htmx("/admin/retention/save/", of=garden.id, chat_logs="", chat_logs_for_ever="on")
    assert enforce(ada, chat_logs=30) == {}


def test_a_run_is_refused_while_the_form_has_periods_that_are_not_saved(ada):
    ada.call("PUT", "/admin/retention", policy(facts=10, chat_logs=None))
    for typed in ("20", ""):
        assert "not saved" in ada.htmx("/admin/retention/run/", of="", facts=typed).text
    assert not Job.objects.filter(kind=enforcing.on_demand.name)
    assert "Removing what is due" in ada.htmx("/admin/retention/run/", of="", facts="10").text


def test_a_fact_that_is_pinned_or_was_said_again_stays(ada):
    pinned = ada.remember("I am allergic to nuts")
    age(pinned, 400)
    sql("UPDATE memories_record SET pinned = true WHERE id = %s", pinned)
    for days in (400, 2):
        ada.converse(said("Remember that I keep bees", days), distill=True)
    sql("UPDATE memories_record SET said_at = %s WHERE kind = 'fact'", ago(400))
    assert enforce(ada, facts=365) == {}


def test_a_shared_copy_has_its_own_projects_period(ada, garden):
    fact = ada.remember("The shed leaks")
    age(share(ada, fact, garden), 400)
    age(fact, 400)
    ada.call("PUT", "/admin/retention", policy(garden, facts=None))
    assert enforce(ada, facts=365) == {"facts": 1}
    assert facts(ada, project_id=str(garden.id)) == {"The shed leaks"}


@pytest.mark.parametrize(
    ("period", "kind", "status"),
    [("episodes", "episode", "active"), ("superseded", "fact", "superseded"), ("quarantine", "fact", "quarantined")],
)
def test_each_period_removes_its_own_kind_alone(ada, period, kind, status):
    rows = {("episode", "active"), ("fact", "active"), ("fact", "superseded"), ("fact", "quarantined")}
    with ada.scope():
        for each in rows:
            times = {"said_at": ago(40), "created_at": ago(40)}
            Record.objects.create(space=ada.space, kind=each[0], status=each[1], text="Rain", **times)
    assert enforce(ada, **{period: 30}) == {period: 1}
    assert {(each["kind"], each["status"]) for each in ada.memories()} == rows - {(kind, status)}


def test_an_old_document_is_deleted(ada):
    with ada.scope():
        for text, days in (("Old lease", 40), ("New lease", 1)):
            Source.objects.create(space=ada.space, kind="document", text=text, created_at=ago(days))
    assert enforce(ada, documents=30) == {"documents": 1}
    assert tables_holding("New lease") and not tables_holding("Old lease")


def test_a_hold_on_a_member_covers_their_words_in_a_group(ada, ben, garden):
    ada.say("I planted leeks", in_group(ben, garden, "The shed leaks"))
    sql("UPDATE memories_source SET said_at = %s", ago(40))
    held = hold(ada, ben)
    enforce(ada, chat_logs=30)
    assert tables_holding("shed leaks") and not tables_holding("leeks")
    ada.call("DELETE", held)
    enforce(ada, chat_logs=30)
    assert not tables_holding("shed leaks")


def test_a_member_cannot_delete_what_a_hold_covers(ada, ben):
    talk, free = ben.converse("I signed the contract"), ada.converse("I did not")
    hold(ada, ben)
    assert "legal hold" in ben.request("DELETE", f"/conversations/{talk['id']}").text
    assert len(ben.log(talk["id"])) == 1
    ada.call("DELETE", f"/conversations/{free['id']}")


def test_the_schedule_catches_up_after_downtime_in_batches(ada, cyd, monkeypatch):
    monkeypatch.setattr(enforcing, "BATCH", 2)
    ada.converse(*(said(f"drizzle {days}", days) for days in range(40, 45)))
    cyd.converse(said("Another workspace", 40))
    ada.call("PUT", "/admin/retention", policy(chat_logs=30))
    worker.schedule_periodic(Lane.UPKEEP)
    Job.objects.filter(kind="privacy.retention").update(run_at=ago(20))
    worker.run_next(Lane.UPKEEP)
    assert tables_holding("Another workspace") and not tables_holding("drizzle")
    assert "Chat logs and their summaries: 5" in ada.read("/admin/retention/")


@pytest.mark.parametrize("days", ["0", "-1", "1.5", "soon", "36501"])
def test_a_period_that_is_no_number_of_days_is_refused(ada, days):
    assert "whole number of days" in ada.htmx("/admin/retention/save/", facts=days).text
