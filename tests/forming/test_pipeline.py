"""The background jobs, with a model that says what each test tells it to."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import AuditEntry, Member
from inference.choices import Plan
from inference.engines import ModelError
from jobs import queue, worker
from jobs.models import Job, Lane
from memories.forming import upkeep
from memories.index.engines import models
from memories.ledger import form_again
from memories.models import Source
from tests.forming.people import form, judges, ledger, proposes, quotes, records, tell
from tests.forming.talk import NOTHING, proposal
from tests.support.people import settle

TRIP = {"narrative": "Ada booked flight 212 to Oslo.", "cue": "travel plans"}


def learn_commute(ada, staged, vehicle="tram", attribute="commute", words="I commute by", on="2023-05-07"):
    proposes(staged, f"{words} {vehicle}", attribute, vehicle, f"Ada commutes by {vehicle}.")
    told = tell(ada, f"{words} {vehicle}, any podcast ideas?", on=on)
    form()
    return told


def test_talk_becomes_an_episode_and_a_quoted_fact(ada, staged):
    staged.answers["narrate"] = TRIP
    proposes(staged, "booked flight 212 to Oslo", "trip", "Oslo", "Ada booked flight 212 to Oslo.", category="event")
    told = tell(ada, "just booked flight 212 to Oslo", "A: Have a good trip")
    form()
    [episode], [fact] = records(ada, "episode", status="active"), records(ada, status="active")
    assert {str(edge.parent_id) for edge in quotes(episode)} == set(told["message_ids"])
    assert [(edge.start, edge.end) for edge in quotes(fact)] == [(5, 30)]
    assert ada.call("GET", "/status")["distilling"] == 0


def test_calls_that_cannot_matter_are_skipped_and_the_rest_are_counted(ada, staged):
    learn_commute(ada, staged)
    with ada.scope():
        counts = AuditEntry.objects.get(action="memory.form").details
    assert staged.stages == ["narrate", "distil"]
    assert counts["distil.calls"] == counts["facts.kept"] == 1
    assert counts["distil.prompt_tokens"] > 0


def test_the_direct_mode_only_distils(ada, staged, monkeypatch):
    monkeypatch.setattr(models(), "plan", lambda: Plan(forming="direct"))
    learn_commute(ada, staged)
    assert (staged.stages, ledger(ada)) == (["distil"], {"Ada commutes by tram.": "active"})


def test_small_talk_costs_no_call_and_leaves_no_fact(ada, staged):
    tell(ada, *["嗯", "A: You love tea!", "lol", "谢谢", "ok"] * 10)
    form()
    assert (staged.stages, ledger(ada), ada.call("GET", "/status")["distilling"]) == ([], {}, 0)


def test_the_prediction_is_made_without_the_messages_and_shown_to_distilling(ada, staged):
    tell(ada, "I live in Leeds")
    form()
    staged.answers |= {"narrate": TRIP, "predict": {"prediction": "Ada lives in Leeds."}}
    tell(ada, "booked flight 212 to Oslo. My seat is 14C. is it far, living in Leeds?")
    form()
    prompts = dict(staged.prompts)
    assert not re.search("Oslo|14C", prompts["predict"])
    assert "Ada lives in Leeds." in prompts["distil"]
    assert not re.search("[0-9a-f]{8}-", "".join(prompts.values()))


def test_an_episode_that_goes_on_is_joined_and_rests_on_all_its_messages(ada, staged):
    joined = "Ada booked flight 212 to Oslo, and then a hotel in Oslo."
    staged.answers["narrate"] = TRIP
    tell(ada, "booked flight 212 to Oslo")
    form()
    staged.answers["narrate"] = {"narrative": "Ada booked a hotel in Oslo.", "cue": "travel plans"}
    staged.answers["integrate"] = {"continues": 1, "narrative": joined}
    tell(ada, "booked a hotel in Oslo", on="2023-05-08")
    form()
    [episode] = records(ada, "episode", status="active")
    assert (episode.text, len(quotes(episode))) == (joined, 2)


def test_a_live_conversation_is_formed_when_it_goes_quiet_or_fills_a_window(ada, staged):
    conversation = ada.say("question 0")["conversation"]
    due = Job.objects.filter(kind="forming.form", run_at__lte=timezone.now() + timedelta(seconds=60))
    assert not due.exists()
    for number in range(1, 10):
        ada.say(f"question {number}", conversation)
    assert due.exists()
    assert set(staged.stages) == {"other"}


def test_a_relative_date_is_resolved_from_the_message_in_the_members_zone(ada, staged):
    Member.objects.filter(id=ada.id).update(time_zone="Asia/Shanghai")
    proposes(staged, "昨天我去了杭州", "行程", "杭州", "Ada昨天去了杭州。", category="event")
    ada.converse({"role": "user", "text": "昨天我去了杭州", "time": "2023-05-06T17:00:00Z"}, distill=True)
    form()
    [fact] = records(ada)
    assert (fact.text, fact.holds_from.isoformat()) == ("Ada昨天（2023-05-06）去了杭州。", "2023-05-05T16:00:00+00:00")


def test_a_wrong_merge_loses_nothing(ada, staged):
    learn_commute(ada, staged)
    judges(staged, "merge")
    learn_commute(ada, staged, "ferry", on="2023-06-01")
    assert [len(quotes(fact)) for fact in records(ada, status="active")] == [1, 1]


def test_a_rewording_merges_into_the_fact_that_it_repeats(ada, staged):
    learn_commute(ada, staged)
    judges(staged, "merge")
    learn_commute(ada, staged, attribute="way to work", on="2023-06-01")
    assert [len(quotes(fact)) for fact in records(ada)] == [2]


def test_a_one_off_does_not_override_a_standing_rule(ada, staged):
    judges(staged, "conflict")
    for words, language, day in [
        ("Reports go out", "English", "01"),
        ("just this once, reports go out", "Chinese", "02"),
    ]:
        proposes(
            staged,
            f"{words} in {language}",
            "default report language",
            language,
            f"Ada's reports go out in {language}.",
        )
        tell(ada, f"{words} in {language}", on=f"2023-05-{day}")
        form()
    assert [(fact.status, fact.lasting) for fact in records(ada)] == [("active", True), ("active", False)]


def test_a_fact_that_the_prediction_filters_out_still_gains_a_source(ada, staged):
    learn_commute(ada, staged)
    staged.answers["distil"] = {"facts": [], "updates": [{"fact": 1, "change": "repeated", "quote": "my tram commute"}]}
    tell(ada, "read a whole book on my tram commute", on="2023-06-01")
    form()
    assert [len(quotes(fact)) for fact in records(ada)] == [2]


def test_the_model_finding_what_a_rule_found_adds_no_second_fact(ada, staged):
    proposes(staged, "I'm allergic to peanuts", "food intolerance", "peanuts", "Ada is allergic to peanuts.")
    tell(ada, "I'm allergic to peanuts")
    form()
    assert ledger(ada) == {"I'm allergic to peanuts": "active"}


def test_the_model_does_not_bring_back_a_denied_fact(ada, staged):
    proposes(staged, "I use KeePass", "password manager", "KeePass", "Ada uses KeePass.")
    tell(ada, "I use KeePass", "That's wrong, I never did")
    form()
    assert ledger(ada) == {"I use KeePass": "retracted"}


@pytest.mark.parametrize(("words", "change"), [("gave it back", "kept"), ("can't return the drill", "dropped")])
def test_talk_settles_a_promise(ada, staged, words, change):
    tell(ada, "I promised to return the drill by Friday")
    form()
    staged.answers["distil"] = {"facts": [], "updates": [{"fact": 1, "change": change, "quote": words}]}
    tell(ada, words, on="2023-05-10")
    form()
    assert [fact.promise for fact in records(ada)] == [change]


def test_the_shared_copy_of_a_promise_that_talk_settles_is_no_longer_current(ada, ben, staged):
    tell(ada, "I promised to return the drill by Friday")
    form()
    ada.call("POST", f"/memories/{records(ada)[0].id}/share", {})
    staged.answers["distil"] = {"facts": [], "updates": [{"fact": 1, "change": "kept", "quote": "gave the drill back"}]}
    tell(ada, "gave the drill back", on="2023-05-10")
    form()
    assert [fact.status for fact in records(ben)] == ["superseded"]


def test_running_a_job_again_changes_nothing(ada, staged):
    staged.answers["narrate"] = {"narrative": "Ada commutes by tram.", "cue": "commuting"}
    told = learn_commute(ada, staged)
    before = ada.memories()
    with ada.scope():
        form_again(told["message_ids"], with_facts=True)
    form()
    assert staged.stages.count("distil") == 2
    assert ada.memories() == before


def test_a_job_whose_source_is_deleted_meanwhile_reads_no_further_and_writes_nothing(ada, staged):
    told = tell(ada, "booked flight 212 to Oslo")

    def narrate_and_delete(prompt):
        ada.call("DELETE", f"/messages/{told['message_ids'][0]}")
        return TRIP

    staged.answers["narrate"] = narrate_and_delete
    form()
    assert staged.stages[-1] == "narrate"
    assert ada.memories() == []


def test_an_episode_that_loses_a_message_is_formed_again_without_it(ada, staged):
    staged.answers["narrate"] = TRIP | {"narrative": "Ada booked flight 212 to Oslo. Ada packed the red scarf."}
    told = tell(ada, "booked flight 212 to Oslo", "packed the red scarf")
    form()
    ada.call("DELETE", f"/messages/{told['message_ids'][0]}")
    form()
    assert ledger(ada, "episode") == {"Ada packed the red scarf.": "active"}


@pytest.mark.parametrize("fault", ["", '{"facts": [{"quote": "cut', ModelError("The server said no.")])
def test_a_failed_call_is_shown_as_failed_and_can_be_retried(ada, staged, fault):
    staged.answers["distil"] = fault
    tell(ada, "I commute by tram")
    form()
    assert ada.call("GET", "/status")["failed"] == 1
    proposes(staged, "I commute by tram", "commute", "tram", "Ada commutes by tram.")
    queue.retry_failures(ada.member)
    form()
    assert ledger(ada) == {"Ada commutes by tram.": "active"}


def test_a_window_that_fails_does_not_hold_up_the_next(ada, staged):
    staged.answers["distil"] = lambda prompt: "" if "poison" in prompt else NOTHING["distil"]
    tell(ada, "poison", *["ok"] * 39, "something else")
    form()
    with ada.scope():
        assert Source.objects.get(text="something else").forming == "done"


def test_pausing_stops_what_was_already_waiting(ada, staged):
    tell(ada, "I commute by tram")
    Member.objects.filter(id=ada.id).update(learning_paused=True)
    form()
    assert staged.stages == []


def test_the_starters_proposals_await_review_and_are_formed_again_by_a_real_model(ada, staged, model):
    model.is_starter = True
    staged.answers["narrate"] = {"narrative": "Ada commutes by tram.", "cue": "commuting"}
    learn_commute(ada, staged)
    assert {(r.status, r.review) for r in records(ada) + records(ada, "episode")} == {("quarantined", "starter")}
    model.is_starter = False
    upkeep.resume.handle(Job())
    form()
    for kind in ("fact", "episode"):
        assert [(r.origin, r.status) for r in records(ada, kind)] == [("starter", "expired"), ("model", "active")]


def test_among_many_facts_the_model_is_shown_the_related_ones(ada, staged):
    tell(
        ada,
        "I'm allergic to shellfish",
        *(f"My locker {letter} code is K-{n}0" for n, letter in enumerate("bcefghjklnpq")),
    )
    form()
    settle()
    tell(ada, "is there a seafood restaurant that could cook for me safely?", on="2023-06-01")
    form()
    known = re.findall(r'\d+\. about "Ada".*', staged.prompts[-1][1])
    assert known == ['1. about "Ada": "I\'m allergic to shellfish"']


def test_the_rules_mode_calls_no_model_and_its_messages_are_formed_once_that_changes(ada, staged, monkeypatch):
    with monkeypatch.context() as slow:
        slow.setattr(models(), "plan", lambda: Plan(forming="rules"))
        learn_commute(ada, staged)
    assert (staged.stages, ada.call("GET", "/status")["distilling"]) == ([], 0)
    upkeep.resume.handle(Job())
    form()
    assert ledger(ada) == {"Ada commutes by tram.": "active"}


def test_a_denied_fact_does_not_live_on_in_an_episode(ada, staged):
    staged.answers["narrate"] = {"narrative": "Ada uses KeePass.", "cue": "passwords"}
    tell(ada, "I use KeePass")
    form()
    tell(ada, "I never used KeePass", on="2023-06-01")
    assert ledger(ada, "episode") == {"Ada uses KeePass.": "retracted"}


def test_neither_a_persona_nor_a_repeated_memory_becomes_a_fact(ada, staged):
    tell(ada, "My dog is Bao")
    echoes = [
        proposal("I love tea", "drink", "tea", "Ada loves tea.", "Ada"),
        proposal("dog is Bao", "pet", "Bao", "Ada has Bao.", "Ada"),
    ]
    staged.answers["distil"] = {"facts": echoes}
    tell(ada, "what shall we talk about?", "A: I love tea. And your dog is Bao!", on="2023-06-01")
    form()
    assert [(fact.text, len(quotes(fact))) for fact in records(ada)] == [("My dog is Bao", 1)]


def test_a_message_near_a_known_fact_is_read_at_once_and_others_soon_however_many_follow(ada, staged):
    def due_in(conversation):
        while worker.run_next(Lane.DISTILLING):
            pass
        job = Job.objects.filter(kind="forming.read", target_id=conversation).first()
        return job and job.run_at

    learn_commute(ada, staged)
    near = ada.say("no more tram for me, I commute by bike")["conversation"]
    assert (due_in(near), staged.stages.count("distil")) == (None, 2)
    far = ada.say("why is the sky blue?")["conversation"]
    first = due_in(far)
    ada.say("and why are sunsets red?", far)
    assert abs(due_in(far) - first) < timedelta(seconds=1)
    assert staged.stages.count("distil") == 2

    talk = ada.say("Remember that the boiler is serviced in May")["conversation"]
    settle()
    assert due_in(talk)
    ada.say("boiler service is june now", talk)
    assert due_in(talk) is None


def test_facts_that_were_read_early_are_not_read_again_with_their_episode(ada, staged):
    staged.answers["narrate"] = TRIP
    ada.say("booked flight 212 to Oslo")
    Job.objects.filter(kind="forming.form").update(run_at=timezone.now() + timedelta(days=1))
    while worker.run_next(Lane.DISTILLING):
        Job.objects.filter(kind="forming.read").update(run_at=timezone.now())
    form()
    assert [stage for stage in staged.stages if stage != "other"] == ["distil", "narrate"]


@pytest.mark.parametrize("is_trusted", [True, False])
def test_every_fact_of_a_long_message_is_kept(ada, staged, trusting, is_trusted):
    trusting(is_trusted)
    plots = [f"plot {n} has {n + 100} leeks" for n in range(30)]
    text = "ok so " + "the soil is heavy here and drains badly. " * 90 + ", ".join(plots) + ". more rain is due. " * 90

    def distil(prompt):
        most = model.requests[-1].schema["properties"]["facts"]["maxItems"]
        found = [words for words in plots if words in prompt][:most]
        return {"facts": [proposal(w, "leeks", w[-9:], f"The {w}.", w.partition(" has")[0]) for w in found]}

    model, staged.answers["distil"] = models().chat(), distil
    tell(ada, text)
    form()
    assert len(records(ada, status="active")) == 30
