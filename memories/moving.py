"""Moves a conversation's memory to another space with the same audience."""

from uuid import UUID

from accounts.models import Space
from memories import forgetting, learning, ledger
from memories.models import Edge, Record, Source


def move_conversation(conversation_id: UUID, old: Space, new: Space) -> None:
    """Records that rest on it alone go along. A fact also said elsewhere stays, and a mixed episode is formed again."""
    sources = set(Source.objects.filter(conversation_id=conversation_id).values_list("id", flat=True))
    made_from = Edge.objects.filter(kind=Edge.Kind.MADE_FROM)
    touched = made_from.filter(parent_id__in=sources).values("child_id")
    mixed = made_from.filter(child_id__in=touched).exclude(parent_id__in=sources).values("child_id")

    split = list(Record.objects.filter(id__in=mixed, kind=Record.Kind.EPISODE).values_list("id", flat=True))
    loose = set(made_from.filter(child_id__in=split).values_list("parent_id", flat=True))
    forgetting.forget(forgetting.Target(unlearned=split), None)

    own = Record.objects.filter(space=old, id__in=touched).exclude(id__in=mixed)
    # A correction has no source of its own, and follows the fact that it corrects.
    corrections = Record.objects.filter(lineage__in=own.values("lineage")).exclude(id__in=made_from.values("child_id"))
    records = {*own.values_list("id", flat=True), *corrections.values_list("id", flat=True)}
    Source.objects.filter(id__in=sources).update(space=new)
    Record.objects.filter(id__in=records).update(space=new)
    Edge.objects.filter(child_id__in=sources | records).update(child_space_id=new.id)
    learning.form_again(loose | set(_waiting(sources)))
    ledger.announce_change([old.id, new.id])


def _waiting(source_ids: set[UUID]) -> list[UUID]:
    """Their jobs name the old space, where they will find nothing."""
    return list(Source.objects.filter(id__in=source_ids, forming=Source.Forming.WAITING).values_list("id", flat=True))
