import json
from uuid import uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.forming import transcript
from memories.forming.asking import BadOutput, Model, parse, schema
from memories.forming.proposals import Proposals
from memories.forming.scene import Scene
from memories.forming.stages.distil import distil
from memories.forming.stages.integrate import integrate
from memories.forming.stages.narrate import narrate
from memories.forming.stages.partition import partition
from memories.forming.stages.predict import Guess, predict
from memories.forming.stages.summarise import SUMMARY_TOKENS, summarise
from memories.forming.values import Episode, Fact
from memories.language.statements import Quote
from tests.forming.talk import NOW, StagedModel, proposal, talk
from tests.support.scripted import ScriptedChat

FINAL = '{"prediction": "final"}'


@pytest.mark.parametrize(
    "output",
    [
        f"```json\n{FINAL}\n```",
        f'<think>maybe {{"prediction": "draft"}}</think>{FINAL}',
        f"</think>\n{FINAL}",
        f'First {{"prediction": "draft"}}, but on reflection: {FINAL} Done.',
        '{"prediction": "fi\\u0000nal\\ud800"}',
    ],
)
def test_the_final_json_is_used(output):
    assert parse(output, Guess).prediction == "final"


@pytest.mark.parametrize(
    "output",
    [
        "",
        "{}",
        "Nothing to remember.",
        '{"facts": [{"quote": "a", "subject": "b"}, {"quote": "cut',
        '{"facts": []} no, wait: {"facts": [{"quote": "cut',
        '<think>{"facts": []}',
        '{"facts": ' + "[" * 5000,
    ],
)
def test_an_empty_or_cut_off_answer_is_never_read_as_no_facts(output):
    assert parse(output, Proposals) is None


def test_an_unreadable_answer_is_asked_for_again_and_then_fails():
    model = Model(StagedModel(narrate="..."))
    with pytest.raises(BadOutput, match="narrate"):
        narrate(model, talk("I booked a flight"))
    assert model.tally["narrate.calls"] == 2


def test_a_model_that_starts_its_list_again_is_stopped_and_the_list_is_kept():
    facts = [proposal(f"I keep {pet}", "pet", pet, f"Ana keeps {pet}.") for pet in ("bees", "hens")]
    chat = ScriptedChat()
    chat.answer = json.dumps({"facts": facts * 20})
    scene = Scene([Quote(talk("I keep bees, I keep hens")[0], 0, 24)])
    assert [fact.value for fact in distil(Model(chat), scene).facts] == ["bees", "hens"]
    assert chat.requests[0].usage.reply_tokens < 100


def test_a_schema_is_bounded_and_stands_alone():
    bounded = schema(Proposals, most=2)
    assert "$ref" not in json.dumps(bounded)
    assert bounded["properties"]["facts"]["maxItems"] == 2


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(st.integers(-2, 12), max_size=10), max_size=6))
def test_every_message_is_in_exactly_one_episode_whatever_the_model_groups(groups):
    messages = talk(*[text for n in range(4) for text in (f"about topic {n}", "A: I see")])
    episodes = partition(Model(StagedModel(partition={"episodes": groups})), messages)
    assert sorted(message.position for episode in episodes for message in episode) == list(range(8))


def test_an_episode_need_not_be_contiguous():
    messages = talk("about the trip", "about the tax form", "the trip again")
    episodes = partition(Model(StagedModel(partition={"episodes": [[1, 3], [2]]})), messages)
    assert [[message.position for message in episode] for episode in episodes] == [[0, 2], [1]]


def test_a_narrative_does_not_take_in_what_only_the_assistant_claimed():
    story = {"narrative": "Ana planned a party. Ana's birthday is 4 March.", "cue": "party"}
    episode = narrate(Model(StagedModel(narrate=story)), talk("plan my party", "A: Your birthday is 4 March"))
    assert episode.narrative == "Ana planned a party."


def test_no_narrative_is_told_from_pasted_words_or_a_secret():
    engine = StagedModel()
    narrate(Model(engine), talk("my key sk-abcDEF1234567890abcd fails. Translate: I am diabetic"))
    assert "sk-abc" not in engine.prompts[0][1]
    assert "diabetic" not in engine.prompts[0][1]


@pytest.mark.parametrize(
    ("joined", "is_joined"),
    [("Ana booked flight 212 to Oslo, then booked a hotel in Oslo.", True), ("Ana booked a hotel in Oslo.", False)],
)
def test_episodes_are_joined_only_if_nothing_is_lost(joined, is_joined):
    earlier = Episode("trip", "Ana booked flight 212 to Oslo.", NOW, NOW, uuid4())
    model = Model(StagedModel(integrate={"continues": 1, "narrative": joined}))
    episode = integrate(model, Episode("trip", "Ana booked a hotel in Oslo.", NOW, NOW), [earlier])
    assert (episode.id == earlier.id) == is_joined


def test_a_lucky_guess_does_not_count_as_known():
    known = [Fact(subject="Ana", sentence="Ana lives in Leeds.", last_said=(NOW, 0, 0))]
    model = Model(StagedModel(predict={"prediction": "Ana lives in Leeds. Ana moved to York."}))
    assert (
        predict(model, Episode("home", "", NOW, NOW), known, talk("I live in Leeds, and moved to York"))
        == "Ana lives in Leeds."
    )


def test_a_prediction_never_stands_in_for_a_fact_that_has_changed():
    known = [Fact(subject="Ana", sentence="Ana swims on Tuesdays.", last_said=(NOW, 0, 0))]
    model = Model(StagedModel(predict={"prediction": "Ana swims on Tuesdays."}))
    assert predict(model, Episode("swimming", "", NOW, NOW), known, talk("swimming's moved to thursdays")) == ""


def test_a_summary_is_bounded_and_keeps_its_goal():
    notes = {
        "goal": "Plan the fair",
        "decisions": [f"Stall {n} sells " + "lemon cake " * 12 for n in range(6)],
        "open": ["Book 99 tents"],
    }
    engine = StagedModel(summarise=notes)
    summary = summarise(Model(engine), "", talk("plan the fair: stall 0 1 2 3 4 5 sells lemon cake"))
    assert summary.startswith("Goal: Plan the fair\nDecided: ")
    assert "99" not in summary
    assert engine.count_tokens(summary) <= SUMMARY_TOKENS


def test_a_window_of_long_messages_is_cut_to_fit_the_model():
    assert 1 <= len(transcript.window(talk(*["长" * 50_000] * 4), StagedModel())) < 4


def test_a_copy_of_the_messages_is_no_episode():
    story = {"narrative": "Adopted a greyhound.", "cue": "pets"}
    assert narrate(Model(StagedModel(narrate=story)), talk("adopted a greyhound, any tips?")) is None
