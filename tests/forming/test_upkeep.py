"""The scheduled pass, and `natmem rebuild`."""

from io import StringIO

import pytest

from accounts.errors import Refused
from jobs.models import Job
from memories.forming import upkeep
from memories.models import Record, Source
from natmem_site.management.commands import rebuild
from tests.forming.people import form, ledger, proposes, quotes, records, tell


def keep_up():
    upkeep.keep_up.handle(Job())


def run_rebuild(project=None):
    rebuild.Command(stdout=StringIO()).handle(user="Ada", project=project)


def test_a_one_off_expires_but_a_past_event_and_an_overdue_promise_do_not(ada):
    tell(ada, "My desk is B-12 for now", "My exam is on Friday", "I promised to return the drill by Friday")
    keep_up()
    assert [fact.status for fact in records(ada)] == ["expired", "active", "active"]


def test_duplicates_that_a_move_brings_together_become_one_fact_with_both_sources(ada, garden):
    tell(ada, "My dog is Bao", project_id=str(garden.id))
    moved = tell(ada, "My dog is Bao", on="2023-06-01")
    ada.call("PATCH", f"/conversations/{moved['id']}", {"project_id": str(garden.id)})
    keep_up()
    assert [len(quotes(fact)) for fact in records(ada, status="active")] == [2]


def test_a_repeated_fact_gains_importance_and_an_old_event_fades(ada):
    tell(ada, "I love jazz", "I love jazz", "My exam is on Friday")
    keep_up()
    keep_up()
    assert [round(fact.importance, 2) for fact in records(ada)] == [0.6, 0.3]


def test_messages_that_lost_their_job_are_taken_up(ada, staged):
    tell(ada, "I commute by tram")
    Job.objects.all().delete()
    upkeep.resume.handle(Job())
    form()
    assert "distil" in staged.stages


def test_a_rebuild_replaces_what_the_last_model_formed(ada, staged):
    proposes(staged, "I commute by tram", "commute", "tram", "Ada commutes by tram.")
    tell(ada, "I commute by tram", "I live in Leeds", "I live in York")
    form()
    proposes(staged, "I commute by tram", "commute", "tram", "Ada's commute is by tram.")
    run_rebuild()
    assert ledger(ada) == {
        "Ada's commute is by tram.": "active",
        "I live in Leeds": "superseded",
        "I live in York": "active",
    }


def test_a_rebuild_keeps_corrections_and_facts_whose_messages_have_expired(ada, staged):
    told = tell(ada, "My desk is B-12", "I live in Leeds", "Remember that I am left-handed")
    ada.call("PATCH", f"/memories/{records(ada, attribute='desk')[0].id}", {"text": "My desk is B-21"})
    with ada.scope():
        Source.objects.filter(id=told["message_ids"][1]).update(state="expired", text="")
    before = [(fact.id, fact.status) for fact in records(ada)]
    run_rebuild()
    assert [(fact.id, fact.status) for fact in records(ada)] == before


def test_a_rebuild_revives_nothing_that_was_forgotten(ada, staged):
    staged.answers["narrate"] = {"narrative": "Ada booked flight 212.", "cue": "travel"}
    tell(ada, "I live in Leeds")
    tell(ada, "booked flight 212")
    form()
    for record in records(ada) + records(ada, "episode"):
        ada.call("DELETE", f"/memories/{record.id}")
    run_rebuild()
    assert records(ada) + records(ada, "episode") == []


def test_a_rebuild_on_the_starter_keeps_what_a_real_model_formed(ada, staged, model):
    proposes(staged, "I commute by tram", "commute", "tram", "Ada commutes by tram.")
    tell(ada, "I commute by tram")
    form()
    model.is_starter = True
    run_rebuild()
    assert [(fact.origin, fact.status) for fact in records(ada)] == [(Record.Origin.MODEL, "active")]


def test_after_a_rebuild_forgetting_still_finds_a_reply_that_repeated_the_fact(ada, staged):
    tell(ada, "My locker code is K-4719")
    form()
    staged.answers["other"] = "It is K-4719."
    reply = ada.say("What is my locker code?")
    run_rebuild()
    ada.call("DELETE", f"/memories/{records(ada)[0].id}")
    assert ada.log(reply["conversation"])[-1]["text"] == "▨" * len("It is K-4719.")


def test_a_rebuild_of_an_unknown_project_names_the_choices(ada, garden):
    with pytest.raises(Refused, match=r"no project named Gardn(.|\n)*Garden"):
        run_rebuild("Gardn")
