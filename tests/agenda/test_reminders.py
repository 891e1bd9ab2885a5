from datetime import timedelta

import pytest
from django.utils import timezone

from agenda import notices
from memories.models import Record
from tests.chat.test_attachments import last_turns
from tests.forming.people import form, proposes, records
from tests.support.notices import notice_service
from tests.support.people import settle, tables_holding


@pytest.fixture
def later(monkeypatch):
    real = timezone.now
    return lambda **by: monkeypatch.setattr(timezone, "now", lambda: real() + timedelta(**by))


@pytest.fixture
def service():
    with notice_service() as server:
        yield server


def test_a_reminder_says_when_and_shows_its_author_alone_until_it_is_put_away(ada, ben, staged, later):
    tomorrow = timezone.now() + timedelta(days=1)
    proposes(staged, "ring the vet", "to do", "ring the vet", "Ada will ring the vet tomorrow.", category="promise")
    reply = ada.say("Remind me tomorrow at 8 to ring the vet")
    assert reply["text"] == f"I'll remind you on {tomorrow:%A %-d %B} at 08:00: Ring the vet"
    settle()
    form()
    [reminder] = records(ada)
    settle()
    assert f"{tomorrow:%F} 08:00" in str(ada.recall("When should I ring the vet?")["items"])
    assert "Ring the vet" not in ada.read("/status/")
    later(days=2)
    assert (ada.read("/status/").count("Ring the vet"), "Ring the vet" in ben.read("/status/")) == (1, False)
    ada.htmx(f"/agenda/{reminder.id}/seen/", choice="later")
    assert "Ring the vet" not in ada.read("/status/")
    later(days=2, minutes=61)
    assert "Ring the vet" in ada.read("/status/")
    ada.htmx(f"/agenda/{reminder.id}/seen/", choice="seen")
    assert "Ring the vet" not in ada.read("/status/")


def test_a_reminder_without_a_time_asks_for_one_and_follows_a_correction(ada):
    first = ada.say("提醒我给兽医打电话")
    assert records(ada) == []
    ada.say("2040年5月3号早上8点", first["conversation"])
    ada.call("PATCH", f"/memories/{records(ada)[0].id}", {"text": "给兽医打电话 晚上9点"})
    assert f"{records(ada, status='active')[0].remind_at:%F %R}" == "2040-05-03 21:00"


def test_the_assistant_never_claims_a_reminder_that_was_not_set(ada, model):
    assert "No reminder is set" in ada.say("remind me at 8 to stretch", kind="temporary")["text"]
    ada.say("How long do eggs take? Remind me in 10 minutes to take them off.")
    system, *_, newest = last_turns(model)
    assert "you cannot send" in system.text and "[A reminder is set on" in newest.text


def test_a_notice_is_sent_once_as_text_and_only_through_what_the_admin_allows(ada, ben, service, later):
    ben.say("remind me in 5 minutes to pay <b>Mei</b> :smile: \\n today's bill")
    assert ben.htmx("/admin/reminders/", name="Ours", url=service.url).status_code == 404
    for url in ("json://127.0.0.1/ben", "nonsense://{to}", "json://{to}/x"):
        assert ada.htmx("/admin/reminders/", name="Ours", url=url).status_code == 422
    ada.htmx("/admin/reminders/", name="Ours", url=service.url)
    with ben.scope():
        allowed = notices.services().get().id
    assert ben.htmx("/settings/phone/notices/", service=allowed, to="ben/../x?y=1").status_code == 422
    ben.htmx("/settings/phone/notices/", service=allowed, to="ben-7", words="on")
    notices.send_due.handle(None)
    later(minutes=6)
    service.status = 500
    notices.send_due.handle(None)
    assert "could not be sent" in ben.read("/settings/phone/")
    service.status = 200
    for _ in range(2):
        notices.send_due.handle(None)
    assert service.notices[1:] == [("/ben-7", "Pay <b>Mei</b> :smile: \\n today's bill")]
    ada.htmx("/admin/reminders/", remove=allowed)
    assert tables_holding("ben-7") == set()


def test_a_forgotten_reminder_leaves_no_words_in_its_confirmation(ada):
    ada.say("Remind me tomorrow at 8 to ring Dr Quillfeather")
    ada.call("DELETE", f"/memories/{records(ada)[0].id}")
    assert tables_holding("Quillfeather") == set()


def test_a_series_comes_back_at_its_next_time(ada):
    ada.say("remind me every day at 9pm to take my tablets")
    [reminder] = records(ada)
    with ada.scope():
        Record.objects.update(remind_at=reminder.remind_at - timedelta(days=3))
    ada.htmx(f"/agenda/{reminder.id}/seen/", choice="done")
    assert [(each.promise, each.remind_at) for each in records(ada)] == [("open", reminder.remind_at)]
