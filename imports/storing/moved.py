"""Knows a conversation again that came here by way of a natmem export, and so without the ids of its first app."""

from collections import Counter
from uuid import UUID

from imports import items
from imports.models import Addition
from imports.storing.target import Target
from memories import ledger
from memories.models import Record

# Enough to find the conversation, even if some of its messages were deleted.
TRIED = 50


def find(
    item: items.Conversation, prints: list[str], known: set[str], target: Target
) -> tuple[UUID | None, set[str], set[str]]:
    """Its home, and the prints of its messages that are here and that were deleted. It goes by times and words."""
    pairs = zip(prints, item.messages, strict=True)
    said = {key: ledger.tombstones.of_said(target.member.id, each.time, each.text) for key, each in pairs if each.time}
    deleted = ledger.tombstones.among(said.values())
    gone = {key for key in said if said[key] in deleted}
    for home in _candidates(item, target):
        rows = target.sources().filter(conversation_id=home).exclude(fingerprint="").values_list("said_at", "text")
        unmatched, here = Counter(ledger.tombstones.of_said(target.member.id, *row) for row in rows), []
        for key, digest in said.items():
            if unmatched[digest]:
                unmatched[digest] -= 1
                here.append(key)
        # Two branches of one chat open alike, and are two conversations.
        if not known.issuperset(here) and (not unmatched.total() or here[-1] == prints[-1]):
            deleted_before_the_move = set(prints[: prints.index(here[-1])]).difference(here)
            return home, set(here), gone | deleted_before_the_move
    return None, set(), gone


def _candidates(item: items.Conversation, target: Target) -> list[UUID | None]:
    times = [message.time for message in item.messages[:TRIED] if message.time]
    alike = Record.objects.filter(space__member=target.member, kind=Record.Kind.UTTERANCE, said_at__in=times)
    own = Addition.objects.filter(run_id=target.run_id).exclude(conversation_id=None).values("conversation_id")
    earlier = alike.exclude(conversation_id__in=own).order_by().values_list("conversation_id", flat=True)
    return list(earlier.distinct()[:TRIED])
