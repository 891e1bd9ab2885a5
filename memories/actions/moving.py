"""Moves memory to another space with the same audience. No support or version links the two after."""

from collections import defaultdict
from uuid import UUID, uuid4

from django.db.models import Q, QuerySet

from accounts.models import Space
from jobs import queue
from memories import index, ledger
from memories.documents import scans
from memories.forgetting import Fallout, remove
from memories.index.embedding import embed_backlog
from memories.models import Edge, Record, Source


def move_conversation(conversation_id: UUID, old: Space, new: Space) -> None:
    """What rests on it alone goes along. A fact also said elsewhere is then in both, and an episode is formed again."""
    sources = set(Source.objects.filter(conversation_id=conversation_id).values_list("id", flat=True))
    touched = _support().filter(parent_id__in=sources).values("child_id")
    elsewhere = set(
        _support().filter(child_id__in=touched).exclude(parent_id__in=sources).values_list("child_id", flat=True)
    )
    made = list(Record.objects.filter(space=old, id__in=touched))
    own = [each for each in made if each.id not in elsewhere and not each.is_handwritten]
    mixed = [each for each in made if each.id in elsewhere or each.is_handwritten]
    moving = {each.id for each in own} | _corrections(own, old)

    Source.objects.filter(id__in=sources).update(space=new)
    Record.objects.filter(id__in=moving).update(space=new)
    Edge.objects.filter(child_id__in=sources | moving).update(child_space_id=new.id)
    _split([each for each in mixed if each.kind == Record.Kind.FACT], sources, conversation_id, new)
    _part_versions({each.lineage for each in made}, old, new)
    remove(Fallout(records={each.id: each for each in mixed if each.kind != Record.Kind.FACT}))
    _resume_work(sources, old, new)


def move_everything(old: Space, new: Space) -> None:
    sources = set(Source.objects.filter(space=old).values_list("id", flat=True))
    for model in (Source, Record):
        model.objects.filter(space=old).update(space=new)
    Edge.objects.filter(child_space_id=old.id).update(child_space_id=new.id)
    _resume_work(sources, old, new)


def _resume_work(sources: set[UUID], old: Space, new: Space) -> None:
    """Their jobs name the old space, where they will find nothing."""
    waiting = Source.objects.filter(id__in=sources, forming=Source.Forming.WAITING)
    ledger.form_again(list(waiting.values_list("id", flat=True)))
    queue.enqueue(embed_backlog, new, new.id, new.member_id)
    scans.resume(new)
    ledger.announce_change([old.id, new.id])


def _support() -> QuerySet[Edge]:
    return Edge.objects.filter(kind=Edge.Kind.MADE_FROM)


def _corrections(records: list[Record], space: Space) -> set[UUID]:
    """A correction has no source of its own, and follows what it corrects."""
    versions = Record.objects.filter(space=space, lineage__in={each.lineage for each in records})
    handwritten = {each.id: each for each in versions if each.is_handwritten}
    found: set[UUID] = set()
    for record in records:
        while record.superseded_by in handwritten and record.superseded_by not in found:
            record = handwritten[record.superseded_by]
            found.add(record.id)
    return found


def _split(facts: list[Record], sources: set[UUID], conversation_id: UUID, new: Space) -> None:
    """Each gets a twin in the new space, which takes over this conversation's quotes."""
    twin_of = {fact.id: uuid4() for fact in facts}
    quotes = list(_support().filter(child_id__in=twin_of, parent_id__in=sources))
    for edge in quotes:
        edge.child_id, edge.child_space_id = twin_of[edge.child_id], new.id
    Edge.objects.bulk_update(quotes, ["child_id", "child_space_id"])
    for fact in facts:
        fact.id, fact.space, fact.conversation_id = twin_of[fact.id], new, conversation_id
    index.add_records(new, Record.objects.bulk_create(facts), new.member_id)


def _part_versions(lineages: set[UUID], old: Space, new: Space) -> None:
    """An earlier version stays one, even where what replaced it is now in the other space."""
    both = Record.objects.filter(space__in=[old, new])
    moved = set(both.filter(space=new, lineage__in=lineages).values_list("id", flat=True))
    records = list(both.filter(Q(lineage__in=lineages) | Q(conflicts_with__in=moved) | Q(superseded_by__in=moved)))
    renamed: dict[UUID, UUID] = defaultdict(uuid4)
    staying = {each.lineage for each in records if each.id not in moved}
    changed = [each for each in records if each.lineage in staying or each.superseded_by or each.conflicts_with]
    for record in changed:
        here = record.id in moved
        if here and record.lineage in staying:
            record.lineage = renamed[record.lineage]
        if record.superseded_by and (record.superseded_by in moved) != here:
            record.superseded_by = None
        if record.conflicts_with and (record.conflicts_with in moved) != here:
            record.conflicts_with, record.review = None, ""
    Record.objects.bulk_update(changed, ["lineage", "superseded_by", "conflicts_with", "review"], batch_size=500)
