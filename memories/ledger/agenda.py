"""The agenda: a view of the current facts that have a date, in the spaces in force. It stores nothing."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from itertools import islice
from zoneinfo import ZoneInfo

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from accounts.errors import Refused
from accounts.models import Member
from accounts.times import YEARS
from memories.language import content_words, has_chinese, share_found
from memories.language.cues import is_addition, is_change, is_one_off
from memories.language.schedules import Schedule, is_called_off, schedule_of
from memories.language.schedules.mentions import SPELT_OUT
from memories.models import Edge, Record

Review = Record.Review
MOST_DAYS = 3660
MOST_OCCURRENCES = 20_000
# A fact about one occasion bears on its series for the rest of that week.
MARGIN = timedelta(days=8)
_OF_ANY_EVENT = "time day date schedule lesson class appointment session plan weekly 时间 日期 安排 活动 课"
# Where the sentence reads on without it: not in "moved to tomorrow".
_FROM_WHEN_IT_WAS_SAID = re.compile(
    r"(?i)(?:(?<!\bto)(?<!\bby)(?<!til)(?<!\bis)(?<!for)(?<!from)(?<!fore)(?:^| )(?:tomorrow|tmrw|today)\b(?!['’])"
    r"(?! (?:morning|afternoon|evening|night))|(?<![到在是从大])(?:今天|明天|后天)(?![的之前以]))"
    rf"(?:{SPELT_OUT.pattern})?"
)


@dataclass(frozen=True)
class Entry:
    fact: Record
    # The whole series, or one occurrence as the member sees it.
    when: Schedule
    # Later talk may have moved or ended it, and nobody has said yet.
    is_unsure: bool = False

    @cached_property
    def topic(self) -> str:
        """Where its words are a scrap of talk that may not say what they are about: "they moved it to the 8th"."""
        fact = self.fact
        is_scrap = fact.origin != Record.Origin.PERSON and not fact.text.endswith((".", "。"))
        return fact.attribute if is_scrap and share_found(fact.attribute, fact.text) < 1 else ""

    @property
    def title(self) -> str:
        """It stands under its day, and so does without "tomorrow" and the dates in brackets."""
        text = re.sub(rf"(?<=\d)((?:[a-z]{{2}})?(?: [A-Za-z]+)?|[号日]){SPELT_OUT.pattern}", r"\1", self.fact.text)
        text = SPELT_OUT.sub(lambda note: note[0] if len(note[1]) == len("2030-05-17") and not note[2] else "", text)
        text = _FROM_WHEN_IT_WAS_SAID.sub("", text).strip() or text
        # An imported event has its date in square brackets, and then its description.
        text = re.split(r" \[\d{4}-\d\d-\d\d[^][\n]*\](?:\n|$)", text)[0]
        return f"{self.topic}{'：' if has_chinese(self.topic) else ': '}{text}" if self.topic else text

    def as_json(self) -> dict[str, str]:
        """Days, of which the last is included, or times."""
        start, end = (self.when.start, self.when.end) if self.when.zone else self.when.days
        return {"id": str(self.fact.id), "text": self.title, "start": start.isoformat(), "end": end.isoformat()}


def between(member: Member, first: date, last: date, facts: QuerySet[Record] | None = None) -> list[Entry]:
    """Each occurrence on these days, both included, in order."""
    if first.year not in YEARS or last.year not in YEARS or not 0 <= (last - first).days <= MOST_DAYS:
        raise Refused(_("Give a first and a last day, in that order and at most ten years apart."))
    low, high = (datetime.combine(day, time(), UTC) for day in (first - MARGIN, last + MARGIN))
    found = (
        replace(entry, when=when)
        for entry in _entries(member, _dated(facts, low, high))
        for when in entry.when.between(first, last, member.zone)
    )
    entries = list(islice(found, MOST_OCCURRENCES + 1))
    if len(entries) > MOST_OCCURRENCES:
        raise Refused(_("These days hold more than %(most)s items. Ask for fewer.") % {"most": f"{MOST_OCCURRENCES:,}"})
    return sorted(entries, key=_order)


def whole(member: Member, facts: QuerySet[Record] | None = None) -> list[Entry]:
    """Each event once, a series with its rule."""
    ever = (datetime(year, 1, 1, tzinfo=UTC) for year in (YEARS[0], YEARS[-1]))
    return sorted(_entries(member, _dated(facts, *ever)), key=_order)


def overdue(member: Member, since: date, today: date, facts: QuerySet[Record] | None = None) -> list[Entry]:
    low, high = (datetime.combine(day, time(), UTC) for day in (since, today + MARGIN))
    owed = _current(facts).filter(promise=Record.Promise.OPEN, due_at__range=(low, high))
    entries = [replace(entry, when=entry.when.in_zone(member.zone)) for entry in _entries(member, list(owed))]
    return sorted((entry for entry in entries if entry.when.days[1] < today), key=_order)


def _current(facts: QuerySet[Record] | None) -> QuerySet[Record]:
    current = Record.current_facts() if facts is None else facts
    return current.select_related("space__project", "author")


def _dated(facts: QuerySet[Record] | None, low: datetime, high: datetime) -> list[Record]:
    """A query for each partial index, so that the cost does not grow with what has no date or is long over."""
    current = _current(facts)
    return [
        *current.filter(recurrence="", ends_at__gte=low, starts_at__lte=high),
        *current.filter(~Q(recurrence=""), starts_at__lte=high),
        *current.filter(promise=Record.Promise.OPEN, due_at__range=(low, high), starts_at=None),
    ]


def _entries(member: Member, facts: Sequence[Record]) -> Iterator[Entry]:
    ids = [fact.id for fact in facts]
    challengers = Record.objects.filter(~Q(review=""), review=Review.CONFLICT, conflicts_with__in=ids)
    challenged = set(challengers.values_list("conflicts_with", flat=True))
    copies = Edge.objects.filter(kind=Edge.Kind.COPY_OF, parent_id__in=ids).values_list("child_id", flat=True)
    doubles, seen = set(copies), set()
    occasions = [fact for fact in facts if fact.attribute and (when := schedule_of(fact)) and _ends(when)]
    for fact in facts:
        is_over = fact.category == Record.Category.PROMISE and fact.promise != Record.Promise.OPEN
        is_own_old_copy = fact.review == Review.OUTDATED and fact.author_id == member.id
        if is_over or is_own_old_copy or fact.id in doubles or _is_off(fact):
            continue
        schedule = schedule_of(fact) or _due(fact, member.zone)
        if schedule.recurrence and (left_out := list(_replaced(fact, schedule, occasions))):
            schedule = schedule.without(left_out)
        if (fact.text, schedule) not in seen:
            seen.add((fact.text, schedule))
            doubts = (Review.ENDED, Review.DENIED, Review.OUTDATED, Review.DROPPED)
            yield Entry(fact, schedule, fact.id in challenged or fact.review in doubts)


def _ends(when: Schedule) -> bool:
    return bool(when.until or not when.recurrence)


def _is_off(fact: Record) -> bool:
    """What a person has entered or imported stands, even "No school", unless it says that it is cancelled."""
    if fact.promise or (fact.origin == Record.Origin.PERSON and not re.search("(?i)cancell?ed|取消", fact.text)):
        return False
    return is_called_off(fact.text, fact.value)


def _due(promise: Record, zone: ZoneInfo) -> Schedule:
    assert promise.due_at
    day = promise.due_at.astimezone(promise.author.zone if promise.author else zone).date()
    return Schedule.of(day, day, None, None)


def _replaced(fact: Record, series: Schedule, occasions: Iterable[Record]) -> Iterator[datetime]:
    """The occurrences that a later fact calls off or moves: "no judo on Thursday", "judo is on Fridays in May"."""
    topic, zone = content_words(fact.attribute) - content_words(_OF_ANY_EVENT), series.start.tzinfo
    for other in occasions if topic else ():
        is_later = other.said_at >= fact.said_at and other.subject.casefold() == fact.subject.casefold()
        if not (is_later and share_found(" ".join(topic), other.attribute) and (once := schedule_of(other))):
            continue
        # A course of antibiotics and a daily tablet may both be filed as "medication".
        if once.until and (series.until or not all(share_found(" ".join(topic), f.text) for f in (fact, other))):
            continue
        first, last = once.days[0], max(each.days[1] for each in once.unbroken.onwards(once.starts_at))
        is_moved = not _is_off(other) and _moves(other, fact)
        if is_moved and series.rule.startswith("FREQ=WEEKLY") and "," not in series.rule:
            first, last = first - timedelta(first.weekday()), last + timedelta(6 - last.weekday())
        if is_moved or _is_off(other):
            yield from (each.start for each in series.between(first, last, zone))


def _moves(once: Record, series: Record) -> bool:
    is_alike = once.attribute.casefold() == series.attribute.casefold() or is_change(once.text) or is_one_off(once.text)
    return is_alike and not (is_addition(once.text) or re.search("(?i)extra|加", once.text))


def _order(entry: Entry) -> tuple[object, ...]:
    return entry.when.days[0], bool(entry.when.zone), entry.when.starts_at, entry.fact.said_at, entry.fact.id
