"""Subjects, events, lists and reminders go wherever facts do."""

from datetime import timedelta

import pytest
from django.utils import timezone

from imports import export
from privacy.retention import enforcing, periods
from tests.forming.people import records
from tests.imports.exports import bring
from tests.memories.records import fact_about
from tests.privacy.steps import ago, erase, file_request, sql
from tests.support.people import settle, tables_holding

WORDS = ("quinoa", "Quillon", "farrier")


@pytest.fixture
def life(ben):
    said = ["add quinoa and milk to the shopping list", "got the milk", "My son Quillon is allergic to peanuts"]
    for text in [*said, "Remind me tomorrow at 8 to ring the farrier"]:
        ben.say(text)
    found = views(ben)
    assert all(word in str(found) for word in WORDS)
    return found


def views(person):
    settle()
    today = timezone.localdate()
    agenda = person.call("GET", "/agenda", {"from": today, "to": today + timedelta(days=3)})["items"]
    return (
        person.recalled("What's on the shopping list?"),
        [each["name"] for each in person.call("GET", "/subjects")["items"] if each["name"] != person.name],
        [(each["text"], each["start"]) for each in agenda],
        [each.remind_at for each in records(person) if each.remind_at],
    )


def test_they_come_through_an_export(ben, cyd, life):
    bring(cyd, b"".join(export.lines(ben.member)))
    assert views(cyd) == life


def test_a_restore_keeps_them_but_for_what_was_forgotten_since(ben, life, back_up):
    backup = back_up()
    ben.call("DELETE", f"/memories/{fact_about(ben, 'quinoa').id}")
    backup.restore()
    assert views(ben)[1:] == life[1:]
    assert not tables_holding("quinoa")


@pytest.mark.parametrize("by", ["retention", "erasure"])
def test_they_are_removed(ada, ben, life, no_scrub, by):
    if by == "erasure":
        erase(ada, file_request(ada, "erasure", ben))
    else:
        sql("UPDATE memories_record SET said_at = %s", ago(100))
        sql("UPDATE memories_source SET said_at = %s", ago(100))
        periods.save(ada.member, None, {"facts": 30, "chat_logs": 30})
        enforcing.enforce(ada.member.workspace_id)
    # A reminder is an open promise, which retention leaves.
    assert [word for word in WORDS if tables_holding(word)] == ["farrier"] * (by == "retention")
