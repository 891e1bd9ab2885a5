"""The review queue: what forming was unsure of, what came back after a deletion, and facts in conflict."""

import re
from collections.abc import Iterable
from typing import Literal, get_args

from django.db.models import Case, Q, QuerySet, When
from django.utils.translation import gettext as _

from accounts import audit, events
from accounts.errors import Refused
from accounts.models import Member
from memories import forgetting
from memories.actions.changing import changing
from memories.actions.correcting import make_current, mark_untrue
from memories.language.schedules import facts
from memories.ledger import flag_copies
from memories.ledger.versions import CHANGES, apply_change, replaced_by, retire, revive, supersede
from memories.ledger.writing import rival_of
from memories.models import Edge, Record, Source

# Where there is a rival, "keep" keeps both, "replace" only this one, and "drop" only the rival.
Choice = Literal["keep", "replace", "drop"]
Status = Record.Status


def waiting() -> QuerySet[Record]:
    """In the spaces in force, oldest first. The starter model's guesses come last, or they would bury the rest."""
    undecided = Record.objects.exclude(review="").filter(status__in=[Status.ACTIVE, Status.QUARANTINED])
    is_guess = Case(When(review=Record.Review.STARTER, then=1), default=0)
    return undecided.select_related("space__project", "author").order_by(is_guess, "said_at", "id")


def guesses() -> QuerySet[Record]:
    """What the starter model proposed. There can be a great many."""
    return waiting().filter(status=Status.QUARANTINED, review=Record.Review.STARTER)


def rival(record: Record) -> Record | None:
    """The current fact to show beside it."""
    if record.conflicts_with:
        return Record.objects.select_related("space").filter(id=record.conflicts_with, status=Status.ACTIVE).first()
    return rival_of(record) if record.status == Status.QUARANTINED else None


def decide(member: Member, record: Record, choice: str) -> None:
    if choice not in get_args(Choice):
        raise Refused(_("The choice is keep, replace or drop."))
    # No prompt holds a quarantined record, so keeping one makes none wrong.
    with changing(member, record, rewrites=choice != "keep" or record.kind != Record.Kind.FACT) as record:
        if not waiting().filter(id=record.id).exists():
            raise Refused(_("This has been decided already."))
        other = rival(record)
        if choice == "drop":
            _drop(member, record, other)
        else:
            _keep(member, record)
            if choice == "replace" and other:
                _give_way(other, record)
        audit.record(f"memory.review_{choice}", member, record.id)


def doubt(message: Source, new_words: str) -> None:
    """A message may have been edited into other words. Ask about what it alone said, and they do not."""
    # The model may not have read it yet.
    Source.objects.filter(id=message.id).update(ask_first=True)
    support = Edge.objects.filter(kind=Edge.Kind.MADE_FROM)
    made = support.filter(parent_id=message.id).values("child_id")
    said_elsewhere = support.filter(child_id__in=made).exclude(parent_id=message.id).values("child_id")
    facts = Record.objects.filter(id__in=made, kind=Record.Kind.FACT, status=Status.ACTIVE, review="")
    doubted = [
        fact.id
        for fact in facts.exclude(id__in=said_elsewhere)
        if not re.search(rf"(?<![a-z\d]){re.escape(fact.value or fact.text)}(?![a-z\d])", new_words, re.IGNORECASE)
    ]
    if Record.objects.filter(id__in=doubted).update(review=Record.Review.DENIED):
        events.memory_changed(message.space_id)


def undo(member: Member, fact: Record) -> None:
    """Unlearn a fact. Whatever it had replaced is current again."""
    if fact.kind != Record.Kind.FACT:
        raise Refused(_("Only the learning of a fact can be undone."))
    with changing(member, fact) as fact:
        if fact.status == Status.ACTIVE:
            revive(replaced_by([fact.id]))
        drop_all(member, [fact])


def reinstate(member: Member, fact: Record) -> None:
    """Take back what talk did to a fact. If another had replaced it, both are true."""
    with changing(member, fact) as fact:
        wordings = Record.objects.filter(lineage=fact.lineage).exclude(id=fact.id)
        if fact.kind != Record.Kind.FACT or wordings.filter(Q(status=Status.ACTIVE) | Q(id=fact.superseded_by)):
            raise Refused(_("This memory has been corrected since."))
        if fact.status == Status.ACTIVE and fact.promise:
            Record.objects.filter(id=fact.id).update(promise=Record.Promise.OPEN)
        revive(Record.objects.filter(id=fact.id, status__in=[Status.ACTIVE, Status.SUPERSEDED, Status.RETRACTED]))
        audit.record("memory.restore", member, fact.id)


def drop_all(member: Member, records: Iterable[Record]) -> None:
    """Of quarantined records in the spaces in force, in one step however many they are."""
    forgetting.forget(forgetting.Target(rejected=[each.id for each in records]), member)


def _keep(member: Member, record: Record) -> None:
    if record.status == Status.QUARANTINED:
        make_current(member, record)
    else:
        Record.objects.filter(id=record.id).update(review="", conflicts_with=None)


def _drop(member: Member, record: Record, other: Record | None) -> None:
    if record.review == Record.Review.REVIVED:
        retire([record.id], Status.SUPERSEDED)
    elif record.review in CHANGES:
        # To drop the fact as it stands is to agree with what talk seemed to say.
        apply_change(record, record.review)
    elif record.review == Record.Review.OUTDATED:
        retire([record.id], Status.EXPIRED)
    elif record.status == Status.QUARANTINED and other and record.origin != Record.Origin.STARTER:
        # Deleted, it would leave its words to answer in its place.
        retire([record.id], Status.RETRACTED)
    elif record.status == Status.QUARANTINED:
        drop_all(member, [record])
    elif other:
        _give_way(record, other)
    else:
        mark_untrue(record)


def _give_way(loser: Record, winner: Record) -> None:
    """What was said earlier becomes history. What was said later, and lost, was never true."""
    flag_copies([loser.id])
    if loser.said_at <= winner.said_at:
        supersede([loser.id], winner)
        if winner.author:
            facts.follow(winner, loser, winner.author.zone)
            winner.save(update_fields=facts.CHANGED)
        # Of three values, the first may still stand beside the second.
        if loser.review == Record.Review.CONFLICT and loser.conflicts_with not in (None, winner.id):
            Record.objects.filter(id=winner.id).update(review=loser.review, conflicts_with=loser.conflicts_with)
        if loser.pinned:
            Record.objects.filter(id=winner.id).update(pinned=True)
    else:
        retire([loser.id], Status.RETRACTED)
