"""Sharing without chores: the note under a message, leaving a project, and a member's name."""

from accounts import projects
from tests.forming.people import records, tell
from tests.subjects.family import facts_of, subjects


def test_the_note_says_who_will_know_and_shares_in_one_tap(ada, ben, model):
    everyone = projects.everyone(ada.member.workspace_id)
    talk = ada.say("Remember that bin day is Wednesday", project_id=everyone.id)["conversation"]
    page = ada.read(f"/chat/{talk}/")
    assert all(each in page for each in ("Everyone · Only you", "Only you will know.", "Share with Everyone"))
    assert ben.recalled("When is bin day?") == ""
    ada.htmx(f"/memory/{records(ada)[0].id}/share/at-once/", audience=everyone.id)
    assert "Shared with Everyone." in ada.read(f"/chat/{talk}/")
    asked = ben.say("When is bin day?")["conversation"]
    assert "Ada said" in ben.read(f"/chat/{asked}/")


def test_answering_in_a_group_does_not_move_the_next_conversation(ada, ben):
    everyone = projects.everyone(ada.member.workspace_id)
    group = ada.call("POST", "/conversations", {"project_id": everyone.id, "kind": "group"})["id"]
    ben.read(f"/chat/{group}/")
    assert f'name="project" value="{projects.get(ben.member).id}"' in ben.read("/")


def test_a_leaver_passes_on_chosen_facts_and_promises(ada, ben, cyd):
    work = projects.create(ada.member, "Work")
    projects.join(work, ben.member, ada.member)
    passed, _kept, promise = (
        ada.remember(text, project_id=work.id)
        for text in ("The staging port is 8443", "I find Noor tiring", "I promised to send the report by 3 May 2099")
    )
    address = f"/projects/{work.id}/leave/"
    assert all(each in ada.read(address) for each in ("staging port", "tiring", "send the report"))
    assert ada.htmx(address, **{f"heir-{promise}": cyd.id}).status_code == 404
    ada.htmx(address, fact=passed, **{f"heir-{promise}": ben.id})
    assert work not in projects.of(ada.member)
    assert "8443" in ben.recalled("What is the staging port?", project_id=work.id)
    assert "Taken over from Ada" in ben.recalled("What did I promise?", project_id=work.id)
    assert [each.due_at.year for each in records(ben, promise="open")] == [2099]
    assert len(records(ben)) == 2


def test_the_first_admin_is_led_to_invite_and_to_say_who_is_who(ada):
    assert "Invite someone" in ada.read("/")
    assert ada.htmx("/memory/subjects/introduce/", name=["mia"], role=[""]).status_code == 422
    ada.htmx("/memory/subjects/introduce/", name=["mia", "石头", ""], role=["my daughter", "外孙", ""], shared="on")
    known = subjects(ada)
    assert (known["Mia"]["aliases"], known["石头"]["aliases"]) == (["Ada's daughter"], ["Ada的外孙"])
    assert len(records(ada, space__member=None)) == 2


def test_a_member_keeps_their_facts_under_a_new_name(ada, ben):
    tell(ada, "I live in Leeds", "My sister is allergic to eggs", "My sister is Nora")
    assert ada.htmx("/settings/name/", name="BEN").status_code == 422
    ada.htmx("/settings/name/", name="Adele")
    assert "Ada" not in subjects(ada)
    assert "I live in Leeds" in facts_of(ada, "Adele")
    assert "My sister is allergic to eggs" in facts_of(ada, "Nora")
    assert records(ben) == []
