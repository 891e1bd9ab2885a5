"""A teammate's correction of a shared fact is the teammate's."""

import pytest
from django.utils import timezone

from accounts import projects
from accounts.spaces import shared_space
from memories import actions
from tests.memories.records import current, fact_about, fetch, formed, statuses
from tests.privacy.steps import erase, file_request, hold, in_group, share
from tests.privacy.test_requests import unzipped
from tests.support.fixtures import add_person
from tests.support.people import settle, tables_holding

pytestmark = pytest.mark.usefixtures("no_scrub")

CORRECTIONS = {"The door code is 7002": "superseded", "The door code is 9356": "active"}


def download(person):
    return "".join(unzipped(person.pages.post("/settings/privacy/download/")).values())


@pytest.fixture
def dan(ada, garden):
    person = add_person("Dan")
    projects.join(garden, person.member, ada.member)
    return person


@pytest.fixture
def original(ada, ben, dan, garden):
    """Dan's own memory. Ada and then Ben have corrected its copy."""
    fact = dan.remember("The door code is 4417")
    copy = share(dan, fact, garden)
    for person, text in zip((ada, ben), CORRECTIONS, strict=True):
        person.call("PATCH", f"/memories/{copy}", {"text": text})
    return fetch(dan, fact)


@pytest.mark.parametrize("is_removed", [True, False])
def test_a_download_holds_only_the_versions_that_the_member_worded(original, ada, ben, dan, garden, is_removed):
    if is_removed:
        projects.leave(garden, dan.member, ada.member)
    for person, own in ((dan, "4417"), (ada, "7002"), (ben, "9356")):
        everything = download(person)
        assert [code for code in ("4417", "7002", "9356") if f"is {code}" in everything] == [own]


def test_an_exported_correction_says_whose_fact_it_was(original, ben):
    assert '"speaker":"Dan"' in unzipped(ben.pages.post("/settings/privacy/download/"))["natmem-export.jsonl"]


def test_a_download_holds_no_retelling_of_a_group(ben, garden):
    in_group(ben, garden, "The shed leaks")
    formed(ben, "Ben said that the shed leaks, and Ada planted leeks", kind="episode", space=shared_space(garden))
    assert "leeks" not in download(ben)


def test_forgetting_the_original_leaves_the_corrections(original, ada, dan, garden):
    projects.leave(garden, dan.member, ada.member)
    dan.call("DELETE", f"/memories/{original.id}")
    assert statuses(ada) == CORRECTIONS
    assert not tables_holding("is 4417")


@pytest.mark.parametrize(
    ("shared", "corrected"),
    [
        ("I'm allergic to nuts", "I'm allergic to nuts and sesame"),
        ("the key is under the pot", "the key is under the mat"),
        ("the lease ends in march 2041", "the lease ends in june 2041"),
        ("The door code is 4417", "The door code was 4417, and is now 9356"),
        ("大门密码是4417", "大门密码是9356"),
    ],
)
def test_a_correction_with_anything_of_its_own_stays(ada, ben, garden, shared, corrected):
    fact = ben.remember(shared)
    ada.call("PATCH", f"/memories/{share(ben, fact, garden)}", {"text": corrected})
    ben.call("DELETE", f"/memories/{fact}")
    assert statuses(ada) == {corrected: "active"}


def test_retracting_or_expiring_the_original_leaves_the_corrections(original, ada, dan):
    actions.retract(dan.member, original)
    assert current(ada) == {"The door code is 9356"}
    actions.set_expiry(dan.member, actions.restore(dan.member, original), timezone.now())
    assert current(ada) == {"The door code is 9356"}


@pytest.mark.parametrize("change", [{"text": "The door code is 5050"}, {"status": "retracted"}])
def test_a_change_to_the_original_puts_the_teams_version_up_for_review(original, ada, dan, change):
    dan.call("PATCH", f"/memories/{original.id}", change)
    assert current(ada) == {"The door code is 9356"}
    assert fact_about(ada, "9356").review == "outdated"


def test_the_originals_page_shows_the_teams_version_only_to_a_member_of_the_project(original, ada, dan, garden):
    assert "is 9356" in dan.read(f"/memory/{original.id}/")
    projects.leave(garden, dan.member, ada.member)
    assert "is 9356" not in dan.read(f"/memory/{original.id}/") + str(dan.call("GET", f"/memories/{original.id}/story"))


def test_restoring_the_original_does_not_revive_what_the_team_retracted(original, ada, dan):
    actions.retract(ada.member, fact_about(ada, "9356"))
    actions.restore(dan.member, actions.retract(dan.member, original))
    assert statuses(ada)["The door code is 9356"] == "retracted"


def test_an_erasure_leaves_the_corrections_without_the_members_name(original, ada, dan, garden):
    assert erase(ada, file_request(ada, "erasure", dan))["left"] == {}
    settle()
    assert statuses(ada) == CORRECTIONS
    first = ada.recall("What is the door code?", project_id=str(garden.id))["items"][0]
    assert "9356" in first["text"] and first["speaker"] == "A former member"
    assert not tables_holding("is 4417") | tables_holding("@dan")


def test_an_erasure_offers_the_corrections_for_ticking(original, ada, dan):
    request = file_request(ada, "erasure", dan)
    mentions = ada.call("GET", f"{request}/preview")["mentions"]
    assert {each["excerpt"] for each in mentions} == set(CORRECTIONS)
    erase(ada, request, mention_ids=[each["id"] for each in mentions])
    assert statuses(ada) == {}


def test_a_hold_on_a_member_covers_their_corrections(original, ada, ben):
    hold(ada, ben)
    assert "legal hold" in ada.request("DELETE", f"/memories/{fact_about(ada, '9356').id}").text
