"""What the model must know, besides a line's words, to read them rightly."""

import re
from datetime import timedelta

from memories.language.dates import certain_periods
from memories.language.schedules import is_called_off, schedule_of
from memories.language.secrets import MASK
from memories.language.specifics import specifics
from memories.models import Record
from memories.recall.lines import SAID_EARLIER, Line

_DOUBTS = (Record.Review.ENDED, Record.Review.DENIED, Record.Review.OUTDATED, Record.Review.REVIVED)
_DAYS = {str(day) for day in range(1, 32)}


def note_of(line: Line) -> str:
    record, fact, when = line.record, line.fact or line.record, when_of(line)
    notes = {
        when: bool(when),
        f"from the document {record.cue}": record.kind == Record.Kind.PASSAGE,
        "a summary of a conversation": record.kind == Record.Kind.EPISODE,
        f"about {fact.subject}": bool(fact.subject) and fact.subject not in record.text,
        "their own view of themselves": fact.self_view,
        "for that occasion only": not fact.lasting and not fact.promise,
        f"a promise, {fact.promise}" + ", no longer current" * fact.is_settled: bool(fact.promise),
        line.dispute: bool(line.dispute),
        line.link: bool(line.link),
        "its password was not remembered": MASK * 3 in record.text,
        "may have changed since": fact.review in _DOUBTS,
        f"due {fact.due_at and fact.due_at.astimezone(fact.author.zone if fact.author else None).date()}": bool(
            fact.due_at and not when
        ),
    }
    return "; ".join(note for note, applies in notes.items() if applies)


def is_in_doubt(line: Line) -> bool:
    fact = line.fact or line.record
    return line.dispute == SAID_EARLIER or fact.review in _DOUBTS or bool(fact.promise and fact.is_settled)


def when_of(line: Line) -> str:
    return line.when or _unsaid_date(line.fact or line.record) or _day_meant(line)


def _day_meant(line: Line) -> str:
    """A model takes the day on which "yesterday" was said for the day that it means."""
    record = line.record
    if record.kind != Record.Kind.UTTERANCE or (line.fact and line.fact.due_at) or not (record.author and line.focus):
        return ""
    text, said_at = line.words_in(*line.focus), record.said_at.astimezone(record.author.zone)
    for period in certain_periods(text, said_at):
        words, day = text[slice(*period.span)], period.start.date()
        if period.end.date() == day + timedelta(days=1) and day != said_at.date() and not specifics(words) & _DAYS:
            return f"{words} = {day:%a} {day}"
    return ""


def _unsaid_date(fact: Record) -> str:
    """Of an event that was "pushed back a day", or a reminder."""
    once = schedule_of(fact) if fact.status == Record.Status.ACTIVE and not fact.recurrence else None
    if not once or re.search(rf"(?<!\d)0?{once.start.day}(?!\d)", fact.text) or is_called_off(fact.text, fact.value):
        return ""
    return "" if fact.promise and not once.zone else f"on {once}"
