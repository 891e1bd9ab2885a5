import re

import pytest

from jobs.models import Job, Lane
from memories.models import Record
from tests.forming.people import records, tell
from tests.support.people import settle, tables_holding


def notes(prompt):
    """The first message as the goal, and the newest numbers as decisions."""
    goal = re.search(r"plan the fair(?: at \w+)?", prompt)
    numbers = re.findall(r"table \d+", prompt)[-4:]
    return {"goal": goal[0] if goal else "", "decisions": numbers, "open": []}


def go_on_for(ada, turns, opening="plan the fair"):
    """A conversation of this many turns, and one more after its summary has caught up."""
    talk = [text for turn in range(1, turns - 1) for text in (f"about table {1000 + turn}", "A: Noted.")]
    told = tell(ada, opening, "A: Noted.", *talk)
    ada.say("go on", told["id"])
    Job.objects.filter(kind="forming.form").delete()
    settle(Lane.DISTILLING)
    ada.say("and then?", told["id"])
    return told


def stable_part(model):
    return "\n".join(turn.text for turn in model.replies[-1].turns[:-1])


def test_five_hundred_turns_have_a_prompt_no_larger_than_thirty(ada, staged, model):
    staged.answers["summarise"] = notes
    go_on_for(ada, 30)
    short = stable_part(model)
    go_on_for(ada, 500)
    assert "Goal: plan the fair" in stable_part(model)
    assert len(stable_part(model)) <= len(short)
    assert len(records(ada, Record.Kind.SUMMARY)) == 4


def test_a_summary_stays_out_of_the_prompt_while_its_messages_are_in_it(ada, staged, model):
    staged.answers["summarise"] = notes
    go_on_for(ada, 6)
    assert records(ada, Record.Kind.SUMMARY)
    assert "Goal:" not in stable_part(model)


def test_the_starter_writes_no_summary_and_the_members_own_words_stand_in(ada, staged, model):
    model.is_starter = True
    go_on_for(ada, 15)
    assert "summarise" not in staged.stages
    assert "Ada said: plan the fair" in stable_part(model)


def test_a_deleted_message_leaves_the_summary_and_the_next_one(ada, staged, model):
    staged.answers["summarise"] = notes
    told = go_on_for(ada, 30, "plan the fair at Quillon")
    assert "Quillon" in stable_part(model)
    ada.call("DELETE", f"/messages/{told['message_ids'][0]}")
    ada.say("more", told["id"])
    settle(Lane.DISTILLING)
    assert records(ada, Record.Kind.SUMMARY)
    assert tables_holding("Quillon") == set()


@pytest.mark.parametrize("kind", ["temporary", "private"])
def test_talk_off_the_record_keeps_its_thread_and_stores_no_summary(ada, model, kind):
    ada.call("PATCH", "/learning", {"paused": kind == "private"})
    conversation = ada.say("Help me plan the fair at Quillon", kind=kind)["conversation"]
    for text in ["Let's go with a cake stall", *["go on"] * 10]:
        ada.say(text, conversation)
    system = model.replies[-1].turns[0].text
    assert "Ada said: Help me plan the fair at Quillon\nAda said: Let's go with a cake stall" in system
    assert model.replies[-2].turns[0].text == system
    assert tables_holding("Quillon") == {"memories_source"}

    ada.call("DELETE", f"/messages/{ada.log(conversation)[0]['id']}")
    ada.say("and then?", conversation)
    assert "Quillon" not in model.last_prompt
