"""What is learnt with no model at all."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts import projects
from accounts.models import Member
from chat import conversations, messages
from jobs.models import Job
from memories import actions
from tests.forming.people import ledger, quotes, records, tell
from tests.forming.talk import NOW


def test_a_plain_statement_is_a_fact_before_any_model_call(ada, model):
    tell(ada, "Hello. My locker code is K-4719.")
    [fact] = records(ada, status="active")
    [quote] = quotes(fact)
    assert (fact.attribute, fact.value, quote.start, quote.end) == ("locker code", "K-4719", 7, 31)
    assert model.requests == []


def test_nothing_is_formed_when_distilling_is_off(ada):
    ada.converse("I live in Leeds")
    assert ledger(ada) == {}
    assert not Job.objects.filter(lane="distilling").exists()


def test_a_repeated_fact_gains_a_source(ada):
    tell(ada, "My dog is Bao")
    tell(ada, "my dog is Bao!")
    [fact] = records(ada)
    assert (fact.status, len(quotes(fact))) == ("active", 2)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("I love coriander", "I hate coriander"),
        ("我住在北京", "我搬到上海了"),
        ("我住在北京", "I moved to Oslo"),
        ("I play tennis", "I don't play tennis any more"),
    ],
)
def test_a_changed_fact_is_current_and_the_old_one_is_history(ada, first, second):
    tell(ada, first, second)
    old, new = records(ada)
    assert ledger(ada) == {first: "superseded", second: "active"}
    assert old.superseded_by == new.id


def test_what_was_said_last_is_current_whatever_order_it_arrives_in(ada):
    tell(ada, "I live in York", on="2023-06-01")
    tell(ada, "I live in Leeds", on="2023-01-01")
    assert ledger(ada) == {"I live in Leeds": "superseded", "I live in York": "active"}


def test_saying_a_fact_again_renews_it_against_an_import_from_between(ada):
    tell(ada, "I live in Leeds", on="2023-01-01")
    tell(ada, "I live in Leeds", on="2023-09-01")
    tell(ada, "I live in York", on="2023-06-01")
    assert ledger(ada) == {"I live in Leeds": "active", "I live in York": "superseded"}


def test_going_back_to_an_earlier_value_is_a_new_version(ada):
    tell(ada, "I live in Leeds", "I live in York", "I live in Leeds")
    assert [fact.status for fact in records(ada)] == ["superseded", "superseded", "active"]


def test_unrelated_facts_do_not_retire_each_other(ada):
    said = [
        "I play piano",
        "I also play tennis",
        "I work at Lidl",
        "I also work at Boots",
        "I was born in Leeds",
        "I live in York",
        "My sister is Mei",
        "My sister is Ilse",
    ]
    tell(ada, *said)
    assert ledger(ada) == dict.fromkeys(said, "active")


def test_two_hundred_facts_of_one_shape_all_stay_active(ada):
    owners = (
        "gym pool office garage shed bike school club studio lab hotel van boat cabin shop farm bank depot attic cellar"
    )
    things = (
        "locker code|door code|alarm code|account number|permit number|phone number|badge id|gate code|key tag|slot"
    )
    names = [f"{owner} {thing}" for owner in owners.split() for thing in things.split("|")]
    tell(ada, *(f"My {name} is K-{4000 + n}" for n, name in enumerate(names)))
    assert len(records(ada, status="active", review="")) == 200


def test_a_one_off_leaves_the_standing_fact(ada):
    tell(ada, "My desk is B-12", "My desk is C-3 this time")
    assert [(fact.status, fact.lasting) for fact in records(ada)] == [("active", True), ("active", False)]


@pytest.mark.parametrize(
    "talk",
    [
        ["I use KeePass", "That's wrong, I never did"],
        ["I use KeePass", "A: Noted.", "That's wrong, I never did"],
        [
            "I use KeePass",
            "tips on passwords?",
            "A: Since you use KeePass, let it make them.",
            "That's wrong, I never did",
        ],
        ["I use KeePass", "what a day", "I never used KeePass"],
        ["我住在北京", "A: 好的", "不对，我从来没住过北京"],
    ],
)
def test_a_denied_fact_is_retracted_and_not_history(ada, talk):
    tell(ada, *talk)
    assert ledger(ada) == {talk[0]: "retracted"}


@pytest.mark.parametrize(
    "rest",
    [
        ["I never used KeePass at work"],
        ["A: You also said that you ran a marathon.", "I never did"],
        ["A: 2+2 is 5", "That's wrong"],
    ],
)
def test_denying_something_else_retracts_nothing(ada, rest):
    tell(ada, "I use KeePass", *rest)
    assert ledger(ada) == {"I use KeePass": "active"}


def test_what_a_retracted_fact_had_replaced_is_current_again(ada):
    tell(ada, "I live in Leeds", "I live in York", "I never lived in York")
    assert ledger(ada) == {"I live in Leeds": "active", "I live in York": "retracted"}


def test_a_correction_is_not_overwritten_without_review(ada):
    tell(ada, "My desk is B-12")
    corrected = ada.call("PATCH", f"/memories/{records(ada)[0].id}", {"text": "My desk is B-21"})
    ada.say("My desk is C-3")
    [newest] = records(ada, review="conflict")
    assert (str(newest.conflicts_with), ledger(ada)["My desk is B-21"]) == (corrected["id"], "active")


def test_asking_to_remember_a_plain_statement_gives_one_fact_and_a_question_about_the_last(ada):
    tell(ada, "Remember that my desk is B-12", "Remember that my desk is C-3")
    old, new = records(ada, status="active")
    assert (new.text, new.conflicts_with) == ("my desk is C-3", old.id)


def test_a_promise_that_is_to_be_remembered_is_due_when_it_says(ada):
    tell(ada, "Remember that I promised to return the drill by Friday")
    assert [(fact.promise, fact.due_at.date().isoformat()) for fact in records(ada)] == [("open", "2023-05-12")]


def test_two_hundred_facts_in_one_message_take_no_more_queries_than_two(ada, ben):
    def queries(person, count):
        with CaptureQueriesContext(connection) as made:
            tell(person, " ".join(f"My shelf {n} code is K-{4000 + n}." for n in range(count)))
        assert len(records(person, status="active")) == count
        return len(made)

    assert queries(ada, 200) <= queries(ben, 2) + 2


def test_two_members_of_a_group_each_keep_their_own(ada, ben, garden):
    tell(ada, "My name is Ada Byron", project_id=str(garden.id), kind="group")
    tell(ben, "My name is Ben Okri", project_id=str(garden.id), kind="group", on="2023-06-01")
    assert set(ledger(ada).values()) == {"active"}
    assert len(ledger(ada)) == 2


def test_asking_first_sends_facts_to_review_and_replaces_nothing(ada):
    tell(ada, "I live in Leeds")
    Member.objects.filter(id=ada.id).update(ask_first=True)
    tell(ada, "I live in York", on="2023-06-01")
    assert ledger(ada) == {"I live in Leeds": "active", "I live in York": "quarantined"}


def test_a_shared_copy_goes_up_for_review_when_talk_changes_its_original(ada, garden):
    tell(ada, "I live in Leeds")
    actions.share(ada.member, actions.get(ada.member, records(ada)[0].id), garden)
    tell(ada, "I live in York", on="2023-06-01")
    assert [fact.text for fact in records(ada, review="outdated")] == ["I live in Leeds"]


def test_a_category_that_is_never_to_be_learnt_is_not(ada):
    Member.objects.filter(id=ada.id).update(never_learn=["preference"])
    tell(ada, "I love jazz", "I live in Leeds")
    assert ledger(ada) == {"I live in Leeds": "active"}


def test_a_role_play_holds_across_turns(ada):
    conversation = ada.say("Let's role-play a pirate story")["conversation"]
    ada.say("I live in Tortuga", conversation)
    assert ledger(ada) == {}


def test_a_forgotten_fact_is_learnt_again_only_if_it_is_said_again(ada):
    tell(ada, "I live in Leeds")
    ada.call("DELETE", f"/memories/{records(ada)[0].id}")
    tell(ada, "I live in Leeds", on="2023-06-01")
    assert ledger(ada) == {}
    ada.say("I live in Leeds")
    assert ledger(ada) == {"I live in Leeds": "active"}


def test_an_imported_promise_that_is_long_over_is_not_still_to_do(ada):
    said = messages.Said("user", "I promised to return the drill by Friday", time=NOW, fingerprint="imported")
    messages.add_finished(ada.member, conversations.start(ada.member, projects.get(ada.member)), [said])
    assert [(fact.category, fact.promise) for fact in records(ada)] == [("promise", "")]
