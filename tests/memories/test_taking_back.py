"""What a member takes back stays out of the next prompt, and nothing else goes with it."""

import pytest

from accounts import projects
from accounts.errors import Refused
from accounts.models import Member
from chat import conversations, replies, titles
from imports import export
from memories import actions
from memories.mcp.tools import Tools
from memories.models import Source
from personas import editing, roster
from personas.models import Persona
from tests.forming.people import records, tell
from tests.imports.exports import bring, finish
from tests.memories.records import fact_about, next_prompt
from tests.support.people import settle


@pytest.mark.parametrize(
    "change",
    [{"status": "retracted"}, {"expires_at": "2020-01-01T00:00:00Z"}, {"text": "The ladder lives in the cellar."}],
)
def test_an_old_reply_does_not_answer_for_a_fact_that_was_taken_back(ada, model, change):
    fact = ada.remember("The long ladder is kept behind the greenhouse, on two hooks.")
    settle()
    model.answer = "Your ladder is behind the greenhouse."
    ada.say("where's the ladder?")
    ada.call("PATCH", f"/memories/{fact}", change)
    assert "greenhouse" not in next_prompt(ada, model, "Where is my ladder?")


def test_a_corrected_mistake_is_not_shown_as_an_earlier_value(ada, model):
    tell(ada, "I live in Ripon")
    ada.call("PATCH", f"/memories/{records(ada)[0].id}", {"text": "I live in Truro"})
    assert "Truro" in next_prompt(ada, model, "Where do I live?")
    assert "Ripon" not in model.last_prompt


@pytest.mark.parametrize("choice", [None, "drop"])
def test_a_value_that_is_undecided_or_rejected_does_not_answer_through_its_message(ada, model, choice):
    tell(ada, "I live in Ripon")
    Member.objects.filter(id=ada.id).update(ask_first=True)
    tell(ada, "I live in Truro", on="2023-06-01")
    if choice:
        ada.call("POST", f"/memories/{records(ada)[1].id}/review", {"choice": choice})
    prompt = next_prompt(ada, model, "Where do I live?")
    assert ("Ripon" in prompt, "Truro" in prompt) == (True, False)


def test_talk_that_is_posted_while_learning_is_paused_is_not_recalled(ada, model):
    Member.objects.filter(id=ada.id).update(learning_paused=True)
    tell(ada, "My locker code is K-4719")
    Member.objects.filter(id=ada.id).update(learning_paused=False)
    assert "4719" not in next_prompt(ada, model, "What is my locker code?")


def test_regenerating_leaves_a_typed_title_and_other_conversations_alone(ada, model):
    model.answer = "Try the Halvorsen bakery in Tromsø."
    first = ada.say("where to get buns?")["conversation"]
    ada.call("PATCH", f"/conversations/{first}", {"title": "Halvorsen buns"})
    settle()
    ada.say("which bakery did you suggest?")
    replies.write(replies.begin_again(ada.member, conversations.get(ada.member, first)))
    with ada.scope():
        assert titles.of(conversations.get(ada.member, first)) == "Halvorsen buns"
        assert not Source.objects.exclude(state="live").exists()


def test_regenerating_after_the_last_question_was_deleted_deletes_no_answer(ada, model):
    conversation = ada.say("first question")["conversation"]
    ada.say("second question", conversation)
    with ada.scope():
        asked = Source.objects.get(text="second question")
    ada.call("DELETE", f"/messages/{asked.id}")
    with pytest.raises(Refused, match="no message left"):
        replies.begin_again(ada.member, conversations.get(ada.member, conversation))


@pytest.mark.parametrize(
    "change", [{"status": "retracted"}, {"expires_at": "2020-01-01T00:00:00Z"}, {"text": "My bike lock code is 1177"}]
)
def test_a_value_is_taken_back_wherever_it_was_said(ada, model, change):
    fact = ada.remember("My bike lock code is 8362")
    ada.remember("Bike lock combination: 8362")
    model.answer = "Oh dear, 8362 should work."
    ada.say("I keep typing 8362 into the bike lock")
    ada.call("PATCH", f"/memories/{fact}", change)
    assert "8362" not in next_prompt(ada, model, "What is my bike lock code?")


def test_a_mistake_that_was_corrected_twice_is_no_earlier_value(ada, model):
    tell(ada, "I live in Ripon")
    for town in ("Truro", "Wells"):
        ada.call("PATCH", f"/memories/{records(ada, status='active')[0].id}", {"text": f"I live in {town}"})
    assert "Wells" in next_prompt(ada, model, "Do I live in Ripon or Truro?")
    assert (model.last_prompt.count("Ripon"), model.last_prompt.count("Truro")) == (1, 1)


def test_an_old_reply_does_not_answer_for_a_list_that_was_undone(ada, model):
    run = bring(ada, "- The long ladder is kept behind the greenhouse\n- I row on Sundays")
    settle()
    model.answer = "Have a look behind the greenhouse, where you keep the ladder. Take care up there!"
    ada.say("where's the ladder?")
    finish(ada, run, "undo")
    assert "greenhouse" not in next_prompt(ada, model, "Where is my ladder?")


@pytest.mark.parametrize("how", ["undo", "drop"])
def test_the_words_of_a_fact_that_was_turned_down_can_be_read_but_do_not_answer(ada, cyd, model, how):
    Member.objects.filter(id=ada.id).update(ask_first=how == "drop")
    model.answer = "Truro is charming at this time of year."
    talk = ada.say("I live in Truro. The glazier wants cash.")["conversation"]
    ada.htmx(f"/memory/{fact_about(ada, 'Truro').id}/{'undo' if how == 'undo' else 'decide'}/", choice="drop")
    assert "Truro" not in next_prompt(ada, model, "Where do I live? Is it charming?")
    assert "wants cash" in next_prompt(ada, model, "What does the glazier want?")
    assert "I live in Truro" in ada.read(f"/chat/{talk}/")
    bring(cyd, b"".join(export.lines(ada.member)))
    assert ("Truro" in (moved := cyd.recalled("Do I live in Truro, and is the glazier paid?")), "cash" in moved) == (
        False,
        True,
    )


def test_a_category_that_is_never_learnt_is_not_recalled_word_for_word(ada, model):
    Member.objects.filter(id=ada.id).update(never_learn=["prohibition"])
    model.answer = "Sesame hides in many breads."
    ada.say("I'm allergic to sesame. The glazier wants cash.")
    tell(ada, "I'm allergic to lupin", "A: Lupin flour is common in France.")
    prompt = next_prompt(ada, model, "What am I allergic to? Which breads or flour?").lower()
    assert ("sesame" in prompt, "lupin" in prompt) == (False, False)
    assert "wants cash" in next_prompt(ada, model, "What does the glazier want?")


def test_mcp_obeys_the_switches(ada, model):
    ada.member.ask_first, ada.member.never_learn = True, ["prohibition"]
    assert Tools(ada.member, None).remember("I live in Truro")["status"] == "quarantined"
    with pytest.raises(Refused, match="Not saved"):
        Tools(ada.member, None).remember("I'm allergic to sesame")
    assert "Truro" not in next_prompt(ada, model, "Where do I live?")


def test_a_shared_fact_that_changes_is_marked_at_once_and_its_owner_is_asked(ada, ben, model):
    everyone = projects.everyone(ada.member.workspace_id)
    ada.say("I live in Ripon")
    actions.share(ada.member, fact_about(ada, "Ripon"), everyone)
    talk = ada.say("I moved to Truro")["conversation"]
    assert "Ripon" not in next_prompt(ben, model, "Where does Ada live?")
    assert ("Ripon" in model.last_prompt, "Truro" in model.last_prompt) == (True, False)
    assert "Share the new value?" in ada.read(f"/chat/{talk}/")
    actions.share(ada.member, fact_about(ada, "Truro"), everyone)
    assert "Truro" in next_prompt(ben, model, "Where does Ada live?")
    assert "Share the new value?" not in ada.read(f"/chat/{talk}/")


@pytest.mark.parametrize(("forgotten", "attempts"), [("The kayak is in the loft", 1), ("My locker code is K-4719", 2)])
def test_a_reply_starts_again_only_if_something_that_it_was_shown_has_gone(ada, model, forgotten, attempts):
    locker = ada.remember("My locker code is K-4719")
    settle()

    def answer(request):
        if len(model.replies) == 1:
            ada.call("DELETE", f"/memories/{ada.remember(forgotten) if attempts == 1 else locker}")
        return "It is K-4719." if "4719" in model.last_prompt else "I don't know."

    model.answer = answer
    reply = ada.say("What is my locker code?")
    assert (len(model.replies), "4719" in reply["text"]) == (attempts, attempts == 1)


def test_regenerating_in_a_group_does_not_restart_another_members_reply(ada, ben, model):
    everyone = str(projects.everyone(ada.member.workspace_id).id)
    group = conversations.get(
        ben.member, ben.say("@assistant a joke", kind="group", project_id=everyone)["conversation"]
    )

    def answer(request):
        model.answer = "Another joke."
        replies.write(replies.begin_again(ben.member, group))
        return "The first attempt."

    model.answer = answer
    assert ada.say("How do I descale a kettle?")["text"] == "The first attempt."


@pytest.mark.parametrize("how", ["delete", "unshare"])
def test_whoever_has_memories_with_a_shared_persona_keeps_it(ada, ben, model, how):
    persona = editing.save(ada.member, Persona(name="Coach", identity="You shout.", own_memory=True), shared=True)
    old = ben.say("My best time is 41 minutes", persona_id=str(persona.id))["conversation"]
    assert "1 other member has memories" in ada.read(f"/personas/{persona.id}/")
    editing.delete(ada.member, persona) if how == "delete" else editing.save(ada.member, persona, shared=False)
    kept = roster.named(ben.member, "Coach")
    assert "41 minutes" in next_prompt(ben, model, "What is my best time?", persona_id=str(kept.id))
    assert "You shout" in next_prompt(ben, model, "Go on", old)
    assert "You keep a copy" in ben.read("/settings/privacy/")
