"""Puts messages back in line to be formed."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import QuerySet

from accounts.models import Space
from jobs import queue
from jobs.kinds import Named
from jobs.models import Lane
from memories.models import Source

# Forming does it. Forgetting, which lies below forming, asks for it too.
FORM = Named("forming.form", Lane.DISTILLING)


def form_again(source_ids: Collection[UUID], *, with_facts: bool = False) -> None:
    """Messages, perhaps of several spaces in force, whose episode or fact was removed by a deletion or a move."""
    sources = Source.objects.filter(id__in=source_ids, state=Source.State.LIVE).exclude(forming=Source.Forming.NEVER)
    sources.update(forming=Source.Forming.WAITING, **{"read_by": ""} if with_facts else {})
    spaces = Space.objects.filter(id__in=sources.values("space_id")).in_bulk()
    for conversation_id, first in conversations_of(sources).items():
        queue.enqueue(FORM, spaces[first.space_id], conversation_id, first.author_id)


def conversations_of(sources: QuerySet[Source]) -> dict[UUID, Source]:
    """Each with its first source, the oldest first."""
    firsts = sources.order_by("conversation_id", "position").distinct("conversation_id").defer("text")
    return {
        each.conversation_id: each for each in sorted(firsts, key=lambda each: each.said_at) if each.conversation_id
    }
