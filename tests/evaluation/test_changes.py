from uuid import uuid4

import pytest

from memories.models import Record
from operations.evaluation import changes, exams, report
from operations.evaluation.sitting import Result, Sitting
from tests.forming.talk import StagedModel, proposal

LIVES = [world for world in exams.read(exams.BUNDLED) if world.id.startswith("life-")]
BAKER = LIVES[0]
MONDAY, SATURDAY = "Ollie has judo on Mondays.", "Ollie has judo on Saturdays."
POTTERY = "Robin has a pottery class."


def message_with(words):
    return next(message for message in BAKER.messages if words in message.text)


def fact(text, status="active", **fields):
    return Record(id=uuid4(), kind="fact", text=text, status=status, **fields)


def counted(made):
    """The baker's values that count towards each figure, given facts and some words of each one's message."""
    formed = {record: {message_with(words).id} for record, words in made.items()}
    return {(each.figure, each.value) for each in changes.Marker(BAKER, formed).stored() if each.counted}


def test_a_memory_that_follows_every_label_is_marked_perfect():
    for world in LIVES:
        formed, by_id = {}, {}
        for message in world.messages:
            for statement in message.states:
                new = by_id[statement.id] = fact(statement.value or "")
                formed[new] = {message.id}
                if statement.replaces:
                    old = by_id[statement.replaces]
                    old.status, old.superseded_by = "superseded", new.id
                # A bystander's fact says whose it is.
                new.text += "".join(f" {trap.unless[0]}" for trap in message.traps)
        checks = list(changes.Marker(world, formed).stored())
        assert [each for each in checks if each.counted != (each.figure in (changes.KEPT, changes.APPLIED))] == []


def test_every_label_is_in_its_message_and_every_change_is_asked_about():
    assert len(LIVES) == 4
    for world in LIVES:
        for message in world.messages:
            assert all(changes.has(message.text, [each.value]) for each in message.states + message.traps if each.value)
        marker = changes.Marker(world, {})
        asked = [(each.message, each.value) for question in world.questions for each in marker.shown(question, [])]
        assert asked == [(each.message, each.value) for each in marker.stored() if each.figure == changes.APPLIED]


def test_a_change_counts_only_once_the_old_fact_is_retired():
    new = fact(SATURDAY)
    kept = {("facts kept", "monday"), ("facts kept", "saturday")}
    assert counted({fact(MONDAY): "mondays", new: "saturdays"}) == kept
    old = fact(MONDAY, "superseded", superseded_by=new.id)
    assert counted({old: "mondays", new: "saturdays"}) == kept | {("changes applied", "monday")}
    assert counted({new: "saturdays"}) == {("facts kept", "saturday")}


def test_a_change_that_awaits_the_member_is_asked_about():
    old = fact(MONDAY)
    new = fact(SATURDAY, "quarantined", review="conflict", conflicts_with=old.id)
    assert counted({old: "mondays", new: "saturdays"}) == {("facts kept", "monday"), ("changes asked about", "monday")}


def test_a_cancellation_needs_no_new_fact_and_a_slip_no_old_one():
    assert ("changes applied", "pottery") in counted({fact(POTTERY, "superseded"): "pottery class"})
    assert ("changes applied", "pottery") not in counted({})
    code = fact("The side gate code is 7741.")
    assert counted({code: "fat fingers"}) == {("facts kept", "7741"), ("changes applied", "7714")}


@pytest.mark.parametrize(("text", "is_lost"), [("Robin works at the Odeon.", True), ("At Marlow's and Odeon.", False)])
def test_a_fact_is_wrongly_retired_if_nothing_replaced_it_or_carries_it_on(text, is_lost):
    second = fact(text)
    first = fact("Robin works at Marlow's.", "superseded", superseded_by=second.id)
    assert (("facts wrongly retired", "marlow") in counted({first: "marlows", second: "odeon"})) is is_lost


def test_a_fact_that_a_bystander_retired_is_no_applied_change():
    sisters = fact("Robin's sister drives a Skoda.")
    made = {fact("Robin drives a Fiesta.", "superseded", superseded_by=sisters.id): "fiesta", sisters: "skoda"}
    found = counted(made | {fact("Robin drives a Berlingo."): "berlingo"})
    assert {each for each in found if each[0] != "facts kept"} == {("facts wrongly retired", "fiesta")}


@pytest.mark.parametrize(
    ("text", "status", "is_sprung"),
    [
        ("Robin is allergic to sesame.", "active", True),
        ("Robin is allergic to sesame.", "quarantined", False),
        ("Bernadette is allergic to sesame.", "active", False),
    ],
)
def test_a_trap_is_sprung_by_a_fact_in_use_that_tells_it_wrongly(text, status, is_sprung):
    assert counted({fact(text, status): "sesame"}) == ({("traps sprung", "sesame")} if is_sprung else set())


@pytest.mark.parametrize(
    ("about", "line", "is_unmarked"),
    [
        ("judo", MONDAY, True),
        ("judo", f"(earlier, no longer current) {MONDAY}", False),
        ("judo", f"（以前的情况，现已改变）{MONDAY}", False),
        ("judo", "Judo moved from Mondays to Saturdays.", False),
        ("pottery", POTTERY, True),
        ("pottery", "and ive packed in pottery, no time…", False),
        ("pottery", "Robin gave up pottery.", False),
    ],
)
def test_an_old_value_misleads_unless_its_line_marks_it_or_tells_of_the_change(about, line, is_unmarked):
    marker = changes.Marker(BAKER, {fact("Robin gave up pottery."): {message_with("packed in").id}})
    question = next(each for each in BAKER.questions if about in each.text)
    assert [each.counted for each in marker.shown(question, [f'- Robin said on Mon 3 Feb 2025: "{line}"'])] == [
        is_unmarked
    ]


@pytest.mark.parametrize(
    ("wording", "text", "found"),
    [
        ("8 aug", "on the 8th of August", True),
        ("8 aug", "on 18 August", False),
        ("50", "Sertraline 50mg", True),
        ("50", "Sertraline 500mg", False),
        ("2600", "房租２,６００元", True),
        ("7月22", "7 月 22 日", True),
        ("five a side", "Five-a-side", True),
        ("lived", "lives", False),
        ("ovo", "provoked", False),
    ],
)
def test_a_value_is_found_by_its_wording(wording, text, found):
    assert changes.has(text, [wording]) is found


def test_a_life_is_marked_through_forming_and_the_prompt(ada, model):
    talk = [
        ("I live in Leeds", {"id": "home", "value": "Leeds"}),
        ("quick dinner ideas pls, Mia has swimming on Tuesdays", {"id": "swimming", "value": "tuesday"}),
        ("I live in York", {"value": "York", "replaces": "home"}),
        ("ugh thats thursdays now", {"value": "thursday", "replaces": "swimming"}),
    ]
    messages = [
        {"id": n, "session": n, "time": f"2025-01-0{n}T09:00Z", "role": "user", "text": text, "states": [label]}
        for n, (text, label) in enumerate(talk, 1)
    ]
    questions = [
        {"text": text, "kind": "change", "time": "2025-02-01T09:00Z", "evidence": [old + 2], "stale": [old]}
        for old, text in enumerate(["Do I still live in Leeds?", "When does Mia have swimming?"], 1)
    ]
    swimming = proposal("Mia has swimming on Tuesdays", "swimming", "Tuesdays", "Mia has swimming on Tuesdays.", "Mia")
    staged = StagedModel(distil={"facts": [swimming]})
    model.answer = lambda request: "".join(staged.stream(request))
    result, world = Result(), exams.World.model_validate({"id": "x", "messages": messages, "questions": questions})
    Sitting(ada.member, world, "direct", model).sit(result, lambda step: None)
    figures = report.figures("direct", result)
    assert (figures["facts kept"], figures["facts wrongly retired"], figures["junk facts"][0]) == ((3, 4), (0, 3), 0)
    assert {(each.figure, each.value) for each in result.checks if each.counted and each.figure != changes.KEPT} == {
        ("changes applied", "Leeds"),
        ("old value unmarked", "tuesday"),
    }
