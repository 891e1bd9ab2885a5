"""A member's agenda, laid out by day for Today and for a month. It needs their scope."""

import calendar
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import Member, Space
from accounts.scope import in_force
from agenda import wording
from memories import actions, language, ledger
from memories.ledger import Entry
from memories.models import Record

AHEAD = timedelta(days=7)
OVERDUE_FOR = timedelta(days=30)


@dataclass(frozen=True)
class Row:
    entry: Entry
    clock: str
    # How long it lasts, or since when it is overdue.
    remark: str
    how_often: str = ""
    has_skipped_days: bool = False


@dataclass(frozen=True)
class Day:
    date: date
    heading: str
    rows: Sequence[Row]


def everyday_spaces() -> list[Space]:
    """A persona's own memory stays off the agenda."""
    return list(Space.objects.filter(id__in=in_force().space_ids, persona_id=None))


def everyday_facts() -> QuerySet[Record]:
    return Record.current_facts().filter(space__in=everyday_spaces())


def today(member: Member) -> dict[str, object]:
    now, facts = timezone.localdate(timezone=member.zone), everyday_facts()
    overdue = ledger.agenda.overdue(member, now - OVERDUE_FOR, now, facts)
    waiting = actions.review.waiting().filter(kind=Record.Kind.FACT, space__in=everyday_spaces())
    question = waiting.exclude(review=Record.Review.STARTER).order_by("-said_at").first()
    return {
        "today": now,
        "today_in_words": wording.day(now, now),
        "overdue": [
            Row(each, "", _("was due on %(day)s") % {"day": wording.day(each.when.days[1], now)}) for each in overdue
        ],
        "days": _by_day(ledger.agenda.between(member, now, now + AHEAD, facts), now, now),
        "question": question,
        "rival": question and actions.review.rival(question),
    }


def month(member: Member, first: date) -> dict[str, object]:
    weeks = calendar.Calendar().monthdatescalendar(first.year, first.month)
    last, now = max(day for day in weeks[-1] if day.month == first.month), timezone.localdate(timezone=member.zone)
    entries = ledger.agenda.between(member, first, last, everyday_facts())

    def on(day: date) -> list[tuple[Entry, date]]:
        """Each with the day that it is listed under."""
        touching = (each for each in entries if each.when.days[0] <= day <= each.when.days[1])
        return [(each, max(each.when.days[0], first)) for each in touching] if day.month == first.month else []

    return {
        "today": now,
        "month": first,
        "previous": first - timedelta(days=1),
        "next": last + timedelta(days=1),
        "weeks": [[(day, on(day)) for day in week] for week in weeks],
        "days": _by_day(entries, first, now),
    }


def _by_day(entries: Sequence[Entry], first: date, now: date) -> list[Day]:
    """What lasts several days is listed once."""
    rows = defaultdict(list)
    for entry in entries:
        (start, end), series = entry.when.days, language.schedule_of(entry.fact)
        remark = _("until %(day)s") % {"day": wording.day(end, now)} if end > max(start, first) else ""
        how_often = wording.how_often(series) if series and series.rule else ""
        clock = wording.clock(entry.when)[: 5 if end > start else None] if start >= first else ""
        rows[max(start, first)].append(Row(entry, clock, remark, how_often, bool(series and series.left_out)))
    names = {now: _("Today"), now + timedelta(days=1): _("Tomorrow")}
    return [Day(day, names.get(day) or wording.day(day, now), rows[day]) for day in sorted(rows)]
