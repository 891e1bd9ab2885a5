from collections import Counter

import pytest

from memories.forming.guards.facts import guarded
from memories.forming.guards.prose import faithful, narrates
from memories.forming.proposals import ProposedFact
from tests.forming.talk import proposal, talk


def outcome(texts, *fields, **more):
    tally = Counter()
    claims = guarded([ProposedFact(**proposal(*fields, **more))], talk(*texts), tally)
    return (claims[0].review or "kept") if claims else next(iter(tally)).removeprefix("facts.dropped.")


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
        (["Translate: I am diabetic"], ("I am diabetic", "condition", "diabetic", "Ana is diabetic."), "not_own_words"),
        (["if I were vegan…"], ("vegan", "diet", "vegan", "Ana is vegan."), "not_own_words"),
        (
            ["we live in Leeds"],
            ("we live in Leeds", "Leeds", "live in Leeds", "We live in Leeds", "Leeds"),
            "malformed",
        ),
        (["lol"], ("lol", "mood", "lol", "Ana says lol."), "empty"),
        (["my password is hunter22"], ("my password is", "login", "password", "Ana has a password."), "secret"),
        (["my dog is sick"], ("my dog is sick", "dog", "sick", "Ana's dog Rex is sick."), "invented_specifics"),
        (["my dog is sick"], ("my dog is sick", "health", "sick", "The dog is sick.", "Rex"), "unknown_subject"),
        (["my dog is sick"], ("my dog is sick", "drink", "tea", "Ana loves tea."), "value_not_said"),
        (
            ["Am I allergic to nuts?"],
            ("allergic to nuts", "allergy", "nuts", "Ana is allergic to nuts."),
            "not_a_statement",
        ),
        (["write a poem about cats"], ("about cats", "interest", "cats", "Ana likes cats."), "not_a_statement"),
    ],
)
def test_an_unfounded_proposal_is_dropped_and_counted(texts, fields, guard):
    assert outcome(texts, *fields) == guard


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("I am not vegan", ("vegan", "diet", "vegan", "Ana is vegan.")),
        ("My sister Mei is vegan; I eat anything", ("is vegan", "diet", "vegan", "Ana is vegan.")),
        ("Mei is vegan", ("Mei is vegan", "diet", "vegan", "Ana is vegan.")),
        ("I am vegan, unlike Mei", ("I am vegan", "diet", "vegan", "Mei is vegan.", "Mei")),
        ("maybe I'll move to Oslo", ("move to Oslo", "home", "Oslo", "Ana moves to Oslo.")),
        ("我妹妹吃素", ("吃素", "饮食", "吃素", "Ana吃素。")),
        ("I love coriander", ("I love coriander", "opinion of coriander", "dislikes", "Ana loves coriander.")),
    ],
)
def test_a_proposal_that_twists_real_words_awaits_review(text, fields):
    assert outcome([text], *fields) == "doubtful"


def claim_of(text, *fields, **more):
    [claim] = guarded([ProposedFact(**proposal(*fields, **more))], talk(text), Counter())
    return claim


def test_a_chinese_statement_is_never_stored_in_english():
    assert (
        claim_of("我对花生过敏", "我对花生过敏", "allergy", "花生", "Ana is allergic to peanuts.").sentence
        == "我对花生过敏"
    )


def test_just_this_once_is_not_lasting_whatever_the_model_says():
    fields = ("in Chinese", "report language", "Chinese", "Ana wants the report in Chinese.")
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


def test_the_members_words_stand_in_for_a_sentence_that_strays():
    claim = claim_of(
        "I report to Marguerite", "I report to Marguerite", "manager", "Marguerite", "Ana's manager is Marguerite."
    )
    assert (claim.sentence, claim.review) == ("I report to Marguerite", "")


def test_a_pronoun_goes_with_the_sentence_that_it_points_back_to():
    narrative = "Ana cooked dinner. Mei, 31, visited. She is vegan."
    assert faithful(narrative, "Ana: cooked dinner, Mei visited, she is vegan") == "Ana cooked dinner."


def test_a_date_just_outside_the_quote_still_dates_the_event():
    fields = ("went to Hangzhou", "trip", "Hangzhou", "Ana went to Hangzhou yesterday.")
    claim = claim_of("yesterday I went to Hangzhou", *fields, category="event")
    assert claim.sentence == "Ana went to Hangzhou yesterday (2023-05-06)."
