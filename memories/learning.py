"""Where the rest of natmem asks for facts and episodes to be formed. Each runs in its caller's transaction."""

from collections.abc import Collection, Sequence
from uuid import UUID

from accounts.models import Member, Space
from memories import ledger, requests
from memories.forming import at_once, conversations, summaries, upkeep  # noqa: F401 (upkeep declares jobs)
from memories.models import Source


def learn_from(space: Space, sources: Sequence[Source], member: Member, *, finished: bool) -> None:
    """New live messages of one conversation."""
    for source in sources:
        if source.role == Source.Role.USER and (span := requests.to_remember(source.text)):
            ledger.remember(member, space, source, span)
    at_once.learn(space, sources)
    Source.objects.filter(id__in=[source.id for source in sources]).update(forming=Source.Forming.WAITING)
    if conversation_id := sources[-1].conversation_id:
        conversations.schedule(space, conversation_id, member.id, finished=finished)
    if not finished:
        conversations.schedule_facts(space, sources[-1])
        summaries.schedule(space, sources[-1])


def form_again(source_ids: Collection[UUID], *, with_facts: bool = False) -> None:
    """Messages, perhaps of several spaces in force, whose episode was removed by a deletion or a move."""
    sources = Source.objects.filter(id__in=source_ids, state=Source.State.LIVE).exclude(forming=Source.Forming.NEVER)
    sources.update(forming=Source.Forming.WAITING, **{"read_by": ""} if with_facts else {})
    for space in Space.objects.filter(id__in=sources.values("space_id")):
        conversations.schedule_all(space, sources.filter(space=space))
