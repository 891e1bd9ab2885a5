"""What a person does to an event or a reminder. To move one, they correct its words."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from itertools import islice
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit, epochs
from accounts.errors import Refused
from accounts.models import Member, Space
from accounts.scope import space_scope
from memories.actions import adding
from memories.actions.changing import changing
from memories.language.schedules import Schedule, Told, facts, schedule_of, scheduled
from memories.language.schedules.letters import dates_in
from memories.language.script import Span
from memories.ledger.copies import current_copies, flag_copies, flag_corrections
from memories.ledger.versions import retire, supersede
from memories.ledger.writing import checked_fact, write
from memories.models import Edge, Record, Source

MOST_OFFERED = 100


def add(member: Member, space: Space, text: str) -> Record:
    if not scheduled(Told(checked_fact(text), timezone.localtime(timezone=member.zone), Record.Category.EVENT)):
        raise Refused(_("Say on which day it is, as in “Dentist on 8 January at 3.40pm”."))
    return adding.add(member, space, text, category=Record.Category.EVENT)


def bring_in(member: Member, space: Space, text: str, schedule: Schedule, lineage: UUID) -> Record:
    """From another calendar. It takes the place of what an earlier import made of the same event."""
    with space_scope(space):
        event = _write(member, Record(space=space, text=text, lineage=lineage, **schedule.fields))
        earlier = Record.current_facts().filter(lineage=lineage).exclude(id=event.id)
        if ids := list(earlier.values_list("id", flat=True)):
            flag_copies(ids)
            supersede(ids, event)
    return event


def offered_by(member: Member, space: Space, source: Source) -> dict[Span, Record]:
    """The coming events in a file, by where it names them, unless they have been added. They are not saved."""
    found = list(islice(dates_in(source.text, source.said_at.astimezone(member.zone)), MOST_OFFERED))
    known = Record.current_facts().filter(space=space, text__in=[words for words, _span, _schedule in found])
    added = set(known.values_list("text", flat=True)) if found else set()
    events = {words: (span, Record(space=space, text=words, **when.fields)) for words, span, when in found}
    return dict(event for words, event in events.items() if words not in added)


def accept(member: Member, space: Space, events: Mapping[Span, Record], source: Source | None) -> None:
    """Each then rests on its words in the source, and goes with them."""
    with space_scope(space):
        for (start, end), event in events.items():
            event.conversation_id = source.conversation_id if source else None
            _write(member, event)
            if source:
                link = {"kind": Edge.Kind.MADE_FROM, "child_id": event.id, "child_space_id": space.id}
                Edge.objects.create(parent_id=source.id, start=start, end=end, **link)


def _write(member: Member, event: Record) -> Record:
    epochs.hold([event.space_id])
    event.author, event.category, event.client = member, Record.Category.EVENT, member.client
    write(member, event)
    audit.record("memory.add", member, event.id)
    return event


def cancel(member: Member, record: Record) -> None:
    """It and its shared copies become history, from where they can be made current again."""
    with changing(member, record) as record:
        _schedule(record)
        flag_corrections(record)
        retire([record.id, *current_copies(record).values_list("id", flat=True)], Record.Status.EXPIRED)
        # As a fact that a person has ended, it then governs the words behind it.
        Record.objects.filter(id=record.id).update(expires_at=timezone.now())
        audit.record("memory.cancel", member, record.id)


def skip(member: Member, record: Record, start: datetime | None) -> None:
    """Leave one occurrence out of a series. Without a start, bring all back."""
    with changing(member, record) as record:
        series = _schedule(record)
        if not series.recurrence or (start and all(each.starts_at != start for each in _near(series, start))):
            raise Refused(_("That is no longer on the agenda."))
        changed = series.without([start]) if start else series.unbroken
        current_copies(record).filter(recurrence=record.recurrence).update(recurrence=changed.recurrence)
        facts.put(record, changed, member.zone)
        record.save(update_fields=["recurrence", "remind_at"])
        audit.record("memory.skip", member, record.id)


def put_off_reminder(member: Member, record: Record, by: timedelta | None) -> None:
    """It has been seen, and is back after this long, or else at its next occurrence, if it has one."""
    with changing(member, record, rewrites=False) as record:
        if record.author_id != member.id or facts.REMINDER not in record.tags:
            raise Refused(_("This is not one of your reminders."))
        facts.put(record, _schedule(record), member.zone)
        if by:
            record.remind_at = min(filter(None, [record.remind_at, timezone.now() + by]))
        record.save(update_fields=["remind_at"])
        audit.record("memory.reminded", member, record.id)


def _near(series: Schedule, start: datetime) -> list[Schedule]:
    return list(series.between(start.date() - timedelta(days=1), start.date() + timedelta(days=1), start.tzinfo))


def _schedule(record: Record) -> Schedule:
    if record.status != Record.Status.ACTIVE or not (schedule := schedule_of(record)):
        raise Refused(_("That is no longer on the agenda."))
    return schedule
