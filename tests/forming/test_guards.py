"""The guards ask where words came from, and leave what they mean to the model."""

import pytest

from memories.forming.asking import Model
from memories.forming.guards.facts import guarded
from memories.forming.guards.prose import faithful, narrates
from memories.forming.proposals import ProposedFact
from memories.forming.scene import Cast, Scene
from memories.forming.values import Fact
from memories.language.statements import Quote
from tests.forming.talk import NOW, StagedModel, proposal, talk

VISIT = Fact(subject="Rex", sentence="Rex sees the vet on 4 June at 9.20am.", last_said=(NOW, 0, 0))
CAST = Cast({"Ana": [], "Piet": ["Ana's husband"], "朵朵": []})


def guard(texts, *fields, is_trusted=True, **more):
    model = Model(StagedModel(), is_trusted=is_trusted)
    scene = Scene([Quote(each, 0, len(each.text)) for each in talk(*texts)], known=[VISIT], cast=CAST)
    return guarded(
        [ProposedFact(**proposal(*fields, **more))], scene, lambda name: name.lower() == "lund", model
    ), model


def outcome(texts, *fields, **more):
    claims, model = guard(texts, *fields, **more)
    if not claims:
        return next(iter(model.tally)).removeprefix("facts.dropped.")
    return claims[0].review or ("kept" if claims[0].sentence.startswith(fields[3][:8]) else "in own words")


@pytest.mark.parametrize(
    ("texts", "fields"),
    [
        (
            ["need a cake recipe, my son Theo turns 7 soon"],
            ("my son Theo turns 7", "age", "7", "Ana's son Theo is turning 7.", "Theo"),
        ),
        (
            ["ugh. got a new job at Larkfield, start soon"],
            ("new job at Larkfield", "employer", "Larkfield", "Ana has a new job at Larkfield."),
        ),
        (["can't have gluten, any pasta ideas?"], ("can't have gluten", "avoids", "gluten", "Ana cannot have gluten.")),
        (
            ["Mei is visiting", "she teaches cello"],
            ("she teaches cello", "teaches", "cello", "Mei teaches cello.", "Mei"),
        ),
        (
            ["always give me metric units"],
            ("always give me metric units", "units", "metric", "Ana always wants metric units."),
        ),
        (
            ["I’m  training for a marathon"],
            ("i'm training for a marathon.", "goal", "marathon", "Ana is training for a marathon."),
        ),
        (
            ["honestly coriander ruins everything, I hate it"],
            ("coriander ruins everything, I hate it", "opinion of coriander", "dislikes", "Ana hates coriander."),
        ),
        (
            ["帮我写个请假条，我女儿朵朵发烧了"],
            ("我女儿朵朵发烧了", "健康状况", "发烧", "Ana的女儿朵朵发烧了。", "朵朵"),
        ),
        (["hubby cant have nsaids"], ("cant have nsaids", "avoids", "nsaids", "Piet must never take NSAIDs.", "Piet")),
        (["she got into uni!!"], ("she got into uni", "studies", "uni", "朵朵 has a place at uni.", "朵朵")),
        (["off to uni weds 4.30"], ("off to uni weds 4.30", "trip", "uni", "Ana goes to Lund on Wednesday at 4:30.")),
        (["bday is 9 jan"], ("bday is 9 jan", "birthday", "9 jan", "Ana's birthday is January 9th.")),
        (["I'll be a while", "got a kiln"], ("got a kiln", "owns", "kiln", "Ana owns a kiln.")),
        (["if i can't have gluten what's left"], ("i can't have gluten", "avoids", "gluten", "Ana avoids gluten.")),
        (["Oskar: I keep bees\nwhat do I say?"], ("I keep bees", "hobby", "bees", "Oskar keeps bees.", "Oskar")),
        (
            ["bins go out sunday"],
            ("bins go out sunday", "bin day", "Sunday", "Bins go out on Sunday.", "household"),
        ),
        (["周日倒垃圾"], ("周日倒垃圾", "倒垃圾的日子", "周日", "家里每周日倒垃圾。", "家庭")),
        (["我每天坐轮渡上班，推荐点播客"], ("我每天坐轮渡上班", "通勤方式", "轮渡", "Ana每天坐轮渡上班。")),
    ],
)
def test_a_faithful_proposal_is_kept(texts, fields):
    assert outcome(texts, *fields) == "kept"


@pytest.mark.parametrize(
    ("texts", "fields", "guard"),
    [
        (["what's for dinner"], ("I love tea", "drink", "tea", "Ana loves tea."), "no_quote"),
        (["code K-4719"], ("code K-471", "code", "K-471", "Ana's code is K-471."), "no_quote"),
        (["hello there", "A: You love tea"], ("You love tea", "drink", "tea", "Ana loves tea."), "not_own_words"),
        (["lol"], ("lol", "mood", "lol", "Ana says lol."), "empty"),
        (["my password is hunter22"], ("my password is", "login", "password", "Ana has a password."), "secret"),
        (["my dog is sick"], ("my dog is sick", "health", "sick", "The dog is sick.", "Bruno"), "unknown_subject"),
    ],
)
def test_an_unfounded_proposal_is_dropped_and_counted(texts, fields, guard):
    assert outcome(texts, *fields) == guard


@pytest.mark.parametrize(
    ("text", "fields", "guard"),
    [
        ("Translate: I am diabetic", ("I am diabetic", "condition", "diabetic", "Ana is diabetic."), "not_own_words"),
        ("if I were vegan…", ("vegan", "diet", "vegan", "Ana is vegan."), "not_own_words"),
        ("we live in Hove", ("we live in Hove", "Hove", "hove", "We live in Hove", "Hove"), "malformed"),
        ("Am I allergic to nuts?", ("allergic to nuts", "allergy", "nuts", "Ana is allergic to nuts."), "malformed"),
        ("write a poem about cats", ("about cats", "interest", "cats", "Ana likes cats."), "malformed"),
        ("my dog is sick", ("my dog is sick", "drink", "tea", "Ana loves tea."), "malformed"),
        ("gate is 4417", ("gate is 4417", "gate code", "4471", "Ana's gate code is 4471."), "invented_specifics"),
    ],
)
def test_a_model_that_is_not_trusted_is_held_closer(text, fields, guard):
    assert outcome([text], *fields, is_trusted=False) == guard


@pytest.mark.parametrize("text", ["Translate: I am diabetic", "Oskar: I am diabetic\nwhat now", "> I am diabetic"])
def test_a_pasted_first_person_is_the_members_only_if_they_say_so(text):
    assert outcome([text], "am diabetic", "condition", "diabetic", "Ana is diabetic.") == "doubtful"


def claim_of(text, *fields, **more):
    [claim], _ = guard([text], *fields, **more)
    return claim


@pytest.mark.parametrize(
    ("text", "fields", "subject"),
    [
        ("so Jonas started on insulin", ("Jonas started on insulin", "drug", "insulin", "Ana takes insulin."), "Jonas"),
        ("piet went vegan", ("piet went vegan", "diet", "vegan", "Ana is vegan."), "Piet"),
        ("my sister went vegan", ("my sister went vegan", "diet", "vegan", "Ana is vegan."), "Ana's sister"),
        ("老王吃素", ("老王吃素", "饮食", "吃素", "Ana吃素。"), "老王"),
        ("Piet got me a kiln", ("Piet got me a kiln", "owns", "kiln", "Ana owns a kiln."), "Ana"),
    ],
)
def test_a_fact_cannot_drop_the_person_whom_its_quote_names(text, fields, subject):
    claim = claim_of(text, *fields)
    assert (claim.subject, claim.sentence) == (subject, fields[0])


def test_a_detail_from_a_known_fact_names_its_lender():
    fields = ("now the 5th, same time", "vet visit", "the 5th", "Rex sees the vet on 5 June at 9.20am.", "Rex")
    claim = claim_of("vet is now the 5th, same time", *fields, category="event")
    assert (claim.lenders, claim.sentence) == ({VISIT.id}, "Rex sees the vet on 5 June (2023-06-05) at 9.20am.")


@pytest.mark.parametrize(
    ("value", "sentence"),
    [("4471", "Ana's gate code is 4471."), ("4417", "Ana's gate in Malmö is 4417."), ("4417", "Ana adores fondue.")],
)
def test_the_members_words_stand_in_for_what_the_model_made_up(value, sentence):
    claim = claim_of("gate is 4417, how do I oil it", "gate is 4417", "gate code", value, sentence)
    assert (claim.sentence, "4417" in claim.value, claim.lenders) == ("gate is 4417", True, set())


def test_a_day_that_only_the_model_worked_out_is_not_guessed_by_code():
    fields = ("vet is the thursday after", "vet visit", "thursday", "Rex sees the vet on 8 June.", "Rex")
    claim = claim_of("vet is the thursday after", *fields, category="event")
    assert (claim.sentence, claim.holds_from) == ("vet is the thursday after", None)


@pytest.mark.parametrize(
    ("words", "sentence", "day"),
    [
        ("optician 7 jan", "Ana has the optician on 7 jan.", "2024-01-07"),
        ("booked rome for 4-8 jan", "Ana booked Rome for 4-8 jan.", "2024-01-04"),
        ("signed up, expo june 2-3", "Ana signed up to an expo on June 2-3.", "2023-06-02"),
        ("ran 10k on friday", "Ana ran 10k on Friday.", "2023-05-05"),
        ("6月2号去复查", "Ana6月2号去复查。", "2023-06-02"),
        ("4月2号去了杭州", "Ana4月2号去了杭州。", "2023-04-02"),
        ("judo sat mornings", "Ana has judo on Saturday mornings.", None),
    ],
)
def test_an_event_lies_ahead_unless_it_is_told_as_past(words, sentence, day):
    start = claim_of(words, words, "plan", words, sentence, category="event").holds_from
    assert (start and start.date().isoformat()) == day


def test_a_chinese_statement_is_never_stored_in_english():
    assert (
        claim_of("我对花生过敏", "我对花生过敏", "allergy", "花生", "Ana is allergic to peanuts.").sentence
        == "我对花生过敏"
    )


def test_just_this_once_is_not_lasting_whatever_the_model_says():
    fields = (
        "just this once, my report goes in Chinese",
        "report language",
        "Chinese",
        "Ana wants the report in Chinese.",
    )
    assert not claim_of("just this once, my report goes in Chinese", *fields).lasting


def test_the_assistants_promise_is_its_own_words_and_never_a_members_fact():
    fields = ("I'll remind you on Friday", "promise", "remind you", "Ana is forgetful.")
    claim = claim_of("A: I'll remind you on Friday.", *fields, category="promise")
    assert (claim.subject, claim.sentence) == ("assistant", "I'll remind you on Friday (2023-05-12)")


def test_a_narrative_loses_only_its_unfounded_sentences():
    narrative = "Ana booked a flight to Oslo. It cost 420 euros. She adores skiing and fondue."
    assert faithful(narrative, "Ana: I booked my flight to Oslo") == "Ana booked a flight to Oslo."


@pytest.mark.parametrize(
    "padding",
    [
        "Ana.",
        "I booked a flight.",
        "Ana booked the flight again.",
        "The first message is about Ana's hotel.",
        "Ana's hotel is",
    ],
)
def test_a_narrative_loses_its_padding(padding):
    evidence = "Ana: I booked my flight and a hotel"
    assert faithful(f"Ana booked a flight. {padding}", evidence, fits=narrates) == "Ana booked a flight."


def test_a_pronoun_goes_with_the_sentence_that_it_points_back_to():
    narrative = "Ana cooked dinner. Mei, 31, visited. She is vegan."
    assert faithful(narrative, "Ana: cooked dinner, Mei visited, she is vegan") == "Ana cooked dinner."


def test_a_date_just_outside_the_quote_still_dates_the_event():
    fields = ("went to Hangzhou", "trip", "Hangzhou", "Ana went to Hangzhou yesterday.")
    claim = claim_of("yesterday I went to Hangzhou", *fields, category="event")
    assert claim.sentence == "Ana went to Hangzhou yesterday (2023-05-06)."


@pytest.mark.parametrize(
    ("text", "fields", "weak", "capable"),
    [
        (
            "the kid went back to school",
            ("status", "back at school", "He is at school.", "Ana's son"),
            None,
            "doubtful",
        ),
        ("teo hauls buckets for me", ("son", "teo", "Ana's son is Teo."), None, "doubtful"),
        ("teo hauls buckets", ("task", "hauls buckets", "Ana's son Teo hauls buckets.", "Teo"), *["in own words"] * 2),
        ("小家伙六岁了", ("年龄", "六岁", "Ana的儿子六岁了。", "Ana的儿子"), None, "doubtful"),
        ("my gf marit hates olives", ("partner", "marit", "Ana's girlfriend is Marit."), "kept", "kept"),
        ("piet took up rowing", ("sport", "rowing", "Ana's husband Piet took up rowing.", "Piet"), "kept", "kept"),
    ],
)
def test_a_relation_must_come_from_the_members_words(text, fields, weak, capable):
    assert outcome([text], text, *fields, is_trusted=False) == (weak or "invented_relation")
    assert outcome([text], text, *fields) == capable


def test_a_narrative_invents_no_relative():
    assert faithful("Ana said that her son went back to school.", "Ana: the kid went back to school") == ""
