"""Where the rest of natmem asks for facts and episodes to be formed. Each runs in its caller's transaction."""

from collections.abc import Collection, Sequence
from uuid import UUID

from accounts.models import Member, Space
from memories import ledger, requests
from memories.models import Record, Source


def learn_from(space: Space, sources: Sequence[Source], member: Member, *, finished: bool) -> None:
    """New live messages of one conversation."""
    for source in sources:
        if source.role == Source.Role.USER and (span := requests.to_remember(source.text)):
            ledger.remember(member, space, source, span)


def summary_of(conversation_id: UUID) -> Record | None:
    """The working memory of a conversation that has outgrown its prompt, which holds its last 10 to 20 messages."""
    summaries = Record.objects.filter(conversation_id=conversation_id, kind=Record.Kind.SUMMARY)
    return summaries.filter(status=Record.Status.ACTIVE).order_by("created_at").last()


def form_again(source_ids: Collection[UUID]) -> None:
    """Messages, perhaps of several spaces in force, whose episode or summary was removed by a deletion."""
    Source.objects.filter(id__in=source_ids).update(forming=Source.Forming.WAITING)
