from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from accounts import audit, projects
from accounts.errors import Refused
from memories import actions
from memories.actions.flags import expire_due
from memories.models import Record
from tests.memories.records import current, fact_about, fetch, statuses
from tests.support.people import settle


def test_a_typed_allergy_is_a_prohibition(ada):
    fact = fetch(ada, ada.remember("I'm allergic to nuts"))
    assert (fact.category, fact.value) == ("prohibition", "nuts")


def test_a_typed_promise_is_due_on_the_day_that_it_names(ada):
    promise = actions.add(ada.member, ada.space, "Send Mei the report tomorrow", category="promise")
    assert (promise.promise, promise.due_at.date()) == ("open", timezone.now().date() + timedelta(days=1))
    assert actions.set_promise(ada.member, promise, "kept").promise == "kept"


def test_a_correction_keeps_the_old_words_as_history(ada):
    old = ada.remember("My locker code is K-4719")
    new = ada.call("PATCH", f"/memories/{old}", {"text": "My locker code is K-5000"})
    assert (new["status"], new["value"]) == ("active", "K-5000")
    assert statuses(ada) == {"My locker code is K-4719": "superseded", "My locker code is K-5000": "active"}


def test_correcting_a_promise_s_date_moves_its_due_date_and_other_corrections_do_not(ada):
    promise = actions.add(ada.member, ada.space, "Send Mei the report by 3 May 2041", category="promise")
    moved = actions.correct(ada.member, promise, "Send Mei the report by 9 May 2041")
    assert moved.due_at == promise.due_at + timedelta(days=6)
    overdue = actions.add(ada.member, ada.space, "Ring Theo tomorrow", due_at=timezone.now() - timedelta(days=9))
    assert actions.correct(ada.member, overdue, "Ring Mei tomorrow").due_at == overdue.due_at


def test_correcting_an_event_s_date_moves_it(ada):
    event = actions.add(ada.member, ada.space, "We went to Hangzhou on 3 May 2023", category="event")
    assert actions.correct(ada.member, event, "We went to Hangzhou on 9 May 2023").holds_from.day == 9


@pytest.mark.parametrize(("text", "subject"), [("It is Mia who can't have kiwi", ""), ("No kiwi for Theo", "Theo")])
def test_a_correction_stays_about_someone_only_while_it_names_them(ada, text, subject):
    fact = fetch(ada, ada.remember("Theo is allergic to kiwi"))
    assert (fact.subject, actions.correct(ada.member, fact, text).subject) == ("Theo", subject)


def test_two_corrections_of_one_version_lose_nothing(ada):
    first = fetch(ada, ada.remember("The shed is red"))
    actions.correct(ada.member, first, "The shed is blue")
    with pytest.raises(actions.Overtaken):
        actions.correct(ada.member, first, "The shed is green", only_if_current=True)
    actions.correct(ada.member, first, "The shed is green")
    assert current(ada) == {"The shed is green"}
    assert len(statuses(ada)) == 3


def test_correcting_a_message_replaces_only_the_facts_that_it_no_longer_says(ada):
    ada.converse("My locker code is K-4719. I play tennis.", distill=True)
    [said] = ada.memories(kind="utterance")
    ada.call("PATCH", f"/memories/{said['id']}", {"text": "My locker code is K-5000. I play tennis."})
    assert current(ada) == {"My locker code is K-5000. I play tennis.", "I play tennis"}


def test_an_older_version_can_be_restored(ada):
    old = fetch(ada, ada.remember("The shed is red"))
    actions.correct(ada.member, old, "The shed is blue")
    actions.restore(ada.member, old)
    assert statuses(ada) == {"The shed is red": "active", "The shed is blue": "superseded"}


def test_a_retracted_fact_is_not_recalled_and_the_one_before_it_awaits_review(ada):
    new = actions.correct(ada.member, fetch(ada, ada.remember("I use Bitwarden")), "I use KeePass")
    actions.retract(ada.member, new)
    assert statuses(ada) == {"I use Bitwarden": "quarantined", "I use KeePass": "retracted"}
    assert "KeePass" not in ada.recalled("Do I use KeePass?")


def test_retracting_a_message_retracts_what_was_learnt_from_it_until_it_is_restored(ada):
    ada.converse("I use KeePass", distill=True)
    said = actions.retract(ada.member, fetch(ada, ada.memories(kind="utterance")[0]["id"]))
    assert statuses(ada) == {"I use KeePass": "retracted"}
    actions.restore(ada.member, said)
    assert current(ada) == {"I use KeePass"}


def test_the_message_behind_a_retracted_fact_is_not_recalled(ada):
    ada.converse("I use KeePass", distill=True)
    settle()
    actions.retract(ada.member, fact_about(ada, "KeePass"))
    assert "KeePass" not in ada.recalled("Do I use KeePass?")


def test_a_correction_outranks_the_message_that_it_corrects(ada):
    ada.converse("My locker code is K-4719", distill=True)
    actions.correct(ada.member, fact_about(ada, "4719"), "My locker code is K-5000")
    settle()
    assert "K-5000" in ada.recall("What is my locker code?")["items"][0]["text"]


def test_the_message_behind_an_expired_fact_is_not_recalled_as_current(ada):
    ada.converse("My guest code is 8812", distill=True)
    settle()
    actions.set_expiry(ada.member, fact_about(ada, "8812"), timezone.now())
    assert "My guest code is 8812" not in ada.recalled("What is my guest code?").splitlines()


def test_a_correction_rewrites_a_running_conversations_profile(ada, model):
    fact = fetch(ada, ada.remember("I'm allergic to nuts"))
    conversation = ada.say("Hello")["conversation"]
    actions.correct(ada.member, fact, "I'm allergic to sesame")
    ada.say("Hello again", conversation)
    assert "nuts" not in model.replies[-1].turns[0].text
    assert "sesame" in model.last_prompt


def test_corrections_made_at_the_same_moment_leave_one_current_and_lose_none(ada):
    first = fetch(ada, ada.remember("The shed is red"))

    def correct(colour):
        with closing(connection):
            actions.correct(ada.member, first, f"The shed is {colour}")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(correct, ["blue", "green", "white"]))
    assert sorted(statuses(ada).values()) == ["active", "superseded", "superseded", "superseded"]


def test_a_pinned_fact_is_in_every_prompt(ada, model):
    actions.pin(ada.member, fetch(ada, ada.remember("The boiler is a Vaillant")))
    ada.say("Hello")
    assert "Vaillant" in model.replies[-1].turns[0].text


def test_a_fact_expires_when_its_time_comes_even_if_pinned(ada):
    fact = actions.pin(ada.member, fetch(ada, ada.remember("The guest code is 8812")))
    actions.set_expiry(ada.member, fact, timezone.now() + timedelta(days=1))
    expire_due.handle(None)
    assert current(ada) == {fact.text}
    with ada.scope():
        Record.objects.update(expires_at=timezone.now())
    expire_due.handle(None)
    assert statuses(ada) == {fact.text: "expired"}
    assert actions.restore(ada.member, fact).expires_at is None


def test_an_admins_correction_stays_the_members_fact(ada, ben):
    fact = fetch(ben, ben.remember("I'm allergic to nuts"))
    with ada.scope(), audit.crossing([fact.space_id], "review", ada.member):
        corrected = actions.correct(ada.member, fact, "I'm allergic to peanuts")
    assert (corrected.author_id, corrected.editor_id, corrected.space_id) == (ben.id, ada.id, ben.space.id)


@pytest.fixture
def shared(ada, ben):
    """Ada's private fact, of which Everyone has a copy."""
    ada.converse("Between us, I cried at the clinic. My son is allergic to sesame.", distill=True)
    fact = fact_about(ada, "sesame")
    actions.share(ada.member, fact, projects.everyone(ada.member.workspace_id))
    return fact


def test_sharing_gives_the_fact_and_not_the_words_behind_it(shared, ben, cyd):
    assert "sesame" in ben.recalled("What is Ada's son allergic to?")
    assert "clinic" not in ben.recalled("Who cried at the clinic about sesame?")
    assert "sesame" not in cyd.recalled("What is Ada's son allergic to?")


def test_sharing_twice_makes_one_copy(shared, ada, ben):
    actions.share(ada.member, shared, projects.everyone(ada.member.workspace_id))
    assert len(statuses(ben)) == 1


def test_a_message_cannot_be_shared_until_it_is_worded_as_a_fact(ada, ben, garden):
    ada.converse("Ugh, the gate code is 5521, and don't tell Ben that I lost his spade")
    said = fetch(ada, ada.memories()[0]["id"])
    with pytest.raises(Refused, match="stay private"):
        actions.share(ada.member, said, garden)
    actions.share(ada.member, said, garden, "The gate code is 5521")
    assert current(ben) == {"The gate code is 5521"}


def test_a_copy_follows_a_correction_and_a_restore(shared, ada, ben):
    actions.correct(ada.member, shared, "My son is allergic to soy")
    assert current(ben) == {"My son is allergic to soy"}
    actions.restore(ada.member, shared)
    assert current(ben) == {"My son is allergic to sesame"}


def test_a_copy_in_other_words_is_not_given_the_correction(ada, ben, garden):
    fact = fetch(ada, ada.remember("I am away in May, for surgery"))
    copy = actions.share(ada.member, fact, garden, "I am away in May")
    actions.correct(ada.member, fact, "I am away in June, for surgery")
    assert current(ben) == {"I am away in May"}
    assert fetch(ben, copy.id).review == "outdated"


def test_a_copy_is_retracted_and_restored_with_its_original(shared, ada, ben):
    actions.retract(ada.member, shared)
    assert statuses(ben) == {shared.text: "retracted"}
    actions.restore(ada.member, shared)
    assert current(ben) == {shared.text}


def test_a_teammates_correction_of_a_copy_leaves_the_original_alone(shared, ada, ben):
    actions.correct(ben.member, fact_about(ben, "sesame"), "Leo is allergic to soy")
    assert fetch(ada, shared.id).status == "active"


def test_nothing_is_shared_with_a_project_that_the_member_is_not_in(ada, ben):
    with pytest.raises(Refused):
        actions.share(ada.member, fetch(ada, ada.remember("I row")), projects.create(ben.member, "Secret"))
