"""Takes messages into memory: searchable at once, before any model has seen them."""

from collections.abc import Sequence

from accounts.models import Member, Space
from memories import index, learning
from memories.models import Source


def take_in(space: Space, sources: Sequence[Source], member: Member, *, distill: bool, finished: bool = False) -> None:
    """Index saved messages of one conversation, in their own transaction. `finished` says that no more will follow."""
    kept = [source for source in sources if not source.off_record and source.state == Source.State.LIVE]
    index.add_utterances(space, kept, member.id)
    if distill and kept and not member.learning_paused:
        learning.learn_from(space, kept, member, finished=finished)
