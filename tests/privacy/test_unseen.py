"""Nothing happens to a member's data unseen."""

import html
import re

import pytest

from accounts import members, projects, tokens
from privacy.retention import enforcing
from tests.privacy.steps import ago, erase, file_request, in_group, open_memory, share, sql
from tests.support.fixtures import add_person
from tests.support.people import tables_holding


def seen(person):
    """The lines of their Privacy page, oldest first."""
    lines = re.findall(r'<li><p>(.*?) <span class="badge">(.*?)<', person.read("/settings/privacy/"))
    return [html.unescape(f"{place}: {sentence}") for sentence, place in reversed(lines)]


@pytest.fixture
def surprise(ada, ben):
    """A project of Ben's that Ada is not in."""
    return projects.create(ben.member, "Surprise")


def test_an_admin_joins_a_project_only_with_a_reason_which_its_members_see(ada, ben, surprise):
    path = f"/admin/projects/{surprise.id}/members/"
    assert "give a reason" in ada.request("PUT", f"{path}{ada.id}").text
    assert "Your reason" in ada.htmx(path, member=ada.id).text
    assert "give a reason" in ada.htmx(path, member=ada.id, reason=" ").text
    assert surprise not in projects.of(ada.member)

    ada.call("PUT", f"{path}{ada.id}", {"reason": "A complaint"})
    ada.call("POST", f"/projects/{surprise.id}/leave")
    assert seen(ben) == ["Surprise: Ada joined the project as an admin, and could then read what is shared in it."]
    for page in ("/settings/privacy/", "/projects/", f"/?project={surprise.id}"):
        assert "A complaint" in ben.read(page)
    assert "A complaint" not in ben.read("/")
    assert [each["reason"] for each in ben.call("GET", "/privacy/notices")] == ["A complaint"]


def test_a_project_that_nobody_else_was_ever_in_needs_no_reason(ada):
    project = ada.call("POST", "/admin/projects", {"name": "New"})
    ada.call("PUT", f"/admin/projects/{project['id']}/members/{ada.id}")
    assert "New" in map(str, projects.of(ada.member))


def test_neither_removing_its_members_nor_deleting_the_project_hides_a_visit(ada, ben, surprise):
    path = f"/admin/projects/{surprise.id}"
    ada.call("DELETE", f"{path}/members/{ben.id}")
    assert ada.request("PUT", f"{path}/members/{ada.id}").status_code == 422
    ada.call("PUT", f"{path}/members/{add_person('Dee').id}")
    ada.call("PUT", f"{path}/members/{ada.id}", {"reason": "Curious"})
    ada.call("DELETE", path)
    assert seen(ben) == [
        "A deleted project: Ada removed you from the project.",
        "A deleted project: Ada added Dee to the project.",
        "A deleted project: Ada joined the project as an admin, and could then read what is shared in it.",
    ]


def test_each_correction_deletion_download_and_link_is_shown_with_who_made_it(ada, ben):
    home, allergy = ben.remember("I live in Leeds"), ben.remember("I am allergic to nuts")
    open_memory(ada, ben)
    corrected = ada.call("PATCH", f"/admin/memories/{home}", {"text": "I live in York"})
    ada.call("DELETE", f"/admin/memories/{allergy}")
    ada.request("POST", f"{file_request(ada, 'access', ben)}/copy", {})
    ada.call("POST", f"/admin/members/{ben.id}/password-link")
    expected = [
        "Private memory: Ada opened the memory.",
        "Yours: Ada corrected a memory.",
        "Yours: Ada deleted something for good.",
        "Yours: Ada downloaded a copy of your data.",
        "Yours: Ada made a link to reset your password.",
    ]
    assert seen(ben) == expected
    assert corrected["id"] in ben.read("/settings/privacy/")
    assert not tables_holding("nuts")

    sql("DELETE FROM accounts_auditentry")
    assert seen(ben) == expected


def test_what_members_and_natmem_do_to_their_own_data_tells_nobody(ada, ben, garden):
    fact = ben.remember("The shed leaks")
    share(ben, fact, garden)
    ada.say("Does the shed leak?", project_id=str(garden.id))
    ben.call("DELETE", f"/memories/{ben.call('PATCH', f'/memories/{fact}', {'text': 'The shed is dry'})['id']}")
    ben.request("POST", "/privacy/copy")
    ben.remember("I keep bees")
    sql("UPDATE memories_record SET said_at = %s", ago(40))
    ada.call("PUT", "/admin/retention", {"days": {"facts": 30}})
    assert enforcing.enforce(ada.member.workspace_id)
    assert seen(ada) == seen(ben) == []


def test_a_member_sees_that_an_admin_deleted_their_words_in_a_group(ada, ben, garden):
    ada.call("DELETE", f"/conversations/{in_group(ben, garden, 'The shed leaks')}")
    assert seen(ben) == ["Yours: Ada deleted something for good."]


def test_a_projects_members_see_what_an_admin_changed_from_outside(ada, ben, surprise):
    dee = add_person("Dee")
    projects.join(surprise, dee.member, ben.member)
    copy = share(ben, ben.remember("The party is on Friday"), surprise)
    open_memory(ada, surprise)
    ada.call("PATCH", f"/admin/memories/{copy}", {"text": "The party is on Sunday"})
    assert (seen(ben)[-1], seen(dee)[-1]) == ("Yours: Ada corrected a memory.", "Surprise: Ada corrected a memory.")


def test_a_member_sees_what_a_third_partys_request_took_of_their_words(ada, ben, no_scrub):
    [message] = ben.converse("Theo lent me his ladder")["message_ids"]
    open_memory(ada, ben)
    chosen = {"mention_ids": [message]}
    ada.request("POST", f"{file_request(ada, 'access', names=['Theo'])}/copy", chosen)
    ada.call("POST", f"{file_request(ada, 'restriction', names=['Theo'])}/restrict", chosen)
    erase(ada, file_request(ada, "erasure", names=["Theo"]), **chosen)
    assert [line.split()[2] for line in seen(ben)[1:]] == ["downloaded", "set", "deleted"]


def test_a_command_is_not_credited_to_the_member(ada, ben):
    tokens.add(ben.member, "Command line", by_operator=True)
    members.set_password(ben.member, "a new password", by=None)
    assert seen(ben) == [
        "Yours: Whoever runs natmem made an API token that acts as you.",
        "Yours: Whoever runs natmem set your password.",
    ]


def test_an_erasure_takes_the_reasons_that_name_the_person(ada, ben, surprise, no_scrub):
    ada.call("PUT", f"/admin/projects/{surprise.id}/members/{ada.id}", {"reason": "Zebedee complained"})
    erase(ada, file_request(ada, "erasure", add_person("Zebedee")))
    assert not tables_holding("Zebedee")
    assert len(seen(ben)) == 1
