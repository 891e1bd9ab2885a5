"""An admin deletes a project, in which members also kept things of their own."""

from accounts import projects
from accounts.spaces import own_space
from jobs.models import Job, Lane
from memories.documents import library
from personas import roster
from tests.privacy.steps import everyone, in_group, share
from tests.support.people import settle, tables_holding

NOTICE = "The project “Garden” was deleted"


def delete(admin, project):
    admin.call("DELETE", f"/admin/projects/{project.id}")
    settle()


def test_what_was_private_moves_to_personal_and_what_was_shared_goes(ada, ben, garden):
    conversation = ben.say("My locker code is K-4719", project_id=str(garden.id))["conversation"]
    ben.remember("The spare key is with Mei", project_id=str(garden.id))
    library.add(ben.member, garden, "soil.md", b"The soil test gave pH 6.4.")
    in_group(ben, garden, "The shed leaks")
    library.add(ben.member, garden, "rota.md", b"Watering is on Tuesdays.", shared=True)

    delete(ada, garden)

    assert [each["id"] for each in ben.call("GET", "/conversations")["items"]] == [conversation]
    assert [each["text"] for each in ben.log(conversation)] == ["My locker code is K-4719", "Noted."]
    asked = {
        "What is my locker code?": "K-4719",
        "Who has the spare key?": "Mei",
        "What did the soil test give?": "6.4",
    }
    for question, answer in asked.items():
        assert answer in ben.recalled(question) and answer not in ada.recalled(question)
    assert not tables_holding("shed leaks") | tables_holding("Tuesdays")
    assert ben.call("GET", "/status")["indexing"] == 0 and "being indexed" not in ben.read("/status/")
    ben.say("Thanks", conversation)


def test_only_those_who_had_something_there_are_told_until_they_dismiss_it(ada, ben, garden):
    ben.converse("I snore", project_id=str(garden.id))
    projects.leave(garden, ben.member, ada.member)
    delete(ada, garden)
    assert NOTICE in ben.read("/") and NOTICE not in ada.read("/")
    assert [each["text"] for each in ben.memories()] == ["I snore"]
    ben.htmx("/notices/dismiss/")
    assert NOTICE not in ben.read("/") and not tables_holding("Garden")


def test_a_personas_own_memory_stays_apart(ada, ben, garden):
    with ben.scope():
        companion = next(each for each in roster.of(ben.member) if each.own_memory)
    ben.say("My dragon is called Quillon", project_id=str(garden.id), persona_id=str(companion.id))
    delete(ada, garden)
    assert "Quillon" not in ben.recalled("What is my dragon called?")
    conversation = ben.call("GET", "/conversations")["items"][0]["id"]
    assert Job.objects.filter(target_id=conversation).first().space_id == (
        own_space(ben.member, projects.get(ben.member), companion.id).id
    )


def test_a_moved_memory_keeps_its_shared_copy_until_it_is_forgotten(ada, ben, garden):
    fact = ben.remember("The gate code is 5521", project_id=str(garden.id))
    share(ben, fact, everyone(ben))
    delete(ada, garden)
    assert "5521" in ada.recalled("What is the gate code?")
    ben.call("DELETE", f"/memories/{fact}")
    assert not tables_holding("is 5521")


def test_a_temporary_conversation_still_closes(ada, ben, garden):
    ben.say("Zanzibar", project_id=str(garden.id), kind="temporary")
    delete(ada, garden)
    settle(Lane.UPKEEP)
    assert not tables_holding("Zanzibar")
