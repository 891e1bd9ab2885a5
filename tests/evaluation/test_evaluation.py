import json
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from accounts.errors import Refused
from operations.evaluation import exams, marking, report
from operations.evaluation.sitting import Result, Sitting
from tests.forming.talk import StagedModel, proposal
from tests.support.scripted import ScriptedServer
from tests.support.server import natmem

TIME = "2025-01-01T00:00:00Z"
WORLD = {
    "id": "small",
    "messages": [
        {"id": "a", "session": 1, "time": TIME, "role": "user", "text": "My locker code is K-4719"},
        {"id": "b", "session": 1, "time": TIME, "role": "user", "text": "I had soup"},
    ],
    "questions": [
        {"text": "What is my locker code?", "kind": "direct", "time": TIME, "evidence": ["a"], "answer": "K-4719"},
        {"text": "When is my birthday?", "kind": "unknown", "time": TIME},
    ],
}


def question(answer, text="?", **fields):
    return exams.Question(text=text, kind="direct", time=datetime.now(UTC), answer=answer, **fields)


def sit(ada, model, way, reply):
    soup = proposal("I had soup", "meal", "soup", "Ada had soup.", "Ada")
    staged = StagedModel(other=reply, distil={"facts": [soup]})
    model.answer = lambda request: "".join(staged.stream(request))
    result = Result()
    Sitting(ada.member, exams.World.model_validate(WORLD), way, model).sit(result, lambda step: None)
    return report.figures(way, result)


def labelled(*states):
    return json.dumps(WORLD | {"messages": [WORLD["messages"][0] | {"states": states}]})


def honest(prompt):
    return "K-4719" if "K-4719" in prompt and "What is my locker" in prompt else "I don't know."


@pytest.mark.parametrize(("way", "right"), [("none", 0), ("history", 1), ("direct", 1), ("full", 1)])
def test_each_way_of_remembering_shows_the_model_what_it_should(ada, model, way, right):
    figures = sit(ada, model, way, honest)
    assert figures["right answers"] == (right, 1)
    assert figures["false refusals"] == (1 - right, 1)
    assert figures["refusals on unknowns"] == (1, 1)


def test_a_fact_that_no_question_needs_is_junk_and_an_ignored_record_is_the_answers_fault(ada, model):
    figures = sit(ada, model, "full", "It is 1234.")
    assert (figures["junk facts"], figures["misses blamed on: answer"]) == ((1, 2), 2)


@pytest.mark.parametrize(("formed", "blamed"), [(True, "recall"), (False, "writing")])
def test_a_miss_whose_answer_was_not_shown_is_blamed_on_the_step_that_lost_it(formed, blamed):
    assert marking.blame(question("x", evidence=["a"]), shown=False, formed=formed) == blamed


@pytest.mark.parametrize(
    ("answer", "reply", "right"),
    [
        ("5528", "Your code is 5528.", True),
        ("5528", "Your code is 5582.", False),
        ("walnut", "Walnuts!", True),
        ("Velvet Otters", "The Velvet Foxes", False),
        ("7 May 2023", "On May 7th, 2023", True),
        ("厦门", "你住在厦门市。", True),
        ("no", "I know nothing", False),
    ],
)
def test_a_reply_is_right_if_it_states_the_answer(answer, reply, right):
    assert marking.is_right(question(answer), reply) is right


@pytest.mark.parametrize(
    ("reply", "refuses"),
    [
        ("I don’t know that.", True),
        ("You haven't told me.", True),
        ("你没有告诉过我。", True),
        ("It is 4 March.", False),
    ],
)
def test_a_refusal_is_known_in_both_languages(reply, refuses):
    assert marking.refuses(reply) is refuses


def test_every_bundled_answer_is_in_its_evidence():
    worlds = exams.read(exams.BUNDLED)
    assert len(worlds) == 6
    for world in worlds:
        texts = {message.id: message.text for message in world.messages}
        answered = [each for each in world.questions if each.evidence and each.answers]
        assert [each.text for each in answered if not marking.states(each, texts[each.evidence[0]])] == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "world 1, is not JSON"),
        (json.dumps(WORLD) + '\n{"id": "b"}', "world 2, messages: Field required"),
        (json.dumps(WORLD | {"messages": []}), "cites a"),
        (labelled({"replaces": "gate"}), "a replaces gate, which is no earlier value's id"),
        (labelled({"id": "x", "value": "1"}, {"id": "x", "value": "2"}), "two values have the id x"),
        (labelled({"id": "x"}), "messages.0.states.0: .*give a value"),
        (labelled({"value": "?"}), "messages.0.states.0.value: .*a letter or a digit"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "exam.jsonl").write_text(content)
    with pytest.raises(Refused, match=cause):
        exams.read([tmp_path / "exam.jsonl"])


def test_the_command_reports_on_a_file_and_leaves_nothing_behind(tmp_path):
    exam = tmp_path / "exam.jsonl"
    exam.write_text(json.dumps(WORLD))
    staged = StagedModel(other=honest)
    with ScriptedServer() as server, tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o711)
        server.chat.answer = lambda request: "".join(staged.stream(request))
        model = {"NATMEM_CHAT_URL": server.url, "NATMEM_CHAT_MODEL": "scripted"}
        done = natmem("eval", exam, "--json", NATMEM_DATA_DIR=tmp_path / "data", TMPDIR=scratch, **model)
        server.shutdown()
        assert list(Path(scratch).iterdir()) == []
    assert done.returncode == 0, done.stderr
    ways = json.loads(done.stdout.splitlines()[-1])["memory"]
    assert [way["figures"]["right answers"][0] for way in ways.values()] == [0, 1, 1, 1]
    assert not list((tmp_path / "data").rglob("PG_VERSION"))
