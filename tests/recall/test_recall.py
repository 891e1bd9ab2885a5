"""Recall as a member meets it, through the API, with the real embedder."""

import pytest

from accounts import spaces
from memories import actions
from memories.models import Record
from memories.recall.router import priors
from tests.support.people import settle

SMALL_TALK = [
    "Can you make that paragraph a bit shorter?",
    "The printer at work jams on thick paper, it drives me mad.",
    "We repainted the hallway grey over the weekend.",
    "I am rereading the Earthsea books on the bus.",
    "The tomatoes on the windowsill have finally turned red.",
]


def said(text, day, role="user", **fields):
    return {"role": role, "text": text, "time": f"{day}T12:00:00+00:00"} | fields


def tell(person, *messages):
    """Each in a conversation of its own, among small talk."""
    person.converse(*(said(text, "2024-01-02") for text in SMALL_TALK))
    ids = [person.converse(message, distill=True)["message_ids"][0] for message in messages]
    settle()
    return ids


def first(person, query, **fields):
    return person.recall(query, **fields)["items"][0]["text"]


def test_a_fact_dropped_inside_a_request_is_found(ada):
    [message] = tell(
        ada, "Write a note to the school, our cat Juniper knocked ink over the homework, and keep it short."
    )
    found = ada.recall("What is our cat called?")
    assert (found["verdict"], found["items"][0]["message_ids"]) == ("found", [message])


def test_a_message_is_found_by_its_words_before_it_has_vectors(ada):
    ada.converse("The spare key hangs behind the boiler.", *SMALL_TALK)
    assert "boiler" in first(ada, "Where is the spare key?")


def test_a_chinese_fact_answers_an_english_question(ada):
    tell(ada, "我对花生过敏")
    assert "花生" in first(ada, "What am I allergic to?")


@pytest.mark.parametrize("query", ["What is the capital of Peru?", "地球到太阳有多远？", "Write a haiku about rain."])
def test_a_general_question_is_left_alone(ada, query):
    tell(ada, "I live in Leeds.")
    assert ada.recall(query) == {"verdict": "none", "items": []}


@pytest.mark.parametrize("query", ["How old is my dog?", "What is my passport number?", "When is my birthday?"])
def test_what_was_never_told_is_not_found(ada, query):
    tell(ada, "My dog is called Bao.", "My sister's birthday is on 3 May.")
    assert ada.recall(query)["verdict"] != "found"


def test_a_message_that_only_points_at_something_finds_no_answer(ada):
    tell(ada, "My bike is blue.", "I am allergic to peanuts.", "The shed key is under the pot.")
    pointing = [
        "Look at this",
        "see this",
        "check this out",
        "take a look at these",
        "你看看这个",
        "看一下",
        "这是什么",
    ]
    assert [each for each in pointing if ada.recall(each)["verdict"] == "found"] == []


def test_an_empty_memory_gives_none(ada):
    assert ada.recall("Where do I live?") == {"verdict": "none", "items": []}


def test_the_assistants_invention_is_never_found(ada):
    tell(ada, said("Your birthday is on 14 March.", "2024-02-01", "assistant"))
    assert ada.recall("When is my birthday?")["verdict"] != "found"


def test_the_assistants_advice_is_found_when_it_is_asked_for(ada):
    tell(ada, said("For the hotel in Porto I recommend the Casa Azul, near the river.", "2024-02-01", "assistant"))
    assert "Casa Azul" in first(ada, "Which hotel did you recommend in Porto?")


def test_the_members_words_outrank_the_assistants_echo(ada):
    ada.converse(
        "The boiler man comes on Thursday.", said("So the boiler man comes on Thursday!", "2024-02-01", "assistant")
    )
    settle()
    assert first(ada, "When does the boiler man come?").startswith("The boiler man")


def test_words_to_translate_are_not_testimony(ada):
    tell(ada, "Translate into German: I am diabetic.")
    assert ada.recall("Am I diabetic?")["verdict"] != "found"


def test_having_asked_before_is_no_answer(ada):
    tell(ada, "What is my blood type?")
    assert ada.recall("What is my blood type?")["verdict"] != "found"


def test_an_answer_outranks_the_same_question_asked_before(ada):
    tell(ada, "Who is my dentist?", "Dr Hale does my teeth, at the dentist on Mill Road.")
    assert "Hale" in first(ada, "Who is my dentist?")


def test_the_current_value_comes_first_and_the_earlier_one_is_marked(ada):
    tell(ada, said("我住在北京", "2024-02-01"), said("我搬到上海了", "2024-06-01"))
    now, before = (item["text"] for item in ada.recall("我住在哪里？")["items"][:2])
    assert "上海" in now
    assert before == "（以前的情况，现已改变）我住在北京"


def test_a_change_that_no_fact_records_still_comes_first(ada):
    tell(
        ada,
        said("Choir practice is on Mondays at seven.", "2024-02-01"),
        said("They moved choir to Thursdays.", "2024-06-01"),
    )
    assert "Thursdays" in first(ada, "When is choir practice?")


@pytest.mark.parametrize(
    ("sort", "like", "unlike"),
    [
        ("change", "Ended up with the Volvo, picked it up Monday", "My Volvo is blue"),
        ("change", "往后都去城西那家了", "我常去城西那家"),
        ("limit", "I can't go near shellfish", "We sail on Sundays"),
    ],
)
def test_the_wording_of_a_change_or_a_limit_is_known_without_a_cue(sort, like, unlike):
    assert priors.sounds_like(like, sort) > max(priors.sounds_like(unlike, sort), 0)


def test_a_standing_rule_outranks_a_later_exception(ada):
    rule, once = "Reports always go out in English.", "Just this once, send the report in Chinese."
    tell(ada, said(rule, "2024-02-01"), said(once, "2024-06-01"))
    assert "English" in first(ada, "What language do reports go out in?")


def test_a_correction_outranks_the_message_that_it_corrects(ada):
    tell(ada, "My locker is K-471.")
    [fact] = [each for each in ada.memories(kind="fact") if "K-471" in each["text"]]
    ada.call("PATCH", f"/memories/{fact['id']}", {"text": "My locker is K-174."})
    assert first(ada, "Which locker is mine?") == "My locker is K-174."


@pytest.mark.parametrize("status", ["retracted", "quarantined", "expired"])
def test_a_fact_that_does_not_hold_never_appears(ada, status):
    fact = ada.remember("I keep my passwords in KeePass.")
    with ada.scope():
        Record.objects.filter(id=fact).update(status=status)
    assert "KeePass" not in ada.recalled("Where do I keep my passwords?")


def test_the_message_behind_a_retracted_fact_does_not_appear(ada):
    tell(ada, "My password manager is KeePass.")
    with ada.scope():
        assert Record.objects.filter(kind="fact", text__contains="KeePass").update(status="retracted")
    assert "KeePass" not in ada.recalled("What is my password manager?")
    assert ada.recall("What is my password manager?")["verdict"] != "found"


def test_a_reply_that_repeated_a_retracted_fact_does_not_appear(ada, model):
    model.answer = "Yes, your password manager is KeePass."
    ada.say("My password manager is KeePass.")
    ada.say("What is my password manager?")
    model.answer = "Print its recovery sheet, which is worth having in a drawer."
    ada.say("Is a password manager of use to me?")
    settle()
    asked = "What did you say about my password manager?"
    with ada.scope():
        assert Record.objects.filter(kind="fact", text__contains="KeePass").update(status="retracted")
    assert "KeePass" not in ada.recalled(asked)
    assert "worth having" in ada.recalled(asked)


def test_names_lead_over_three_hops_in_a_large_space(ada):
    ada.converse(
        *(f"The door of storeroom {number} in the east building sticks when it rains." for number in range(150))
    )
    chain = ["My supervisor is Odalys.", "Odalys has her desk in Kestrel House.", "Kestrel House takes the code 7731."]
    tell(ada, *chain)
    evidence = ada.recalled("What is the door code of my supervisor's building?")
    assert all(link[:-1] in evidence for link in chain)


def test_a_month_in_the_question_chooses_between_like_events(ada):
    tell(ada, said("We went hiking in the Alps.", "2024-03-10"), said("We went hiking in the Tatras.", "2024-07-10"))
    assert "Alps" in first(ada, "Where did we go hiking in March?", time="2024-09-01T00:00:00+00:00")


def test_the_named_speaker_and_the_turn_before_find_a_bare_answer(ada):
    talk = [
        ("Noor", "What do you do to relax, Dario?"),
        ("Dario", "Sourdough, mostly."),
        ("Noor", "I relax by running."),
    ]
    ada.converse(*(said(text, "2024-02-01", name=name) for name, text in talk))
    ada.converse(*(said(text, "2024-01-02", name=name) for text in SMALL_TALK for name in ("Noor", "Dario")))
    settle()
    assert "Sourdough" in ada.recalled("What does Dario do to relax?", limit=2)


def test_a_fact_and_its_message_are_shown_once(ada):
    tell(ada, "My dog is Bao.", "My dog is Bao.")
    assert ada.recalled("What is my dog's name?").count("Bao") == 1


def test_a_long_message_is_shown_around_the_clause_that_matches(ada):
    padding = " ".join(f"Point {number} of the agenda was postponed." for number in range(60))
    tell(ada, f"{padding} By the way, the wifi is called Otterden. {padding}")
    assert "Otterden" in (text := first(ada, "What is the wifi called?"))
    assert len(text) < 600


@pytest.mark.parametrize("query", ["What do you know about me?", "你都知道我的哪些事？"])
def test_asking_what_is_known_lists_everything(ada, query):
    ada.converse(
        "I play the oboe.", "My dog is Bao.", "I once cycled to Tromsø.", "我对花生过敏", "How do magnets work?"
    )
    ada.remember("Ada's desk is by the window.")
    evidence = ada.recalled(query)
    assert all(word in evidence for word in ["oboe", "Bao", "Tromsø", "花生", "window"])
    assert "magnets" not in evidence


def test_asking_for_promises_lists_them_and_nothing_else(ada):
    tell(ada, "I promised Mei a lift to the airport.", "I told Tom I'd return his ladder.")
    assert sorted("Mei" in item["text"] for item in ada.recall("What did I promise?")["items"]) == [False, True]


def test_my_means_the_asker_in_a_shared_space(ada, ben, garden):
    for person, colour in [(ada, "green"), (ben, "orange")]:
        actions.add(person.member, spaces.shared_space(garden), f"My favourite colour is {colour}.")
    settle()
    asked = {"project_id": str(garden.id)}
    assert "green" in first(ada, "What is my favourite colour?", **asked)
    assert "orange" in first(ben, "What is my favourite colour?", **asked)
    assert "orange" in first(ada, "What is Ben's favourite colour?", **asked)


@pytest.mark.parametrize(
    "query", ["?", "%s ' \\ {}", "😀", "的", "word " * 19_000, "x" * 50_000, "我" * 30_000], ids=lambda q: q[:8]
)
def test_any_query_gets_a_verdict(ada, query):
    tell(ada)
    assert ada.recall(query)["verdict"] in ("none", "unsure")


def test_a_question_about_someone_known_needs_memory_without_saying_my(ada):
    ada.converse("My cousin Ottoline has a bakery.", "I water the ferns on Sundays.")
    settle()
    assert "Ottoline" in ada.recalled("Where does Ottoline work?")
