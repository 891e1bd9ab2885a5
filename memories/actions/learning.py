"""Takes messages into memory: searchable at once, before any model has seen them."""

from collections.abc import Sequence

from accounts.models import Member, Space
from memories import index
from memories.actions import lists, reminding
from memories.actions.adding import remember
from memories.forming import at_once, conversations, summaries
from memories.language import commands
from memories.models import Source


def take_in(space: Space, sources: Sequence[Source], member: Member, *, distill: bool, finished: bool = False) -> None:
    """Index saved messages of one conversation, in their own transaction. `finished` says that no more will follow."""
    kept = [source for source in sources if not source.off_record and source.state == Source.State.LIVE]
    index.add_utterances(space, kept, member.id)
    if distill and kept and not member.learning_paused:
        _learn_from(space, kept, member, finished=finished)


def _learn_from(space: Space, sources: Sequence[Source], member: Member, *, finished: bool) -> None:
    """New live messages of one conversation."""
    for source in sources:
        if source.role == Source.Role.USER and (span := commands.to_remember(source.text)):
            remember(member, space, source, span)
        else:
            reminding.make(member, space, source)
            lists.obey(member, space, source)
    at_once.learn(space, sources)
    Source.objects.filter(id__in=[source.id for source in sources]).update(forming=Source.Forming.WAITING)
    if conversation_id := sources[-1].conversation_id:
        conversations.schedule(space, conversation_id, member.id, finished=finished)
    if not finished:
        conversations.schedule_facts(space, sources[-1])
        summaries.schedule(space, sources[-1])
