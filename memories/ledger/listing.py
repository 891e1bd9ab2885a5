"""Finds memories for a person to look through. Search here is by the letter; recall.search goes by meaning too."""

from dataclasses import dataclass
from datetime import date
from uuid import UUID

from django.db.models import Case, F, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Coalesce, Lower, NullIf

from accounts.models import Member, Space
from memories.models import Record

LONGEST_SEARCH = 500
IS_PROMISE = Q(category=Record.Category.PROMISE)
# The groups of facts, in order.
OWN, OTHERS, NOTES = range(3)


@dataclass(frozen=True)
class Filter:
    """Whatever is left empty lets everything through."""

    words: str = ""
    persona_id: UUID | None = None
    kind: str = ""
    status: str = ""
    category: str = ""
    since: date | None = None
    until: date | None = None


def matching(spaces: QuerySet[Space], wanted: Filter) -> QuerySet[Record]:
    """Newest first. The days are those of the time zone in force."""
    if wanted.persona_id:
        spaces = spaces.filter(persona_id=wanted.persona_id)
    conditions = {
        "kind": wanted.kind,
        "status": wanted.status,
        "category": wanted.category,
        "said_at__date__gte": wanted.since,
        "said_at__date__lte": wanted.until,
    }
    records = Record.objects.filter(space_id__in=list(spaces.values_list("id", flat=True)))
    records = records.filter(**{name: value for name, value in conditions.items() if value})
    for word in set(wanted.words.split()):
        records = records.filter(Q(text__icontains=word) | Q(subject__icontains=word) | Q(cue__icontains=word))
    return records.order_by("-said_at", "id")


def worth_showing(records: QuerySet[Record]) -> QuerySet[Record]:
    """A summary is one conversation's working memory, and a starter's expired guess was never accepted."""
    return records.exclude(kind=Record.Kind.SUMMARY).exclude(origin=Record.Origin.STARTER, status=Record.Status.EXPIRED)


def facts_by_subject(records: QuerySet[Record], member: Member) -> QuerySet[Record]:
    """Each gains `about`, a name, and `group`: the member's own facts come first, and notes about nobody last."""
    blank = Value("")
    about = Coalesce(
        NullIf("subject", blank), NullIf("speaker", blank), "author__name", blank, output_field=TextField()
    )
    is_note = Q(subject="", attribute="")
    categories = Case(*(When(category=each, then=n) for n, each in enumerate(Record.Category.values)), default=None)
    facts = records.filter(kind=Record.Kind.FACT).exclude(IS_PROMISE).exclude(category=Record.Category.LIST)
    facts = facts.annotate(about=Case(When(is_note, then=blank), default=about, output_field=TextField()))
    facts = facts.annotate(group=Case(When(is_note, then=NOTES), When(about=member.name, then=OWN), default=OTHERS))
    return facts.order_by("group", Lower("about"), categories, "-pinned", "-said_at", "id")


def promises_by_due_date(records: QuerySet[Record]) -> QuerySet[Record]:
    """Those still to do come first."""
    is_open = Q(promise=Record.Promise.OPEN)
    due = Case(When(is_open, then=F("due_at"))).asc(nulls_last=True)
    return records.filter(IS_PROMISE).order_by(Case(When(is_open, then=0), default=1), due, "-said_at", "id")
