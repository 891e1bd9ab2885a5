"""A person's word on a memory. A change of words is a new version, and the old one stays as history."""

from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit, journal
from accounts.errors import Refused
from accounts.models import Member, Membership
from memories.actions import repeats
from memories.actions.changing import changing
from memories.actions.rewording import reworded
from memories.language.attributes import topic
from memories.language.words import share_found
from memories.ledger.copies import copies_of, current_copies, flag_copies, flag_corrections, link
from memories.ledger.history import history_of
from memories.ledger.versions import absorb, retire, supersede
from memories.ledger.writing import checked_fact, note_conflict, write
from memories.models import Edge, Record

Status = Record.Status


class Overtaken(Refused):
    """Someone else changed the memory first."""

    def __init__(self, current: Record) -> None:
        super().__init__(_("This memory was changed while you were editing it."))
        self.current = current


def correct(member: Member, record: Record, text: str, *, only_if_current: bool = False) -> Record:
    """Replace whichever version is current. Corrected, another kind of record becomes a fact in the person's words."""
    text = checked_fact(text)
    with changing(member, record) as record:
        current = record if record.status == Status.QUARANTINED else _current_versions(record).first() or record
        if (current.text, current.status) == (text, Status.ACTIVE):
            return current
        if only_if_current and current.id != record.id:
            raise Overtaken(current)
        twins = repeats.gather(current) if share_found(current.value or current.text, text) < 1 else []
        fact = _reword(member, current, text)
        _carry_to_copies(member, current.text, fact)
        if dropped := [*twins, *_no_longer_said(current, text)]:
            flag_copies(dropped)
            absorb(dropped, fact)
        note_conflict(fact)
        audit.record("memory.correct", member, fact.id, replaced=current.id)
    return fact


def restore(member: Member, record: Record) -> Record:
    """Make this version current again. It keeps its own evidence, and goes if that is deleted."""
    with changing(member, record) as record:
        if record.status != Status.ACTIVE:
            make_current(member, record)
            audit.record("memory.restore", member, record.id)
    return record


def retract(member: Member, record: Record) -> Record:
    """It was never true, and neither were its shared copies. The version that it replaced comes back for review."""
    with changing(member, record) as record:
        mark_untrue(record)
        audit.record("memory.retract", member, record.id)
    return record


def make_current(member: Member, record: Record) -> None:
    now, replaced, others = timezone.now(), _current_versions(record).first(), _other_versions(record)
    if record.status in (Status.RETRACTED, Status.EXPIRED):
        retired_with_it = copies_of(record).filter(status=record.status, superseded_by=None)
        journal.note("memory.current", records=[record.id, *retired_with_it.values_list("id", flat=True)])
        retired_with_it.update(status=Status.ACTIVE, status_changed_at=now, expires_at=None)
        for fact in _learnt_from(record).filter(status=record.status, status_changed_at=record.status_changed_at):
            make_current(member, fact)
    else:
        journal.note("memory.current", records=[record.id])
    if record.holds_until and record.holds_until <= now and record.category != Record.Category.EVENT:
        record.holds_until = None
    if record.expires_at and record.expires_at <= now:
        record.expires_at = None
    record.status, record.status_changed_at, record.superseded_by = Status.ACTIVE, now, None
    record.review, record.conflicts_with = "", None
    record.pinned = replaced.pinned if replaced else record.pinned
    record.save()
    supersede(others, record)
    if replaced and replaced.lineage != record.lineage:
        flag_copies([replaced.id])
    elif replaced:
        _carry_to_copies(member, replaced.text, record)
    flag_copies([record.id], outdated=False)


def mark_untrue(record: Record) -> None:
    was_current = record.status == Status.ACTIVE
    copies = current_copies(record) if was_current else copies_of(record).filter(text=record.text)
    learnt = [*(repeats.gather(record) if was_current else ()), *_no_longer_said(record, "")]
    flag_copies(learnt)
    retire([record.id, *learnt, *copies.values_list("id", flat=True)], Status.RETRACTED)
    if was_current:
        flag_corrections(record)
        earlier = Record.objects.filter(superseded_by=record.id, status=Status.SUPERSEDED, kind=Record.Kind.FACT)
        Record.objects.filter(id__in=earlier.order_by("-status_changed_at").values("id")[:1]).update(
            status=Status.QUARANTINED, review=Record.Review.REVIVED
        )
    record.refresh_from_db(fields=["status", "status_changed_at", "review", "conflicts_with"])


def _current_versions(record: Record) -> QuerySet[Record]:
    return history_of(record.id).filter(status=Status.ACTIVE).order_by("-created_at")


def _other_versions(record: Record) -> list[UUID]:
    """Those that must give way if this one is to be current."""
    revived = Q(status=Status.QUARANTINED, review=Record.Review.REVIVED)
    others = history_of(record.id).filter(Q(status=Status.ACTIVE) | revived).exclude(id=record.id)
    return list(others.values_list("id", flat=True))


def _reword(member: Member, current: Record, text: str) -> Record:
    fact = write(member, reworded(member, current, text))
    supersede(_other_versions(fact), fact)
    Record.objects.filter(id=current.id, superseded_by=None).update(superseded_by=fact.id)
    if current.status == Status.QUARANTINED and current.review != Record.Review.REVIVED:
        # Recall shows earlier versions, so one that was never accepted must not become one.
        retire([current.id], Status.EXPIRED)
    return fact


def _carry_to_copies(member: Member, old_text: str, fact: Record) -> None:
    """A copy in the very same words follows. One worded apart might be leaving something out, and awaits review."""
    flag_corrections(fact)
    for copy in current_copies(fact).exclude(text=fact.text):
        memberships = Membership.objects.filter(member__spaces=fact.space_id)
        still_in = memberships.filter(project_id=copy.space.project_id).exists()
        if copy.text == old_text and fact.kind == Record.Kind.FACT and still_in:
            link(_reword(member, copy, fact.text), fact)
        else:
            Record.objects.filter(id=copy.id).update(review=Record.Review.OUTDATED)


def _learnt_from(utterance: Record) -> QuerySet[Record]:
    """The facts of its message. Other kinds of record have none."""
    if utterance.source_id is None:
        return Record.objects.none()
    made = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, parent_id=utterance.source_id).values("child_id")
    return Record.objects.filter(id__in=made, kind=Record.Kind.FACT)


def _no_longer_said(utterance: Record, text: str) -> list[UUID]:
    """The facts that were learnt from these words, and that the new text leaves out."""
    facts = _learnt_from(utterance).filter(status=Status.ACTIVE)
    told = {fact.id: (topic(fact.attribute, fact.value) or fact.text).casefold() for fact in facts}
    return [each for each, words in told.items() if words in utterance.text.casefold() and words not in text.casefold()]
