"""Finds a person's names in other people's words, as far as the spaces in force reach."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q, QuerySet
from django.http import Http404

from accounts.scope import in_force, scope
from memories import ledger
from memories.models import Record, Source
from privacy.models import PrivacyRequest
from privacy.requests.own_rows import Belongings

MOST_LISTED = 200
AROUND = 120


@dataclass(frozen=True)
class Mention:
    row: Source | Record
    before: str
    name: str
    after: str

    @property
    def excerpt(self) -> str:
        return self.before + self.name + self.after


def pattern(names: Sequence[str]) -> str:
    """For PostgreSQL and Python alike. Ben is not in "benefit", but is in 我和Ben去, where no space marks a word."""

    def whole(name: str) -> str:
        left, right = (char.isascii() and char.isalnum() for char in (name[0], name[-1]))
        words = r"\s+".join(map(re.escape, name.split()))
        return ("(?<![a-z0-9])" if left else "") + words + ("(?![a-z0-9])" if right else "")

    return "|".join(map(whole, names))


def sources(request: PrivacyRequest) -> QuerySet[Source]:
    own = Belongings(request.member).sources()
    return _naming(Source.objects.exclude(id__in=own.values("id")), request, "text", "speaker")


def records(request: PrivacyRequest) -> QuerySet[Record]:
    own = Belongings(request.member)
    learnt = Record.objects.filter(source=None).exclude(id__in=own.records().values("id"))
    # These can be about the member without naming them.
    corrections = Q(id__in=own.corrected_by_others().values("id")) | Q(id__in=_of_subjects(request.names))
    return _naming(
        learnt,
        request,
        "text",
        "speaker",
        "subject",
        "called",
        "split_from",
        "split_to",
        "value",
        "cue",
        also=corrections,
    )


def _of_subjects(names: Sequence[str]) -> set[UUID]:
    """The facts on the pages of whoever has one of the names. Who "my husband" is depends on the space."""
    current, found = in_force(), set[UUID]()
    facts = Record.objects.filter(kind=Record.Kind.FACT)
    naming = Q(text__iregex=pattern(names)) | Q(subject__iregex=pattern(names)) | Q(called__iregex=pattern(names))
    for space_id in set(facts.filter(naming).values_list("space_id", flat=True)) if names else ():
        with scope(current.workspace_id, [space_id]):
            for name in names:
                directory, meant = ledger.subjects.around(name, "", Record.Status.values)
                found.update(fact.id for subject in meant for fact in directory.facts_of(subject)[0])
    return found


def _naming(rows: QuerySet, request: PrivacyRequest, *fields: str, also: Q | None = None) -> QuerySet:
    if not request.names:
        return rows.none()
    in_any = Q(*[(f"{field}__iregex", pattern(request.names)) for field in fields], _connector=Q.OR)
    found = rows.filter(in_any | (also or Q()))
    return found.select_related("space__project", "space__member", "author").order_by("-said_at", "id")


def count(request: PrivacyRequest) -> int:
    return sources(request).count() + records(request).count()


def listed(request: PrivacyRequest) -> list[Mention]:
    rows: list[Source | Record] = [*records(request)[:MOST_LISTED]]
    rows += sources(request)[: MOST_LISTED - len(rows)]
    return [_excerpt(row, re.compile(pattern(request.names), re.IGNORECASE)) for row in rows]


def _excerpt(row: Source | Record, names: re.Pattern[str]) -> Mention:
    start, end = found.span() if (found := names.search(row.text)) else (0, 0)
    before = ("…" if start > AROUND else "") + row.text[max(0, start - AROUND) : start]
    after = row.text[end : end + AROUND] + ("…" if len(row.text) > end + AROUND else "")
    return Mention(row, before, row.text[start:end], after)


def ids(request: PrivacyRequest) -> set[UUID]:
    return {*sources(request).values_list("id", flat=True), *records(request).values_list("id", flat=True)}


def checked_choice(request: PrivacyRequest, chosen: Collection[UUID]) -> list[UUID]:
    """An admin acts only on what the search could show them."""
    if not set(chosen) <= ids(request):
        raise Http404
    return list(set(chosen))
