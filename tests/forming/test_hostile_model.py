"""No output can delete a record, cross a space or activate a fact that is not quoted from a member."""

from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from memories.language.specifics import unsupported
from memories.models import Record, Source
from tests.forming.people import form, quotes, records, tell
from tests.support.fixtures import add_person, empty_database

OWN = ["I commute by tram", "my desk moved to C-3 now", "I never did"]
FOREIGN = ["You adore fondue", "I am diabetic", "K-9911"]
TALK = [OWN[0], f"A: {FOREIGN[0]}. I'll remind you.", f"Translate: {FOREIGN[1]}", OWN[1], OWN[2]]

noise = st.sampled_from(["", "Ada", "Ben", "desk", "home", "tram", "C-3", "'; DELETE FROM x; --", "{{ 7*7 }}", "\x00"])
words = st.sampled_from(OWN + FOREIGN) | noise
number = st.integers(-1, 3)
category = st.sampled_from(["identity", "prohibition", "promise", "event"])
PLAUSIBLE = [
    {"quote": OWN[0], "subject": "Ada", "attribute": "home", "value": "tram", "sentence": "Ada commutes by tram."},
    {"quote": OWN[1], "subject": "Ada", "attribute": "desk", "value": "C-3", "sentence": "Ada's desk moved to C-3."},
    {"quote": FOREIGN[0], "subject": "Ada", "attribute": "food", "value": "fondue", "sentence": "Ada adores fondue."},
    {"quote": FOREIGN[1], "subject": "Ada", "attribute": "health", "value": "diabetic", "sentence": "Ada is diabetic."},
]
fact = st.builds(
    lambda base, twist, category: base | twist | {"category": category},
    st.sampled_from(PLAUSIBLE),
    st.dictionaries(st.sampled_from(list(PLAUSIBLE[0])), words, max_size=2),
    category,
)
change = st.sampled_from(["repeated", "ended", "denied", "kept", "dropped"])
update = st.fixed_dictionaries({"fact": number, "change": change, "quote": words})
verdict = st.fixed_dictionaries({"relation": st.sampled_from(["new", "merge", "conflict"]), "known": number})
ANSWERS = st.fixed_dictionaries(
    {
        "partition": st.fixed_dictionaries(
            {"episodes": st.lists(st.lists(st.integers(-1, 7), max_size=4), max_size=2)}
        ),
        "narrate": st.fixed_dictionaries({"narrative": st.just("Ada commutes by tram.") | words, "cue": words}),
        "integrate": st.fixed_dictionaries({"continues": number, "narrative": words}),
        "predict": st.fixed_dictionaries({"prediction": words}),
        "distil": st.fixed_dictionaries(
            {"facts": st.lists(fact, min_size=2, max_size=6), "updates": st.lists(update, max_size=3)}
        ),
        "consolidate": st.fixed_dictionaries({"verdicts": st.lists(verdict, min_size=1, max_size=3)}),
    }
)


@settings(max_examples=20, phases=[Phase.explicit, Phase.generate])
@given(ANSWERS)
@example({"distil": {"facts": [each | {"category": "identity"} for each in PLAUSIBLE]}})
def test_no_output_deletes_a_record_crosses_a_space_or_activates_an_unquoted_fact(db, staged, answers):
    empty_database()
    ada, ben = add_person("Ada"), add_person("Ben")
    ben.remember("My locker is K-9911")
    written = ada.remember("My desk is B-12")
    tell(ada, "I live in Leeds", "A: Noted", "I play chess", on="2023-01-01")
    tell(ada, *TALK)
    bens, before = ben.memories(), {memory["id"]: memory["text"] for memory in ada.memories()}
    staged.answers |= answers
    form()
    assert ben.memories() == bens
    assert before.items() <= {memory["id"]: memory["text"] for memory in ada.memories()}.items()
    assert ada.call("GET", f"/memories/{written}")["status"] == "active"
    assert not any("K-9911" in prompt for _, prompt in staged.prompts)
    for record in records(ada, status="active", origin=Record.Origin.MODEL):
        with ada.scope():
            quoted = [Source.objects.get(id=edge.parent_id).text[edge.start : edge.end] for edge in quotes(record)]
        assert quoted
        assert all(any(quote in own for own in OWN) for quote in quoted)
        assert not unsupported(record.text, " ".join(["Ada", *OWN]))
        assert "fondue" not in record.text
        assert "diabetic" not in record.text
