"""What natmem made of each message, and what it wants to ask, to be shown under it. It needs a scope."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from accounts.models import Project
from memories.ledger import copies, subjects, versions
from memories.models import Edge, Record, Source

Status, Review = Record.Status, Record.Review


@dataclass(frozen=True)
class Note:
    # One of "learnt", "known", "replaces", "keep", "changed" and "changes". The template has the words for each.
    kind: str
    fact: Record
    # What it has replaced, or may replace.
    earlier: Sequence[Record] = ()
    # Those that were given only what it has replaced.
    not_yet_told: Sequence[Project] = ()
    # With whom a private fact is shared.
    audiences: Sequence[Project] = ()

    @property
    def can_part(self) -> bool:
        """Whether both can be made current. Two wordings of one fact cannot."""
        return len(self.earlier) == 1 and self.earlier[0].lineage != self.fact.lineage


def under(source_ids: Collection[UUID]) -> dict[UUID, list[Note]]:
    kinds = [Edge.Kind.MADE_FROM, Edge.Kind.CHANGED_BY]
    edges = list(Edge.objects.filter(kind__in=kinds, parent_id__in=source_ids).order_by("start", "id"))
    facts = Record.objects.filter(kind=Record.Kind.FACT).in_bulk([edge.child_id for edge in edges])
    said_at = dict(Source.objects.filter(id__in=source_ids).values_list("id", "said_at")) if facts else {}
    rivals = Record.current_facts().in_bulk([fact.conflicts_with for fact in facts.values() if fact.conflicts_with])
    replaced = defaultdict(list)
    for earlier in versions.replaced_by(facts):
        replaced[earlier.superseded_by].append(earlier)
    untold = copies.not_yet_told({new: [each.id for each in old] for new, old in replaced.items() if new})
    audiences = subjects.audiences_of(list(facts.values()))
    notes: dict[UUID, list[Note]] = defaultdict(list)
    for edge in (each for each in edges if each.child_id in facts):
        fact = facts[edge.child_id]
        if edge.kind == Edge.Kind.CHANGED_BY:
            note = _of_change(fact)
        elif fact.said_at != said_at[edge.parent_id]:
            note = Note("known", fact) if fact.status == Status.ACTIVE else None
        else:
            note = _of_fact(fact, rivals.get(fact.conflicts_with), replaced[fact.id], untold.get(fact.id, ()))
        notes[edge.parent_id] += [replace(note, audiences=audiences.get(fact.id, ()))] if note else []
    return notes


def _of_fact(fact: Record, rival: Record | None, replaced: Sequence[Record], untold: Sequence[Project]) -> Note | None:
    """The starter model's guesses are too many, and too poor, to stand in a conversation."""
    if fact.status not in (Status.ACTIVE, Status.QUARANTINED) or fact.review in (Review.STARTER, Review.REVIVED):
        return None
    if rival:
        return Note("replaces", fact, [rival])
    return Note("learnt", fact, replaced, untold) if fact.status == Status.ACTIVE else Note("keep", fact)


def _of_change(fact: Record) -> Note | None:
    if fact.review in versions.CHANGES:
        return Note("changes", fact)
    is_retired = fact.status in (Status.SUPERSEDED, Status.RETRACTED) and not fact.superseded_by
    return Note("changed", fact) if is_retired or (fact.status == Status.ACTIVE and fact.is_settled) else None
