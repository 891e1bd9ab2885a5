"""When life changes: what is replaced, what is asked, what the next reply is told, and how one tap takes it back."""

import json

import pytest

from imports import export
from inference.choices import Plan
from memories.forming import trust
from memories.index.engines import models
from memories.ledger import form_again
from memories.models import Record, Trial
from tests.forming.people import form, judges, ledger, proposes, records, tell
from tests.imports.exports import bring
from tests.support.people import settle

OLD, NEW = "Finn has judo on Mondays at 5pm.", "Finn has judo on Fridays at 6.15."
MOVED = "ugh judo's shifted to fridays 6.15"


def learn_judo(ada, staged, **more):
    proposes(staged, "finn does judo mondays 5pm", "judo", "mondays 5pm", OLD, "Finn", **more)
    told = tell(ada, "finn does judo mondays 5pm and he loves octopuses", "A: Judo on Mondays at 5pm. Nice!")
    form()
    return told


def move_judo(ada, staged, subject="Finn", **where):
    proposes(staged, "judo's shifted to fridays 6.15", "judo lesson time", "fridays 6.15", NEW, subject)
    judges(staged, "conflict")
    told = tell(ada, MOVED, on="2023-06-01", **where)
    form()
    return told


def page_of(person, told):
    return person.pages.get(f"/chat/{told['id']}/").content.decode()


def tap(person, action, record, **fields):
    assert person.pages.post(f"/memory/{record.id}/{action}/", fields).status_code < 400


def evidence(person, model, question):
    settle()
    person.say(question)
    return [line for line in model.replies[-1].turns[-1].text.split("\n") if line.startswith("- ")]


def test_a_change_in_other_words_replaces_the_fact_and_the_next_reply_is_told_so(ada, staged, model):
    staged.answers["narrate"] = {"narrative": "Ada said that Finn does judo on Mondays at 5pm.", "cue": "judo"}
    learn_judo(ada, staged)
    page = page_of(ada, move_judo(ada, staged))
    assert ledger(ada) == {OLD: "superseded", NEW: "active"}
    assert "In place of “mondays 5pm”" in page
    lines = evidence(ada, model, "when does finn have judo?")
    assert "6.15" in lines[0]
    assert {"no longer current" in line for line in lines if "5pm" in line} == {True}


def test_the_rest_of_a_message_is_not_marked_as_past_with_its_old_value(ada, staged, model):
    proposes(staged, "judo is mondays 5pm", "judo", "mondays 5pm", OLD, "Finn")
    tell(ada, "judo is mondays 5pm. Finn is scared of escalators.")
    form()
    move_judo(ada, staged)
    [line] = [line for line in evidence(ada, model, "what is Finn scared of?") if "escalators" in line]
    assert "5pm" not in line
    assert "no longer current" not in line


def test_undo_makes_the_old_fact_current_and_the_new_one_never_returns_in_other_words(ada, staged):
    learn_judo(ada, staged)
    told = move_judo(ada, staged)
    tap(ada, "undo", records(ada)[1])
    proposes(staged, "shifted to fridays", "club night", "fridays", "Judo is now on Fridays.", "Finn")
    with ada.scope():
        form_again(told["message_ids"], with_facts=True)
    form()
    assert [(fact.text, fact.status, fact.review) for fact in records(ada)] == [(OLD, "active", "")]


def test_both_are_true_keeps_both_however_often_the_words_are_read(ada, staged):
    learn_judo(ada, staged)
    told = move_judo(ada, staged)
    tap(ada, "reinstate", records(ada)[0])
    with ada.scope():
        form_again(told["message_ids"], with_facts=True)
    form()
    assert [(fact.status, fact.review) for fact in records(ada)] == [("active", "")] * 2


@pytest.mark.parametrize(("forgotten", "left"), [(0, {NEW: "active"}), (1, {OLD: "quarantined"})])
def test_forgetting_one_value_leaves_the_other(ada, staged, forgotten, left):
    learn_judo(ada, staged)
    move_judo(ada, staged)
    ada.call("DELETE", f"/memories/{records(ada)[forgotten].id}")
    assert ledger(ada) == left


def test_forgetting_follows_a_borrowed_detail_and_the_rest_is_learnt_again(ada, staged):
    learn_judo(ada, staged)
    proposes(
        staged, "finns judo is fridays now, same time", "judo", "fridays", "Finn has judo on Fridays at 5pm.", "Finn"
    )
    judges(staged, "conflict")
    tell(ada, "finns judo is fridays now, same time", on="2023-06-01")
    form()
    ada.call("DELETE", f"/memories/{records(ada)[0].id}")
    form()
    assert ledger(ada) == {"finns judo is fridays now, same time": "active"}


@pytest.mark.parametrize("guard", ["prohibition", "pinned", "corrected", "subject", "untrusted"])
def test_natmem_asks_and_retires_nothing(ada, staged, trusting, guard):
    learn_judo(ada, staged, category="prohibition" if guard == "prohibition" else "identity")
    trusting(guard != "untrusted")
    changes = {"pinned": {"pinned": True}, "corrected": {"text": "Finn has judo on Mondays at 5.05pm."}}
    if guard in changes:
        ada.call("PATCH", f"/memories/{records(ada)[0].id}", changes[guard])
        with ada.scope():
            Record.objects.filter(kind="fact").update(said_at=records(ada)[0].said_at)
    page = page_of(ada, move_judo(ada, staged, "Ada" if guard == "subject" else "Finn"))
    old, new = records(ada, status="active")
    assert (new.text, new.review, new.conflicts_with) == (NEW, "conflict", old.id)
    assert "Has this changed?" in page


def test_one_member_does_not_replace_what_another_said(ada, ben, garden, staged):
    where = {"project_id": str(garden.id), "kind": "group"}
    proposes(staged, "finn does judo mondays 5pm", "judo", "mondays 5pm", OLD, "Finn")
    tell(ada, "finn does judo mondays 5pm", **where)
    form()
    move_judo(ben, staged, **where)
    assert [(fact.status, fact.review) for fact in records(ada)] == [("active", ""), ("active", "conflict")]


def test_until_the_member_answers_a_reply_gets_both_values_the_newer_first(ada, staged, trusting, model):
    trusting(False)
    learn_judo(ada, staged)
    move_judo(ada, staged)
    assert "consolidate" not in staged.stages
    first, second = evidence(ada, model, "is finn's judo on mondays at 5pm?")[:2]
    assert ("1 Jun 2023" in first, NEW in first, "7 May 2023" in second, OLD in second) == (True,) * 4
    tap(ada, "decide", records(ada)[1], choice="replace")
    assert ledger(ada) == {OLD: "superseded", NEW: "active"}


@pytest.mark.parametrize("said", ["My locker code is K-9", "they changed my locker code to K-9"])
def test_without_a_model_a_likely_change_is_a_question(ada, staged, monkeypatch, said):
    monkeypatch.setattr(models(), "plan", lambda: Plan(forming="rules"))
    tell(ada, "My locker code is K-4719")
    tell(ada, said, "what is my locker code?", "the lockers are new", on="2023-06-01")
    form()
    old, new = records(ada)
    assert (old.status, new.text, new.conflicts_with, staged.stages) == ("active", said, old.id, [])
    tap(ada, "decide", new, choice="replace")
    assert ledger(ada) == {old.text: "superseded", said: "active"}


def test_a_change_within_one_conversation_is_applied(ada, staged):
    proposes(staged, "finn does judo mondays 5pm", "judo", "mondays 5pm", OLD, "Finn")
    first = staged.answers["distil"]["facts"]
    proposes(staged, "judo's shifted to fridays 6.15", "judo lesson time", "fridays 6.15", NEW, "Finn")
    staged.answers["distil"]["facts"] += first
    judges(staged, "conflict")
    tell(ada, "finn does judo mondays 5pm", MOVED)
    form()
    assert ledger(ada) == {OLD: "superseded", NEW: "active"}


def test_the_old_fact_is_found_in_a_full_memory(ada, staged):
    learn_judo(ada, staged)
    for child in ("Ola", "Bo", "Isla", "Ravi"):
        for club in ("has choir", "has swimming", "has a tutor", "has karate", "sees Gran"):
            ada.remember(f"{child} {club} on Fridays at 6.15.")
    move_judo(ada, staged)
    assert f'1. "{OLD}"' in dict(staged.prompts)["consolidate"]


def test_the_model_is_told_who_is_who(ada, staged):
    proposes(staged, "hubby (Piet) is coeliac", "condition", "coeliac", "Piet is coeliac.", "Piet", called="hubby")
    tell(ada, "hubby (Piet) is coeliac")
    form()
    tell(ada, "what shall I get hubby for his birthday", on="2023-06-01")
    form()
    assert "Piet (Ada's hubby)" in staged.prompts[-1][1]


@pytest.mark.parametrize(("change", "status"), [("ended", "superseded"), ("denied", "retracted")])
@pytest.mark.parametrize("is_trusted", [True, False])
def test_a_cancellation_retires_a_fact_or_asks_and_can_be_undone(ada, staged, trusting, change, status, is_trusted):
    learn_judo(ada, staged)
    trusting(is_trusted)
    staged.answers["distil"] = {"facts": [], "updates": [{"fact": 1, "change": change, "quote": "scrap finns judo"}]}
    told = tell(ada, "scrap finns judo", on="2023-06-01")
    form()
    [fact] = records(ada)
    if not is_trusted:
        assert (fact.status, "true?" in page_of(ada, told)) == ("active", True)
        tap(ada, "decide", fact, choice="drop")
    assert (ledger(ada), f"/memory/{fact.id}/reinstate/" in page_of(ada, told)) == ({OLD: status}, True)
    tap(ada, "reinstate", fact)
    assert (ledger(ada), OLD in page_of(ada, told)) == ({OLD: "active"}, False)


def test_a_trusted_model_overrules_a_rules_replacement(ada, staged):
    tell(ada, "I work at Lidl")
    form()
    tell(ada, "I work at Boots. weekends only, on top", on="2023-06-01")
    assert ledger(ada)["I work at Lidl"] == "superseded"
    proposes(staged, "I work at Boots", "weekend job", "Boots", "Ada works at Boots at weekends.")
    form()
    assert [(fact.status, fact.review) for fact in records(ada)] == [("active", "")] * 2


def test_a_trusted_model_refiles_what_a_rule_took_for_the_members_own(ada, staged):
    tell(ada, "I live in Leeds")
    tell(ada, "filling in this form as Gustav. I live in Oslo.", on="2023-06-01")
    proposes(staged, "I live in Oslo", "home", "Oslo", "Gustav lives in Oslo.", "Gustav")
    form()
    assert [fact.text for fact in records(ada, status="active")] == ["I live in Leeds", "Gustav lives in Oslo."]


def answering_the_probe(judge):
    cases = json.loads(trust.PROBE.read_text())

    def answer(prompt):
        known = [judge(case[3]) for case in cases if json.dumps(case[1], ensure_ascii=False) in prompt]
        return {"verdicts": [{"relation": "conflict" if each else "new", "known": each} for each in known]}

    return answer


@pytest.mark.parametrize(
    ("answer", "passes"),
    [
        (answering_the_probe(lambda right: right), True),
        (answering_the_probe(lambda right: right or 1), False),
        (answering_the_probe(lambda right: 0), False),
        ("no idea", False),
    ],
)
def test_trust_is_earned_once_on_the_probe_and_shown_to_admins(ada, staged, trusting, answer, passes):
    trusting(None)
    staged.answers["consolidate"] = answer
    assert not trust.standing().is_trusted
    for _ in range(2):
        trust.try_new_model.handle(None)
    assert (trust.standing().is_trusted, len(staged.stages) <= 3) == (passes, True)
    assert f"The model {'passed' if passes else 'failed'} the test." in ada.pages.get("/admin/models/").content.decode()
    ada.pages.post("/admin/models/try-again/")
    assert not Trial.objects.exists()


def test_the_variable_overrules_the_probe_but_the_starter_is_never_trusted(db, staged, model):
    assert (trust.earned_by(model), staged.stages) == (True, [])
    model.is_starter = True
    assert not trust.earned_by(model)


def test_an_export_keeps_each_value_apart_and_in_its_history(ada, ben, staged):
    learn_judo(ada, staged)
    move_judo(ada, staged)
    bring(ben, b"".join(export.lines(ada.member)))
    old, new = records(ben)
    assert (old.superseded_by, old.lineage == new.lineage) == (new.id, False)


def test_a_detail_of_what_was_replaced_is_in_doubt_unless_the_old_thing_is_asked_about(ada, staged):
    proposes(staged, "we drive a vauxhall corsa", "car", "corsa", "Ada drives a Vauxhall Corsa.", "Ada")
    tell(ada, "we drive a vauxhall corsa")
    form()
    judges(staged, "new")
    proposes(
        staged, "its number plate is LD19 KWE", "plate", "LD19 KWE", "Ada's Corsa has the number plate LD19 KWE.", "Ada"
    )
    tell(ada, "about the corsa, its number plate is LD19 KWE", on="2023-05-20")
    form()
    assert ada.recall("What is my number plate?")["verdict"] == "found"

    judges(staged, "conflict")
    proposes(staged, "we drive a dacia now", "car", "dacia", "Ada drives a Dacia.", "Ada")
    tell(ada, "we drive a dacia now", on="2023-06-01")
    form()
    assert ledger(ada)["Ada drives a Vauxhall Corsa."] == "superseded"
    assert ada.recall("What is my number plate?")["verdict"] == "unsure"
    ada.say("What is my number plate?")
    assert "may have changed since): " in staged.prompts[-1][1]
    assert "Ada drives a Dacia." in staged.prompts[-1][1]
    assert ada.recall("What is the number plate of my Corsa?")["verdict"] == "found"
