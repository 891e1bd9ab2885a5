"""What a reply is given: few lines, which say when, who and where."""

from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from django.utils import timezone

from accounts import projects, spaces
from memories import actions, index
from memories.language.search_terms import terms
from memories.models import Edge, Record
from memories.recall import Question, explain, profile
from memories.recall.items import items_of, without_scraps
from memories.recall.lines import Line
from tests.recall.test_recall import said, tell
from tests.support.people import settle


def shown(person, query, **fields):
    return [item["text"] for item in person.recall(query, **fields)["items"] if item["shown"]]


def formed(person, message, quote, text, **fields):
    """A fact, as a model would have made it of some words."""
    with person.scope():
        said = Record.objects.get(source_id=message)
        fields |= {"kind": "fact", "origin": "model", "author": person.member, "said_at": said.said_at}
        fact, start = Record.objects.create(space=person.space, text=text, **fields), said.text.index(quote)
        link = {"child_space_id": person.space.id, "parent_id": message, "start": start, "end": start + len(quote)}
        Edge.objects.create(kind="made_from", child_id=fact.id, **link)
        index.add_records(person.space, [fact], person.id)
    settle()
    return fact


def test_one_line_can_be_enough_and_the_ranking_goes_on(ada):
    ada.converse(*(f"Day {day} of the diary: it rained." for day in range(30)))
    tell(ada, "My locker code is 4719.", "My salary is 61,000.")
    items = ada.recall("what's my locker code", limit=30)["items"]
    assert len(items) == 30
    assert [item["text"] for item in items if item["shown"]] == ["My locker code is 4719"]
    assert len(ada.say("what's my locker code")["memory_ids"]) == 1


def test_a_list_gets_all_its_lines(ada):
    plants = [
        "kale",
        "leeks",
        "beetroot",
        "garlic",
        "rhubarb",
        "courgettes",
        "parsnips",
        "chard",
        "onions",
        "peas",
        "mint",
    ]
    tell(ada, *(f"planted {plant} on the allotment" for plant in plants))
    assert (
        len([line for line in shown(ada, "what have i planted on the allotment", limit=20) if "planted" in line]) == 11
    )


def test_a_fact_and_its_words_are_not_both_shown(ada):
    [message] = tell(ada, "need a packing list. also the ferry leaves from pier 9, i keep forgetting")
    formed(ada, message, "also the ferry leaves from pier 9, i keep forgetting", "Ada's ferry leaves from pier 9.")
    assert [line for line in shown(ada, "which pier is the ferry") if "pier" in line] == [
        "Ada's ferry leaves from pier 9."
    ]


def test_a_fact_that_has_ended_comes_with_the_words_that_ended_it(ada):
    bought, sold = tell(ada, "the moped's tax runs out in june", "flogged it to a student, good riddance")
    fact = formed(ada, bought, "the moped's tax runs out in june", "The tax on Ada's moped runs out in June.")
    with ada.scope():
        Record.objects.filter(id=fact.id).update(status="superseded")
        Edge.objects.create(kind="changed_by", child_id=fact.id, child_space_id=ada.space.id, parent_id=sold)
    now, before = shown(ada, "when does the moped's tax run out")[:2]
    assert "flogged" in now
    assert "no longer current" in before


def test_two_occasions_are_two_lines_with_their_times(ada, model):
    tell(
        ada,
        *({"role": "user", "text": "gave Theo 5ml calpol", "time": f"2025-03-04T{at}Z"} for at in ("02:10", "06:40")),
    )
    chat = ada.call("POST", "/conversations", {})["id"]
    ada.call("POST", f"/conversations/{chat}/reply", {"text": "when did theo have calpol", "time": "2025-03-04T09:15Z"})
    system, newest = (model.replies[-1].turns[at].text for at in (0, -1))
    assert all(f"Tue 4 Mar, {at}" in newest for at in ("02:10", "06:40"))
    assert newest.startswith("[It is Tue 09:15.]")
    assert "Today is Tuesday 2025-03-04" in system
    assert datetime.fromisoformat(ada.log(chat)[0]["time"]) == datetime(2025, 3, 4, 9, 15, tzinfo=UTC)


def test_the_model_is_told_who_asks_and_where(ada, garden, model):
    ada.say("hello", project_id=str(garden.id))
    assert 'You are talking with Ada, in the project "Garden".' in model.last_prompt


@pytest.mark.parametrize(
    ("opening", "answer", "query"),
    [
        ("who can take the recycling to the tip on friday?", "I'll do it", "who is taking the recycling to the tip"),
        ("周五的发版谁来盯一下？", "我来吧", "周五发版谁盯"),
        ("年会场地谁去订？", "我去吧", "年会场地是谁负责？"),
        ("let's move the retro to the small room", "+1", "who agreed to move the retro"),
    ],
)
def test_a_short_answer_is_shown_with_its_question(ada, opening, answer, query):
    ada.converse(said(opening, "2024-02-01", name="Noor"), said(answer, "2024-02-01", name="Dario"))
    tell(ada)
    assert {opening, answer} <= set(shown(ada, query))


def test_an_answer_in_another_project_is_offered_and_kept_from_the_model(ada, model):
    work = projects.create(ada.member, "Work")
    ada.remember("My desk number is W-4417.", project_id=str(work.id))
    tell(ada)
    page = ada.read(f"/chat/{ada.say('What is my desk number?')['conversation']}/")
    assert "Your project “Work” seems to have the answer" in page
    assert "W-4417" not in model.last_prompt + page
    assert "seems to have" not in ada.read(f"/chat/{ada.say('What is my shoe size?')['conversation']}/")


def test_anothers_private_memory_is_never_offered(ada, ben, garden):
    ben.remember("My desk number is 4417.", project_id=str(garden.id))
    settle()
    assert "seems to have" not in ada.read(f"/chat/{ada.say('What is my desk number?')['conversation']}/")


@pytest.mark.parametrize(
    ("told", "query", "first"),
    [
        (["ballet is mondays at 4 now btw"], "what day is ballet", "mondays"),
        (["这次报价按汇率7.2算"], "汇率", "7.2"),
        (["我對花生過敏"], "我对什么过敏", "花生"),
        (["My desk number is 14.", "My employee number is 88231."], "What is my desk number?", "14"),
        (["I live in York.", "I moved to Leeds even though I loved York."], "Where do I live?", "Leeds"),
        (["我们消息队列mq用的Kafka", "下个月起把Kafka换成Pulsar了"], "我们mq用的啥", "Pulsar"),
    ],
)
def test_a_question_is_read_as_it_is_typed(ada, told, query, first):
    for month, text in enumerate(told, 2):
        ada.converse(said(text, f"2024-0{month}-01"))
    tell(ada)
    assert first in shown(ada, query)[0]


def test_it_means_what_the_last_question_was_about(ada, model):
    tell(ada, "官网改版推迟到五月", "官网改版又延期了，改到七月")
    chat = ada.say("官网改版什么时候上线？")["conversation"]
    assert ada.say("它一共延期了几次？", chat)["verdict"] != "none"
    assert "五月" in model.replies[-1].turns[-1].text
    assert "七月" in model.replies[-1].turns[-1].text


def test_recall_works_without_the_reranker(ada, monkeypatch):
    monkeypatch.setattr("memories.recall.pipeline.current_reranker", lambda: None)
    tell(ada, "My locker code is 4719.")
    assert ada.recall("What is my locker code?")["verdict"] == "found"


def test_the_profile_has_an_allergy_however_it_was_filed_and_no_car_or_code(ada):
    for text, attribute in [
        ("Ada drives a Fiat.", "car"),
        ("The alarm code is 9031.", "alarm code"),
        ("Ada is a vet.", "job"),
    ]:
        actions.add(ada.member, ada.space, text, attribute=attribute, category="identity")
    actions.add(ada.member, ada.space, "Penicillin gives Wilf anaphylaxis.", subject="Wilf", category="identity")
    with ada.scope():
        held = {each.text for each in profile(ada.member, timezone.now())}
    assert held == {"Ada is a vet.", "Penicillin gives Wilf anaphylaxis."}


def test_a_password_said_in_passing_is_hidden_until_one_tap_keeps_it(ada, ben):
    chat = ada.say("write a note for the babysitter, the wifi password is otter-8842, bedtime is 7")["conversation"]
    message = ada.log(chat)[0]["id"]
    assert "was not remembered" in ada.read(f"/chat/{chat}/")
    assert "otter-8842" not in ada.recalled("what's the wifi password")
    assert ben.htmx(f"/messages/{message}/keep-secret/").status_code == 404
    assert ada.htmx(f"/messages/{message}/keep-secret/").status_code == 204
    settle()
    assert "otter-8842" in shown(ada, "what's the wifi password")[0]
    assert "was not remembered" not in ada.read(f"/chat/{chat}/")


def test_the_stable_prompt_is_read_while_the_member_types(ada, model):
    prepared, model.is_local = [], True
    model.prepare = lambda turns, tenant: prepared.append((list(turns), tenant))
    assert ada.htmx("/chat/warm/").status_code == 204
    chat = ada.say("hello")["conversation"]
    assert prepared[0] == (list(model.replies[-1].turns[:-1]), model.replies[-1].tenant)
    prepared.clear()
    ada.htmx(f"/chat/{chat}/warm/")
    ada.say("and again", chat)
    assert prepared[0][0] == list(model.replies[-1].turns[:-1])


@pytest.mark.parametrize("page", ["/chat/", "/memory/"])
def test_either_search_box_finds_talk_and_facts_by_word_slip_or_meaning(ada, ben, page):
    tell(ada, "the passports are in the blue tin on the wardrobe")
    ada.remember("The vet is Mrs Lindo.")
    settle()
    for words, found in [("passport", "blue tin"), ("pasport", "blue tin"), ("animal doctor", "Lindo")]:
        text = ada.read(page, q=words)
        assert found in text
        assert "Earthsea" not in text
    assert "blue tin" not in ben.read(page, q="passport")


@pytest.mark.parametrize(("query", "is_found"), [("whats our address", True), ("whats my shoe size", False)])
def test_a_fact_with_every_word_settles_a_question_unless_it_is_anothers(ada, query, is_found):
    actions.add(ada.member, ada.space, "Ada now lives at 8 Quay Lane.", attribute="address")
    actions.add(ada.member, ada.space, "Ada's son's shoe size is 3.", attribute="shoe size", subject="Wilf")
    tell(ada)
    assert (ada.recall(query)["verdict"] == "found") is is_found


def test_asking_how_many_times_gives_every_version(ada):
    days = ["3 March", "9 April", "2 May", "7 June"]
    facts = [actions.add(ada.member, ada.space, f"The launch is on {day}.") for day in days]
    with ada.scope():
        for old, new in pairwise(facts):
            Record.objects.filter(id=old.id).update(status="superseded", superseded_by=new.id)
    settle()
    lines = shown(ada, "how many times has our launch moved")
    assert all(any(day in line for line in lines) for day in days)


def test_a_fact_in_the_words_of_its_message_is_no_rival_to_it(ada):
    talk = ada.converse(quote := "ugh, choir moved to 7 jan")
    formed(ada, talk["message_ids"][0], quote, "Ugh, choir moved to 7 jan (2027-01-07).", conversation_id=talk["id"])
    ranking = explain(
        Question("when is choir", ada.member, spaces.reach(ada.member, ada.space), timezone.now())
    ).ranking
    assert [hit.entry.kind for hit in ranking.hits] == ["utterance"]


@pytest.mark.parametrize(
    ("told", "asked", "answer"),
    [
        ("刚搬到城西一个小公寓 每月2800 门禁密码5093 旧押金咋要回来", "门禁密码多少", "5093"),
        ("我俩搬到闺女空着那套房来了老房子租出去一个月一千六合同都得写啥", "老房子租了多少钱", "一千六"),
    ],
)
def test_a_message_without_commas_that_ends_by_asking_still_tells(ada, model, told, asked, answer):
    ada.converse(told, "周末想去爬山")
    settle()
    ada.say(asked)
    assert answer in model.last_prompt


@pytest.mark.parametrize(
    ("rest", "is_shown"),
    [
        ("", False),
        (" and", False),
        (", can you suggest a lunch", False),
        ("，帮我列个清单", False),
        (", can you find the timetable", True),
        (", is 14 each too much", True),
        (", the deck gets very cold", True),
    ],
)
def test_what_is_left_of_a_clause_beside_its_facts_is_shown_only_if_it_tells_something(ada, rest, is_shown):
    told = "the ferry leaves from pier 9"
    [message] = tell(ada, f"{told}{rest}. my salary went up")
    with ada.scope():
        words = Record.objects.get(source_id=message)
        line = Line(words, (0, len(told + rest)), focus_only=True, outdated=[(0, len(told))])
        given = [each for each in without_scraps([line], terms("ferry timetable")) if each.shown]
        assert bool(items_of(given, 1, 1000)) == is_shown


def test_a_summary_is_no_later_value_than_the_message_that_it_retells(ada):
    [message] = tell(ada, "draft a notice pls, allotment fees are 85 a year, payable to Morwenna")
    with ada.scope():
        words = Record.objects.get(source_id=message)
        episode = Record.objects.create(
            space=ada.space,
            text="Ada now had a notice drafted: allotment fees have changed to 85 a year, payable to Morwenna.",
            said_at=words.said_at + timedelta(minutes=1),
            **{"kind": "episode", "origin": "model", "author": ada.member},
        )
        index.add_records(ada.space, [episode], ada.id)
    settle()
    asked = Question("how much are the allotment fees", ada.member, spaces.reach(ada.member, ada.space), timezone.now())
    first, second, *_ = explain(asked).ranking.hits
    assert (first.entry.kind, first.is_overtaken) == ("utterance", False)
    assert second.chance < first.chance / 2


def test_a_question_about_a_medicine_brings_what_is_known_of_the_patient(ada):
    tell(ada, "my oupa lives w us, hes 88 and on blood thinners")
    assert "blood thinners" in " ".join(shown(ada, "oupa has a sore knee, is 2 aspirin ok or 1"))


@pytest.mark.parametrize(
    ("told", "asked", "note"),
    [
        ("the boiler was serviced yesterday", "when was the boiler serviced", "(yesterday = Tue 2023-05-09)"),
        ("锅炉前天保养了", "锅炉哪天保养的", "(前天 = Mon 2023-05-08)"),
        ("the boiler was serviced today", "when was the boiler serviced", "May 2023: "),
        ("the boiler was serviced on 3 May 2023", "when was the boiler serviced", "May 2023: "),
    ],
)
def test_a_line_says_which_day_its_yesterday_was(ada, model, told, asked, note):
    ada.call("POST", "/conversations", {"messages": [{"role": "user", "text": told, "time": "2023-05-10T12:00:00Z"}]})
    settle()
    ada.say(asked)
    [line] = [line for line in model.last_prompt.splitlines() if told in line]
    assert note in line


def test_lines_that_differ_only_by_a_stop_or_a_sign_are_both_given(ada):
    tell(ada, "the dose is 25ml", "the dose is 2.5ml")
    assert {"25", "2.5"} <= {line.split()[-1].partition("ml")[0] for line in shown(ada, "what is the dose")}
