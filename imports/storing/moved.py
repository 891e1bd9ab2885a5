"""Knows a conversation again that came here by way of a natmem export, and so without the ids of its first app."""

from uuid import UUID

from imports import items
from imports.models import Addition
from imports.storing.target import Target
from memories import tombstones
from memories.models import Record

# Enough to find the conversation, even if some of its messages were deleted.
TRIED = 50


def find(item: items.Conversation, prints: list[str], target: Target) -> tuple[UUID | None, set[str], set[str]]:
    """Its home, and the prints of its messages that are here and that were deleted. It goes by times and words."""
    timed = [(each, message) for each, message in zip(prints, item.messages, strict=True) if message.time]
    said = {
        each: tombstones.of_said(target.member.id, message.time, message.text)
        for each, message in timed
        if message.time
    }
    deleted = tombstones.among(said.values())
    gone = {each for each in said if said[each] in deleted}
    alike = Record.objects.filter(
        space__member=target.member,
        kind=Record.Kind.UTTERANCE,
        said_at__in=[each.time for _print, each in timed[:TRIED]],
    )
    own = Addition.objects.filter(run_id=target.run_id).exclude(conversation_id=None).values("conversation_id")
    for home in alike.exclude(conversation_id__in=own).values_list("conversation_id", flat=True).distinct()[:TRIED]:
        rows = target.sources().filter(conversation_id=home).exclude(fingerprint="").values_list("said_at", "text")
        stored = {tombstones.of_said(target.member.id, *row) for row in rows}
        here = [each for each in said if said[each] in stored]
        # Two branches of one chat open alike, and are two conversations.
        if here and (len(here) >= len(stored) or here[-1] == prints[-1]):
            # What is missing before its last known message was deleted before the move.
            return home, set(here), gone | set(prints[: prints.index(here[-1])]).difference(here)
    return None, set(), gone
