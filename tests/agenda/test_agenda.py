"""From talk to the agenda, and from there to a reply, to Today and to a calendar."""

from datetime import date, datetime, timedelta
from importlib import import_module
from uuid import UUID, uuid4
from zoneinfo import ZoneInfo

import pytest
import vobject
from django.apps import apps
from django.db import connections
from django.test import Client
from playwright.sync_api import expect

from accounts import projects, spaces
from agenda import addresses
from imports import export
from memories import actions
from memories.documents import formats
from memories.models import Record
from tests.chat.test_attachments import last_turns, sent
from tests.documents.files import reading
from tests.forming.people import form, judges, ledger, proposes, records, tell
from tests.imports.exports import bring, finish, read
from tests.privacy.steps import erase, file_request
from tests.support.browser import serious_faults
from tests.support.people import settle, tables_holding

# A Tuesday.
SAID = "2019-03-12"
WEEK_AFTER = ("2019-03-18", "2019-03-24")


@pytest.fixture
def ada(ada):
    ada.call("PATCH", "/settings", {"time_zone": "Europe/London"})
    ada.member.refresh_from_db()
    return ada


def agenda(person, first="2030-03-18", last="2030-03-24", **query):
    items = person.call("GET", "/agenda", {"from": first, "to": last} | query)["items"]
    return [(item["start"], item["text"]) for item in items]


def starts(*arguments):
    return [start for start, _text in agenda(*arguments)]


def says(person, staged, words, attribute, sentence, *, on=SAID, changes=False):
    proposes(staged, words, attribute, words, sentence, category="event")
    judges(staged, "conflict" if changes else "new")
    tell(person, words, on=on)
    settle()
    form()


def share(person, fact):
    actions.share(person.member, actions.get(person.member, UUID(fact)), projects.everyone(person.member.workspace_id))


def test_saying_so_moves_and_cancels_and_a_reply_is_given_just_what_is_on(ada, staged):
    says(ada, staged, "dentist 19 march 3.40pm", "dentist", "Ada has the dentist on 19 March at 3.40pm.")
    says(
        ada,
        staged,
        "dentist moved to the 21st",
        "dentist",
        "Ada's dentist moved to the 21st.",
        on="2019-03-13",
        changes=True,
    )
    assert starts(ada, *WEEK_AFTER) == ["2019-03-21T15:40:00+00:00"]
    says(ada, staged, "cabin booked 22-24 march", "cabin trip", "Ada booked a cabin for 22-24 March.")
    says(
        ada,
        staged,
        "cabin 22-24 march is off",
        "cabin trip",
        "Ada's cabin for 22-24 March is off.",
        on="2019-03-14",
        changes=True,
    )
    ada.remember("Pay the window cleaner", due_at="2019-03-18T20:00:00Z")
    found = ada.recall("whats on next week?", time="2019-03-15T09:00:00Z")["items"]
    assert [item["text"][:13] for item in found] == ["Pay the windo", "Ada's dentist"]
    assert found[1]["note"].startswith("on Thu 2019-03-21 15:40")
    assert ada.recall("下周六有安排吗", time="2019-03-15T09:00:00Z")["items"] == []


def test_one_occasion_leaves_the_series_standing(ada, staged):
    says(ada, staged, "judo thursdays 4.30", "judo time", "Ada has judo on Thursdays at 4.30.")
    says(ada, staged, "no judo on 21 march", "judo", "Ada has no judo on 21 March.", on="2019-03-13", changes=True)
    assert starts(ada, "2019-03-14", "2019-04-04") == [
        "2019-03-14T16:30:00+00:00",
        "2019-03-28T16:30:00+00:00",
        "2019-04-04T16:30:00+01:00",
    ]


@pytest.mark.parametrize(
    ("words", "days"),
    [
        ("judo is on Fridays in May", ["04-25", "05-03", "05-10", "05-17", "05-24", "05-31", "06-06"]),
        ("no judo on Thursdays in May", ["04-25", "06-06"]),
        ("judo is at 6pm on Thursdays in May", ["04-25", "05-02", "05-09", "05-16", "05-23", "05-30", "06-06"]),
        ("judo is on Fridays for 2 weeks from 3 May", ["04-25", "05-03", "05-10", "05-16", "05-23", "05-30", "06-06"]),
    ],
)
def test_a_change_for_some_weeks_leaves_the_series_standing_before_and_after(ada, staged, words, days):
    says(ada, staged, "judo thursdays 4.30", "judo time", "Ada has judo on Thursdays at 4.30.")
    says(ada, staged, words, "judo time", f"{words[0].upper()}{words[1:]}.", on="2019-03-13", changes=True)
    assert [each[5:10] for each in starts(ada, "2019-04-22", "2019-06-09")] == days


def test_a_short_course_hides_no_other_series_that_is_filed_alike(ada, staged):
    says(ada, staged, "statin every day at 9pm", "medication", "Ada takes a statin every day at 9pm.")
    course = "Ada takes antibiotics every day at 8am for 5 days."
    says(ada, staged, "antibiotics every day at 8am for 5 days", "medication", course, on="2019-03-13", changes=True)
    assert [each[11:16] for each in starts(ada, "2019-03-14", "2019-03-14")] == ["08:00", "21:00"]


def test_a_move_that_a_weak_model_only_asks_about_takes_effect_when_confirmed(ada, staged, trusting):
    trusting(False)
    says(ada, staged, "dentist 19 march 3.40pm", "dentist", "Ada has the dentist on 19 March at 3.40pm.")
    says(
        ada,
        staged,
        "dentist moved to the 21st",
        "dentist",
        "Ada's dentist moved to the 21st.",
        on="2019-03-13",
        changes=True,
    )
    assert "May have changed" in ada.read("/agenda/", month="2019-03")
    assert "Has this changed?" in ada.read("/")
    ada.htmx(f"/memory/{records(ada)[-1].id}/decide/", choice="replace")
    assert starts(ada, *WEEK_AFTER) == ["2019-03-21T15:40:00+00:00"]


def test_without_a_model_a_plain_note_is_read_and_its_change_is_asked_about(ada, model):
    model.is_starter = True
    tell(ada, "dentist 19 march 3.40pm", "maybe lunch on 20 march at 1", "is the fair on 22 march?", on=SAID)
    tell(ada, "dentist moved to the 21st", "下周五下午3点家长会", on="2019-03-13")
    ada.htmx(f"/memory/{records(ada, review='conflict')[0].id}/decide/", choice="replace")
    assert starts(ada, *WEEK_AFTER) == ["2019-03-21T15:40:00+00:00", "2019-03-22T15:00:00+00:00"]


def test_a_reply_gets_more_lines_than_usual_and_talk_that_no_model_has_read(ada, model):
    day = date.today() + timedelta(days=40)  # noqa: DTZ011
    for number in range(12):
        ada.remember(f"Interview {number} is on {day} at {number + 8}:00")
    ada.converse(f"the sweep comes {day:%-d %B} i think. we need milk")
    ada.say(f"anything on {day:%-d %B}?")
    prompt = last_turns(model)[-1].text
    assert (prompt.count("Interview"), "the sweep comes" in prompt) == (12, True)
    for text in (f"write Ivo a yes for lunch on {day:%-d %B} at 1pm", f"can i lie in on {day:%-d %B}"):
        ada.say(text)
        assert "Interview 0 " in last_turns(model)[-1].text


def test_members_see_a_shared_event_once_and_on_their_own_clocks(ada, ben, cyd):
    ben.call("PATCH", "/settings", {"time_zone": "Asia/Shanghai"})
    for text in ("Call with the bank on 2030-03-19 at 6pm", "Open day on 2030-03-22"):
        share(ada, fact := ada.remember(text))
    ada.remember("Therapy on 2030-03-20 at 9am")
    assert starts(ada) == ["2030-03-19T18:00:00+00:00", "2030-03-20T09:00:00+00:00", "2030-03-22"]
    assert (starts(ben), starts(cyd)) == (["2030-03-20T02:00:00+08:00", "2030-03-22"], [])
    ada.call("PATCH", f"/memories/{fact}", {"text": "Open day on 2030-03-23"})
    assert starts(ben)[-1] == "2030-03-23"
    ada.htmx(f"/agenda/{records(ada, status='active', space=ada.space)[-1].id}/cancel/")
    assert len(starts(ben)) == 1


@pytest.mark.parametrize("days", [("2030-03-02", "2030-03-01"), ("2030-01-01", "2050-01-01"), ("0001-01-01",) * 2])
def test_impossible_days_are_refused(ada, days):
    assert ada.request("GET", "/agenda", dict(zip(["from", "to"], days, strict=True))).status_code == 422


def test_stored_facts_gain_their_dates_through_the_migration_and_from_an_older_export(ada, ben, staged, tmp_path):
    says(ada, staged, "dentist 19 march 3.40pm", "dentist", "Ada has the dentist on 19 March at 3.40pm.")
    says(
        ada,
        staged,
        "dentist moved to the 21st",
        "dentist",
        "Ada's dentist moved to the 21st.",
        on="2019-03-13",
        changes=True,
    )
    with (tmp_path / "export").open("w+b") as file:
        export.write(ada.member, file, ada.member)
    exported = (tmp_path / "export").read_text()
    with ada.scope():
        Record.objects.update(starts_at=None, ends_at=None, zone="")
    assert starts(ada, *WEEK_AFTER) == []
    # As the app's role, which row-level security binds, as it does an outside database's owner.
    with connections["default"].schema_editor() as editor:
        import_module("memories.migrations.0009_dates_of_facts").date_facts(apps, editor)
    bring(ben, exported.replace('"starts_at"', '"unknown"'))
    assert starts(ada, *WEEK_AFTER) == starts(ben, *WEEK_AFTER) == ["2019-03-21T15:40:00+00:00"]


def subscribe(person):
    address = f"/calendar.ics?key={addresses.add(person.member, 'Phone')}"
    return lambda: Client(headers={"Host": "localhost"}).get(address)


def test_another_parser_reads_the_calendar_and_text_stays_text(ada):
    odd = "Fair; stalls, C:\\New 集市 on 2030-03-23\nEND:VEVENT"
    ada.remember(odd)
    judo = ada.remember("Judo on Thursdays at 4.30 from 2030-03-14 until 2030-04-11")
    ada.htmx(f"/agenda/{judo}/skip/", start=int(datetime(2030, 3, 21, 16, 30, tzinfo=ZoneInfo("UTC")).timestamp()))
    for text in (subscribe(ada)().text, ada.request("GET", "/agenda.ics").text):
        series, fair = vobject.readOne(text).vevent_list
        assert (fair.summary.value, fair.dtstart.value) == (odd.replace("\n", " "), date(2030, 3, 23))
        assert [each.isoformat() for each in series.rruleset] == starts(ada, "2030-03-01", "2030-03-22") + starts(
            ada, "2030-03-24", "2031-01-01"
        )
        assert (series.rruleset.count(), series.valarm.trigger.value) == (4, timedelta(minutes=-30))


def test_an_address_holds_no_persona_s_memory_nor_what_is_forgotten_and_stays_revoked(ada, after_a_backup):
    own = spaces.own_space(ada.member, projects.get(ada.member), uuid4())
    actions.add(ada.member, own, "Slay the dragon tomorrow", category="promise")
    fact, fetch = ada.remember("Optician tomorrow at 3pm"), subscribe(ada)
    assert [("Optician" in each, "dragon" in each) for each in (fetch().text, ada.read("/"))] == [(True, False)] * 2
    with after_a_backup():
        ada.call("DELETE", f"/memories/{fact}")
        assert "Optician" not in fetch().text
        with ada.scope():
            addresses.revoke(ada.member, addresses.of(ada.member).get().id)
    assert (fetch().status_code, tables_holding("Optician")) == (404, set())


def test_erasure_takes_a_member_s_events_and_address(ada, ben):
    ben.remember("Optician tomorrow at 3pm")
    fetch = subscribe(ben)
    erase(ada, file_request(ada, "erasure", ben))
    assert (fetch().status_code, tables_holding("Optician") | tables_holding("Phone")) == (404, set())


def calendar(*events):
    parts = [f"BEGIN:VEVENT|{event}|END:VEVENT" for event in events]
    return "|".join(["BEGIN:VCALENDAR|VERSION:2.0", *parts, "END:VCALENDAR|"]).replace("|", "\r\n")


def test_a_calendar_is_imported_updated_and_undone(ada):
    choir = "UID:a|SUMMARY:Choir\\, altos|DTSTART;TZID=Eastern Standard Time:20300304T090000|DURATION:PT1H"
    events = [
        f"{choir}|RRULE:FREQ=WEEKLY;UNTIL=20300401T130000Z|EXDATE;TZID=Eastern Standard Time:20300311T090000",
        "UID:a|RECURRENCE-ID:20300318T130000Z|SUMMARY:Choir|DTSTART:20300319T130000Z",
        "UID:b|SUMMARY:No school|LOCATION:York|DESCRIPTION:Bring\\nnothing|DTSTART;VALUE=DATE:20300322",
        "UID:c|SUMMARY:Gone|STATUS:CANCELLED|DTSTART:20300320T100000",
        "UID:d|SUMMARY:Tick|DTSTART:20300320T100000|RRULE:FREQ=SECONDLY",
    ]
    first = bring(ada, calendar(*events))
    assert (first["report"]["memories"], "repeats within a day" in str(first)) == (3, True)
    assert agenda(ada, "2030-03-01", "2030-05-01") == [
        ("2030-03-04T14:00:00+00:00", "Choir, altos"),
        ("2030-03-19T13:00:00+00:00", "Choir"),
        ("2030-03-22", "No school (York)"),
        ("2030-03-25T13:00:00+00:00", "Choir, altos"),
        ("2030-04-01T14:00:00+01:00", "Choir, altos"),
    ]
    second = bring(ada, calendar(*events).replace("20300322", "20300323"))
    assert (second["report"]["memories"], starts(ada)[-1]) == (1, "2030-03-23")
    for run in (second, first):
        finish(ada, run, "undo")
    assert ledger(ada) == {}
    assert "cut short" in read(calendar(*events)[:200])[0].reason


def test_an_attachment_s_dates_are_offered_and_go_with_it(ada, monkeypatch):
    monkeypatch.setattr(formats, "read", reading)
    letter = "2 May 2020\n\nSchool trip\n\nDate: 19 March 2030, 9am-3pm\n\nPlease pay £41 by 18 March 2030. Thank you."
    talk, message, attachment = sent(ada, letter)
    path = f"/chat/{talk}/attachments/{attachment}/dates/"
    assert ("its 2 dates" in ada.read(path), agenda(ada)) == (True, [])
    ada.htmx(path, date=letter.index("Date:"))
    assert agenda(ada) == [("2030-03-19T09:00:00+00:00", "School trip: Date: 19 March 2030, 9am-3pm")]
    ada.call("DELETE", f"/messages/{message}")
    assert agenda(ada) == []


def test_today_is_changed_in_place_and_natmem_can_be_installed(ada, visit):
    ada.remember("Optician tomorrow at 3pm")
    ada.remember("I promised to return the drill tomorrow", category="promise")
    page = visit(ada, "/")
    page.get_by_label("Message").fill("half a thought")
    page.get_by_label("Done").click()
    expect(page.locator("#today")).not_to_contain_text("drill")
    page.locator("#today").get_by_label("Actions").click()
    page.get_by_text("Correct or move").click()
    page.locator("dialog textarea").fill("Optician tomorrow at 5pm")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#today .clock")).to_have_text("17:00")
    expect(page.get_by_label("Message")).to_have_value("half a thought")
    assert serious_faults(page) == []
    manifest = page.request.get(page.locator("link[rel=manifest]").evaluate("link => link.href")).json()
    assert all(page.request.get(page.url + icon["src"][1:]).ok for icon in manifest["icons"])
