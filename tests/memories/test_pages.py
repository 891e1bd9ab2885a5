import re
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts import projects
from accounts.models import Member
from memories import actions
from memories.documents import library
from memories.models import Source
from tests.memories.records import current, fact_about, fetch, formed, statuses
from tests.support.people import settle


def content(person, path, **query):
    """The page without its sidebar, which lists conversations by their first words."""
    return person.read(path, **query).partition("<main")[2]


def in_order(page, *texts):
    return re.search(".*".join(map(re.escape, texts)), page, re.DOTALL)


def post_from(person, page, path, **form):
    return person.pages.post(path, form, headers={"HX-Request": "true", "HX-Current-URL": f"http://localhost{page}"})


def test_facts_are_grouped_by_subject_and_category(ada):
    ada.remember("The spare key hangs in the shed")
    ada.converse("My sister Mei is vegan. I am allergic to nuts. I live in Leeds.", distill=True)
    headings = ("About you", "Identity", "Leeds", "Things to avoid", "nuts", "<h2>Mei", "vegan", "Notes", "spare key")
    assert in_order(content(ada, "/memory/"), *headings)


def test_promises_are_listed_by_due_date(ada):
    for text, days in (("Pay the plumber", 9), ("Return the ladder", -2), ("Ring Mei", 1)):
        actions.add(ada.member, ada.space, text, due_at=timezone.now() + timedelta(days=days))
    actions.set_promise(ada.member, actions.add(ada.member, ada.space, "Post the card", category="promise"), "kept")
    assert in_order(content(ada, "/memory/promises/"), "Overdue", "ladder", "Coming up", "Mei", "plumber", "card")


def test_the_timeline_runs_back_through_the_months(ada):
    for text, month in (("Planted tulips", 3), ("Went to Rome", 5)):
        formed(ada, text, kind="episode", said_at=datetime(2024, month, 7, tzinfo=UTC))
    assert in_order(content(ada, "/memory/timeline/"), "May 2024", "Rome", "March 2024", "tulips")


def test_search_and_filters_narrow_the_list(ada, garden):
    ada.converse({"role": "user", "text": "Tulips at 50% off", "time": "2023-05-07T10:00:00Z"}, "我种了郁金香")
    ada.remember("Tulips need frost", project_id=str(garden.id))
    actions.retract(ada.member, fetch(ada, ada.remember("Tulips are edible")))

    def found(**query):
        page = content(ada, "/memory/all/", **query)
        return [
            word for word in ("50%", "种了", "frost", "edible") if f"{word}" in page.partition('"stack records"')[2]
        ]

    assert found() == ["50%", "种了"]
    assert found(q="郁金") == ["种了"]
    assert found(q="% tulips") == ["50%", "frost"]
    assert found(q="% tulips", status="active") == found(until="2023-05-07") == ["50%"]
    assert found(where=garden.id) == ["frost"]
    assert found(where="any", status="any", kind="fact") == ["frost", "edible"]


@pytest.mark.parametrize("query", [{"q": "a\x00"}, {"since": "soon"}, {"kind": "dream"}, {"persona": "7"}])
def test_a_filter_that_makes_no_sense_is_left_out_and_named(ada, query):
    ada.remember("I row")
    assert in_order(content(ada, "/memory/all/", **query), "could not be understood", "I row")


def test_a_full_page_takes_no_more_queries_than_a_short_one(ada):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            ada.read("/memory/said/")
        return len(captured)

    ada.converse("One")
    ada.read("/memory/said/")
    few = queries()
    ada.converse(*(f"Line {n}" for n in range(60)))
    assert queries() == few
    assert "Page 2 of 2" in ada.read("/memory/said/", page=99)


def test_a_memorys_page_shows_its_quote_its_versions_and_its_replies(ada, model):
    talk = ada.converse("Busy week. My locker code is K-4719. <b>Ugh</b>", distill=True)
    fact = actions.pin(ada.member, fact_about(ada, "4719"))
    model.answer = "Good morning to you."
    reply = ada.say("Good morning")
    actions.correct(ada.member, fact, "My locker code is K-5000")
    page = content(ada, f"/memory/{fact.id}/")
    quote = "Busy week. <mark>My locker code is K-4719</mark>. &lt;b&gt;Ugh"
    assert in_order(page, quote, talk["message_ids"][0], "Versions", "K-5000", "Restore", reply["message_id"])


def test_a_passages_page_quotes_its_document(ada):
    document = library.add(ada.member, projects.get(ada.member), "boiler.md", b"Bleed the radiators in autumn.")
    settle()
    page = content(ada, f"/memory/{ada.memories(kind='passage')[0]['id']}/")
    assert in_order(page, "Where it came from", "Bleed the radiators", str(document.pk))


def test_a_quote_whose_message_has_expired_says_so(ada):
    ada.converse("My dog is Bao", distill=True)
    with ada.scope():
        Source.objects.update(state="expired", text="")
    assert "has expired" in content(ada, f"/memory/{fact_about(ada, 'Bao').id}/")


def test_a_copys_page_shows_a_teammate_nothing_private(ada, ben, garden):
    ada.converse("I cried at the clinic. My son is allergic to sesame.", distill=True)
    fact = fact_about(ada, "sesame")
    page = ben.read(f"/memory/{actions.share(ada.member, fact, garden).id}/")
    assert "Ada shared this" in page
    assert "clinic" not in page
    assert str(fact.id) not in page


def test_the_second_of_two_editors_is_shown_the_first_ones_words_and_keeps_their_own(ada, ben, garden):
    shared = actions.share(ada.member, fetch(ada, ada.remember("The shed is red")), garden)
    ada.htmx(f"/memory/{shared.id}/correct/", text="The shed is blue")
    dialog = ben.htmx(f"/memory/{shared.id}/correct/", text="The shed is green").text
    assert in_order(dialog, "It now says", "The shed is blue", "The shed is green")
    assert current(ben) == {"The shed is blue"}
    ben.htmx(re.search('hx-post="(.+?)"', dialog)[1], text="The shed is green")
    assert current(ben) == {"The shed is green"}


def test_a_bulk_action_passes_over_what_it_does_not_fit(ada):
    ada.converse("Just chatting")
    ids = [ada.remember("I row"), ada.remember("I knit"), ada.memories(kind="utterance")[0]["id"]]
    ada.htmx("/memory/change/", record=ids, action="pin")
    assert [fetch(ada, each).pinned for each in ids] == [True, True, False]
    assert "1 memory was left as it was" in ada.read("/memory/")


@pytest.mark.parametrize("path", ["/memory/forget/", "/memory/change/", "/memory/expiry/", "/memory/share/"])
def test_one_foreign_memory_stops_a_bulk_action(ada, ben, garden, path):
    ids = [ada.remember("I row"), ben.remember("I knit")]
    assert ada.htmx(path, record=ids, action="retract", day="2001-01-01", audience=garden.id).status_code == 404
    assert (statuses(ada), statuses(ben)) == ({"I row": "active"}, {"I knit": "active"})


def test_an_expiry_lasts_to_the_end_of_the_members_own_day(ada):
    Member.objects.update(time_zone="Asia/Shanghai")
    fact = ada.remember("The guest code is 8812")
    ada.htmx(f"/memory/expiry/?record={fact}", day="2999-05-17")
    assert fetch(ada, fact).expires_at == datetime(2999, 5, 17, 15, 59, 59, tzinfo=UTC)
    assert "not a date" in ada.htmx(f"/memory/expiry/?record={fact}", day="0001-01-01").text


def test_forgetting_from_a_memorys_own_page_leads_back_to_the_list(ada):
    fact = ada.remember("I row")
    assert post_from(ada, f"/memory/{fact}/", f"/memory/forget/?record={fact}")["HX-Redirect"] == "/memory/"


def test_the_preview_shows_what_will_go_and_changes_nothing(ada):
    ada.converse("I live in Leeds", distill=True)
    talk = ada.converse("I moved to York", distill=True)
    actions.share(ada.member, fact_about(ada, "York"), projects.everyone(ada.member.workspace_id))
    before = ada.memories()
    dialog = ada.read(f"/messages/{talk['message_ids'][0]}/delete/")
    assert in_order(
        dialog, "1 message will be deleted", "2 memories will be forgotten", "Shared", "1 earlier fact will come back"
    )
    assert ada.memories() == before


def test_the_switches_govern_what_is_learnt(ada):
    ada.htmx("/settings/learning/", ask_first="on", never_learn=["identity"])
    ada.say("I live in Leeds. I am allergic to nuts.")
    assert statuses(ada) == {"I am allergic to nuts": "quarantined"}
    assert "nuts" in content(ada, "/memory/review/")


def test_while_learning_is_paused_the_page_says_that_nothing_was_saved(ada):
    ada.htmx("/settings/learning/", paused="on")
    conversation = ada.say("Remember that I'm left-handed")["conversation"]
    assert ada.memories() == []
    assert "not saved" in ada.read(f"/chat/{conversation}/").lower()


def test_all_the_starter_models_guesses_can_be_dropped_at_once(ada):
    for text, reason in (("Ada is a pirate", "starter"), ("Ada is a cat", "starter"), ("Ada rows", "doubtful")):
        formed(ada, text, status="quarantined", review=reason)
    ada.htmx("/memory/review/drop-guesses/")
    assert list(statuses(ada)) == ["Ada rows"]
