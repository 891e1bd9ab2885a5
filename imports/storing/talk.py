"""Stores a conversation, or what is new in it."""

from datetime import UTC, datetime, timedelta
from functools import partial
from uuid import UUID

from django.db.models import Exists, OuterRef
from django.utils import timezone

from accounts.scope import space_scope
from chat import conversations, messages, titles
from chat.models import Conversation, Message
from imports import fingerprints, items
from imports.models import Addition
from imports.storing import moved
from imports.storing.target import Plan, Target, already_here, forgotten
from imports.tally import Talk, Tally
from imports.understood import SAMPLE, Line, excerpt
from memories import actions, ledger
from memories.language import mask
from memories.models import Source
from personas.built_in import EVERYDAY

RECENT = timedelta(days=90)
# Only an import that distils everything reaches a message without a date.
BEGINNING = datetime(1000, 1, 2, tzinfo=UTC)
SLICE = 500
New = list[tuple[items.Message, str]]


def plan(item: items.Conversation, target: Target) -> Plan | items.LeftOut:
    marks = fingerprints.marks(item)
    prints = [fingerprints.keyed(target.member.id, mark) for mark in marks]
    gone, emptied = ledger.tombstones.among(prints), set(item.emptied)
    if item.place:
        home, here = _find_exported(item, prints, gone, target)
    elif item.id:
        home, here = _find_by_id(item, prints, gone, target)
    else:
        home, here = _find_by_words(marks, prints, gone, target)
    gone |= {each for at, each in enumerate(prints) if at in emptied} - here
    new = [pair for pair in zip(item.messages, prints, strict=True) if pair[1] not in here and pair[1] not in gone]
    if not new:
        return already_here(is_memory=False) if here else forgotten(is_memory=False)
    for message, _print in new:
        message.speaker = _speaker(message, item, target)
    times = [message.time for message, _print in new if message.time]
    tally = Tally(
        conversations=home is None,
        messages=len(new),
        earliest=min(times, default=None),
        latest=max(times, default=None),
        recent_talk=_talk(item, new, timezone.now() - RECENT),
        all_talk=_talk(item, new, BEGINNING),
    )
    # A title can repeat what was forgotten.
    store = partial(_store, item, new, home, "" if gone else item.title, target)
    old = [at for at, each in enumerate(prints) if each in here or each in gone]
    return Plan(tally, store, len(gone - here), len(here), partial(_sample, new), old)


def _speaker(message: items.Message, item: items.Conversation, target: Target) -> str:
    """Empty for the member's own words."""
    if name := message.sender or (item.owner if message.role == "user" else ""):
        return "" if name in target.me else name
    return message.speaker


def _sample(new: New) -> list[Line]:
    return [
        Line(role=each.role, speaker=each.speaker, text=excerpt(each.text), time=each.time)
        for each, _print in new[:SAMPLE]
    ]


def _find_by_id(
    item: items.Conversation, prints: list[str], gone: set[str], target: Target
) -> tuple[UUID | None, set[str]]:
    found = dict(target.sources().filter(fingerprint__in=prints).values_list("fingerprint", "conversation_id"))
    if len(gone.union(found)) == len(prints):
        return next(iter(found.values()), None), set(found)
    home, here, deleted = moved.find(item, prints, set(found), target)
    gone.update(deleted)
    return next(iter(found.values()), home), here.union(found)


def _find_exported(
    item: items.Conversation, prints: list[str], gone: set[str], target: Target
) -> tuple[UUID | None, set[str]]:
    """This may be the natmem that exported it, where its messages and their tombstones go by their first ids."""
    by_id = {UUID(message.id): each for message, each in zip(item.messages, prints, strict=True)}
    found = target.exported_sources(by_id)
    since = {
        ledger.tombstones.of_withdrawn(UUID(each.id)): UUID(each.id) for each in item.messages if each.state == "live"
    }
    gone.update(
        by_id[each] for each in target.deleted(by_id) | {since[each] for each in ledger.tombstones.among(since)}
    )
    own = Conversation.objects.filter(
        id__in={each.conversation_id for each in found.values()}, space__member=target.member
    )
    return own.values_list("id", flat=True).first(), {by_id[each] for each in found}


def _find_by_words(marks: list[str], prints: list[str], gone: set[str], target: Target) -> tuple[UUID | None, set[str]]:
    """Many conversations open alike. This one continues an earlier import's only if it starts with all of that one."""
    own = Addition.objects.filter(run_id=target.run_id, conversation_id=OuterRef("conversation_id"))
    earlier = target.sources().filter(~Exists(own))
    known = set(earlier.filter(fingerprint__in=prints).values_list("fingerprint", flat=True).distinct())
    if prints[-1] in known or set(prints) <= known | gone:
        return None, set(prints) - gone
    depth = max((at for at, each in enumerate(prints) if each in known), default=None)
    # Where the file holds the shorter one too, they are two conversations.
    if depth is None or target.stage.has(marks[depth]):
        return None, set()
    later = Source.objects.filter(conversation_id=OuterRef("conversation_id"), position__gt=OuterRef("position"))
    ends_there = earlier.filter(~Exists(later.exclude(fingerprint="")), fingerprint=prints[depth])
    home = ends_there.values_list("conversation_id", flat=True).first()
    return home, set(prints[: depth + 1]) if home else set()


def _is_distilled(item: items.Conversation, message: items.Message, since: datetime | None) -> bool:
    is_wanted = item.distill and not message.distilled and message.state == "live" and not message.off_record
    return is_wanted and since is not None and (message.time or BEGINNING) >= since


def _talk(item: items.Conversation, new: New, since: datetime) -> Talk:
    sizes = [len(message.text.encode()) for message, _print in new if _is_distilled(item, message, since)]
    # In English and in Chinese alike, a token is about four bytes.
    return Talk(messages=len(sizes), tokens=sum(sizes) // 4)


def _store(item: items.Conversation, new: New, home: UUID | None, title: str, target: Target) -> Addition:
    member, now = target.member, timezone.now()
    conversation = conversations.get(member, home) if home else _start(item, target, now)
    added = []
    with space_scope(conversation.space):
        for start in range(0, len(new), SLICE):
            drafts = [(message, _source(message, each, target, now)) for message, each in new[start : start + SLICE]]
            _append(conversation, drafts)
            for distill in (False, True):
                chosen = [
                    source for each, source in drafts if _is_distilled(item, each, target.distill_since) == distill
                ]
                if chosen:
                    actions.learning.take_in(conversation.space, chosen, member, distill=distill, finished=True)
            added += [source.id for _message, source in drafts]
        if title and not home:
            titles.rename(member, conversation, mask(title))
        titles.give_first(conversation, member)
    return Addition(conversation_id=conversation.id, source_ids=added)


def _append(conversation: Conversation, drafts: list[tuple[items.Message, Source]]) -> None:
    logged = messages.append(conversation, [source for _message, source in drafts])
    replies = [Message(pk=source.id, **each.reply.model_dump()) for each, source in drafts if each.reply]
    Message.objects.bulk_update(replies, list(items.Reply.model_fields))
    # An expired message still supports its facts, but is no part of the log.
    actions.remove_rows(
        Message.objects.filter(pk__in=[each.pk for each in logged if each.source.state == Source.State.EXPIRED]),
        when_held="spare",
    )


def _start(item: items.Conversation, target: Target, now: datetime) -> Conversation:
    return conversations.start_in(
        target.member,
        target.space_of(item.place),
        persona_id=target.persona_of(item.persona) or EVERYDAY,
        created_at=item.messages[0].time or now,
        distill=item.distill,
        pinned_by=[target.member.id] if item.pinned else [],
        archived_by=[target.member.id] if item.archived else [],
    )


def _source(message: items.Message, fingerprint: str, target: Target, now: datetime) -> Source:
    return Source(
        role=message.role,
        text=message.text,
        speaker=message.speaker,
        said_at=message.time or now,
        state=message.state,
        off_record=message.off_record,
        withheld=message.withheld,
        forming=Source.Forming.DONE if message.distilled else Source.Forming.NEVER,
        read_by=Source.Reader.MODEL if message.distilled else "",
        fingerprint=fingerprint,
        author=target.member,
    )
