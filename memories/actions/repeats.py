"""A value that is taken back is taken back wherever its member has said it, linked to the fact or not."""

from uuid import UUID

from memories import forgetting
from memories.language import terms
from memories.models import Edge, Posting, Record, Source


def gather(fact: Record) -> list[UUID]:
    """Puts words that say it again under the fact, whose status they then share. Returns its current twins."""
    if fact.kind != Record.Kind.FACT:
        return []
    postings = Posting.objects.filter(space=fact.space_id, term__in=terms(fact.value or fact.text))
    alike = Record.objects.filter(id__in=postings.values("record_id"), space=fact.space_id)
    messages = Source.objects.filter(id__in=alike.values("source_id"), kind=Source.Kind.MESSAGE, role=Source.Role.USER)
    twins, stretches = forgetting.repeats_of(fact, alike.filter(status=Record.Status.ACTIVE), messages)
    under = {"kind": Edge.Kind.MADE_FROM, "child_id": fact.id, "child_space_id": fact.space_id}
    edges = [
        Edge(parent_id=source.id, start=min(spans)[0], end=max(spans)[1], **under)
        for source, spans in stretches.items()
    ]
    Edge.objects.bulk_create(edges, ignore_conflicts=True)
    return [each.id for each in twins]
