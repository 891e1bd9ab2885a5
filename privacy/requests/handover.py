"""What a member made for the team can pass to someone else, and so outlive their erasure.

What a legal hold covers is not offered, since handing it over would change whose words it is.
"""

import uuid
from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from accounts import audit, epochs
from accounts.errors import Refused
from accounts.models import Member, Project, Space
from memories import index, ledger
from memories.models import Backlog, Edge, Posting, Record, Source, StoredReading
from personas.models import Persona
from privacy import holds
from privacy.requests.own_rows import Belongings

MOST_LISTED = 200
CUT_LOOSE = ("author", "editor_id", "speaker", "subject", "origin", "lineage", "conversation_id")


@dataclass(frozen=True)
class Offer:
    id: UUID
    kind: str
    text: str
    space: Space


def facts(member: Member) -> QuerySet[Record]:
    current = Belongings(member).records().filter(kind=Record.Kind.FACT, status=Record.Status.ACTIVE)
    current = current.exclude(holds.held().rows)
    return current.filter(space__member=None).select_related("space__project").order_by("space_id", "said_at")


def documents(member: Member) -> QuerySet[Source]:
    shared = Belongings(member).sources().filter(kind=Source.Kind.DOCUMENT, space__member=None)
    shared = shared.exclude(holds.held().rows)
    return shared.select_related("space__project", "document").defer("text").order_by("space_id", "said_at")


def personas(member: Member) -> QuerySet[Persona]:
    return Belongings(member).personas().filter(space__member=None).order_by("name")


def ids(member: Member) -> set[UUID]:
    return {each for rows in (facts, documents, personas) for each in rows(member).values_list("id", flat=True)}


def listed(member: Member) -> list[Offer]:
    return [
        *(Offer(each.id, "document", each.document.name, each.space) for each in documents(member)[:MOST_LISTED]),
        *(Offer(each.id, "persona", each.name, each.space) for each in personas(member)[:MOST_LISTED]),
        *(Offer(each.id, "fact", each.text, each.space) for each in facts(member)[:MOST_LISTED]),
    ][:MOST_LISTED]


def check_heir(member: Member, heir: Member | None, chosen: Collection[UUID]) -> None:
    """Nobody comes into a project by inheriting something in it."""
    homes = [rows(member).filter(id__in=chosen).values("space__project") for rows in (facts, documents, personas)]
    projects = Project.objects.filter(Q(*[("id__in", each) for each in homes], _connector=Q.OR))
    if heir and (foreign := projects.exclude(memberships__member=heir).order_by("name")):
        raise Refused(
            _("%(name)s is not in %(projects)s. Choose someone who is, or first add them under Projects.")
            % {"name": heir.name, "projects": ", ".join(map(str, foreign))}
        )


def hand_over(admin: Member, member: Member, heir: Member | None, chosen: Collection[UUID]) -> int:
    """Of the spaces in force. A fact is cut loose from the words that it came from, which are erased."""
    if not chosen:
        return 0
    if heir is None or heir == member or not heir.is_active:
        raise Refused(_("Choose another active member to hand these over to."))
    if not set(chosen) <= ids(member):
        raise Http404
    kinds = [rows(member).filter(id__in=chosen) for rows in (facts, documents, personas)]
    space_ids = {each for rows in kinds for each in rows.values_list("space_id", flat=True)}
    epochs.advance(space_ids)
    loose = [_cut_loose(fact, member, heir) for fact in facts(member).filter(id__in=chosen)]
    Record.objects.bulk_update(loose, CUT_LOOSE, batch_size=500)
    Edge.objects.filter(child_id__in=[fact.id for fact in loose]).delete()
    Record.objects.filter(source_id__in=chosen).update(author=heir)
    Source.objects.filter(id__in=chosen).update(author=heir)
    Persona.objects.filter(id__in=chosen).update(owner=heir)
    index_afresh(Record.objects.filter(Q(id__in=chosen) | Q(source_id__in=chosen)))
    audit.record("request.hand_over", admin, heir.id, items=len(set(chosen)))
    ledger.announce_change(space_ids)
    return len(set(chosen))


def leave_to_editors(own: Belongings) -> None:
    """A teammate's correction outlives the member who first said the fact."""
    facts = list(own.in_time(own.corrected_by_others()).exclude(holds.held().rows).select_related("author"))
    for fact in facts:
        assert fact.author and fact.editor_id
        _credit(fact, fact.author, fact.editor_id)
    Record.objects.bulk_update(facts, CUT_LOOSE, batch_size=500)
    index_afresh(Record.objects.filter(id__in=[fact.id for fact in facts]))


def index_afresh(records: QuerySet[Record]) -> None:
    """A record is indexed under its speaker's name too."""
    for table in (Posting, StoredReading, Backlog):
        table.objects.filter(record__in=records).delete()
    for space in Space.objects.filter(id__in=records.values("space_id")):
        index.add_records(space, list(records.filter(space=space)), None)


def _cut_loose(fact: Record, member: Member, heir: Member) -> Record:
    _credit(fact, member, heir.id)
    fact.origin, fact.lineage, fact.conversation_id = Record.Origin.PERSON, uuid.uuid4(), None
    return fact


def _credit(fact: Record, member: Member, heir_id: UUID) -> None:
    if fact.author_id == member.id:
        # Without a speaker, "I am allergic to nuts" would now be the heir's own words.
        fact.author_id, fact.speaker = heir_id, _("A former member")
    if fact.subject.casefold() == member.name.casefold():
        fact.subject = _("A former member")
    fact.editor_id = None
