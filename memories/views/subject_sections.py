"""A subject's facts, in the sections of its page."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import Member, Project
from memories.ledger import agenda, story, subjects
from memories.ledger.subjects import Directory, Subject
from memories.models import Record

MOST_ROWS = 200
Status = Record.Status


@dataclass(frozen=True)
class Row:
    record: Record
    words: story.Quote | None
    is_coming: bool
    successor: Record | None
    audiences: Sequence[Project]


@dataclass(frozen=True)
class Section:
    heading: str
    rows: Sequence[Row]
    left_out: int


def sections_of(member: Member, directory: Directory, subject: Subject) -> list[Section]:
    own, others = (subjects.once_each(each)[::-1] for each in directory.facts_of(subject))
    own = [each for each in own if each.attribute != subjects.ALSO_KNOWN_AS]
    versions = {each.fact.id: each.fact for each in directory.readings}
    successors = {each: versions.get(each.superseded_by or each.id) for each in own if each.superseded_by}
    # What a person has corrected was a mistake, and no change.
    own = [each for each in own if not ((later := successors.get(each)) and later.lineage == each.lineage)]
    coming = _coming(member, [each for each in own if each.starts_at and not each.promise])
    past = [each for each in own if _is_past(each) and each not in coming]
    promises = [each for each in own if each.promise == Record.Promise.OPEN and each.status == Status.ACTIVE]
    placed = {*coming, *promises, *past}
    facts = sorted((each for each in own if each not in placed), key=lambda each: each.category != "prohibition")
    sections = {
        _("Coming events"): coming,
        _("Promises"): promises,
        _("Facts"): facts,
        _("How things changed"): past,
        _("Also mentioned in"): [each for each in others if each.status == Status.ACTIVE],
    }
    shown = [each for some in sections.values() for each in some[:MOST_ROWS]]
    words, audiences = story.words_of(shown), subjects.audiences_of(shown)

    def row(fact: Record) -> Row:
        return Row(fact, words.get(fact.id), fact in coming, successors.get(fact), audiences.get(fact.id, ()))

    return [
        Section(heading, [row(each) for each in some[:MOST_ROWS]], max(len(some) - MOST_ROWS, 0))
        for heading, some in sections.items()
        if some
    ]


def _is_past(fact: Record) -> bool:
    has_happened = fact.category == Record.Category.EVENT and fact.ends_at and fact.ends_at < timezone.now()
    return fact.status != Status.ACTIVE or fact.is_settled or bool(has_happened)


def _coming(member: Member, facts: Sequence[Record]) -> list[Record]:
    """The soonest first."""
    today = datetime.combine(timezone.localdate(timezone=member.zone), time(), member.zone)
    entries = agenda.whole(member, Record.current_facts().filter(id__in=[each.id for each in facts])) if facts else []
    found = {entry.fact: when for entry in entries if (when := next(entry.when.onwards(today), None))}
    return sorted(found, key=lambda fact: found[fact].starts_at)
