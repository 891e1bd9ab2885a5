"""Rows as the stages' values. These run in the caller's scope."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from uuid import UUID

from django.db.models import Max, QuerySet

from accounts.models import AuditEntry, Member
from memories.forming.values import Fact
from memories.language.blanks import BLANK, blanked
from memories.language.secrets import MASK, mask
from memories.language.statements import ASSISTANT, Message, Moment
from memories.language.voice import borrowed_after, set_apart, still_playing
from memories.models import Edge, Record, Source

_LAST = 2**31


def log_of(conversation_id: UUID | None) -> QuerySet[Source]:
    """The messages of a conversation that a job may see."""
    live = Source.objects.filter(kind=Source.Kind.MESSAGE, state=Source.State.LIVE)
    return live.filter(conversation_id=conversation_id).order_by("position")


def messages(sources: Sequence[Source]) -> list[Message]:
    """Sources of one conversation, in order. Whether their words are borrowed depends on what came before."""
    if not sources:
        return []
    authors = Member.objects.in_bulk({source.author_id for source in sources})
    said = log_of(sources[0].conversation_id).filter(role=Source.Role.USER, position__lt=sources[-1].position)
    before: dict[int, tuple[str, bool]] = {}
    earlier, previous, playing = list(said.values_list("position", "text"))[::-1], "", False
    for source in sources:
        while earlier and earlier[-1][0] < source.position:
            previous = earlier.pop()[1]
            playing = still_playing(previous, playing)
        before[source.position] = previous, playing
    return [_message(source, authors.get(source.author_id), *before[source.position]) for source in sources]


def facts(records: Iterable[Record]) -> list[Fact]:
    records = list(records)
    ids = [record.id for record in records]
    edges = list(Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id__in=ids))
    sources = Source.objects.only("said_at", "position", "author").in_bulk({edge.parent_id for edge in edges})
    authors = Member.objects.in_bulk({record.author_id for record in records})
    support: dict[UUID, list[tuple[Source, Edge]]] = defaultdict(list)
    for edge in edges:
        if edge.parent_id in sources:
            support[edge.child_id].append((sources[edge.parent_id], edge))
    touched = dict(touches().filter(target_id__in=ids).values_list("target_id").annotate(Max("created_at")))
    return [_fact(each, authors.get(each.author_id), support[each.id], touched.get(each.id)) for each in records]


def touches() -> QuerySet[AuditEntry]:
    """What people did to records that were already there."""
    return AuditEntry.objects.exclude(actor_id=None).exclude(target_id=None).exclude(action="memory.add")


def speaker_of(row: Source | Record, author: Member | None) -> str:
    return ASSISTANT if row.role == Source.Role.ASSISTANT else row.speaker or (author.name if author else "user")


def subject_of(fact: Record, author: Member | None) -> str:
    """Once a member has told two namesakes apart, news of one replaces nothing of the other."""
    return (fact.subject and fact.split_to) or fact.subject or speaker_of(fact, author)


def _message(source: Source, author: Member | None, previous: str, playing: bool) -> Message:
    # To the guards, forgotten words are as a secret is: nothing is formed of them.
    text = blanked(mask(source.text), source.withheld).replace(BLANK, MASK)
    by_member = source.role == Source.Role.USER
    return Message(
        id=source.id,
        speaker=speaker_of(source, author),
        text=text,
        said_at=source.said_at.astimezone(author.zone) if author else source.said_at,
        position=source.position,
        by_member=by_member,
        author_id=source.author_id,
        borrowed=tuple(borrowed_after(text, previous, playing)) if by_member else (),
        set_apart=tuple(set_apart(text, previous)) if by_member else (),
        stored_at=source.created_at,
        read_by=source.read_by,
    )


def _fact(
    record: Record, author: Member | None, support: list[tuple[Source, Edge]], touched_at: datetime | None
) -> Fact:
    moments: list[Moment] = [(source.said_at, source.position, edge.start or 0) for source, edge in support]
    if record.status == Record.Status.RETRACTED and record.status_changed_at:
        moments.append((record.status_changed_at, _LAST, 0))
    return Fact(
        id=record.id,
        subject=subject_of(record, author),
        attribute=record.attribute,
        value=record.value,
        # A person may ask to have a password remembered. No prompt of forming needs it.
        sentence=mask(record.text),
        last_said=max([(record.said_at, 0, 0), *moments]),
        **{name: getattr(record, name) for name in ("category", "status", "superseded_by", "lasting", "pinned")},
        by_rule=record.origin == Record.Origin.RULE,
        by_person=record.origin == Record.Origin.PERSON,
        touched_at=touched_at,
        open_promise=record.promise == Record.Promise.OPEN,
        occasion=record.due_at or record.holds_until,
        quotes={source.id: (edge.start or 0, edge.end or _LAST) for source, edge in support},
        author_ids=frozenset(filter(None, [record.author_id, *(source.author_id for source, _ in support)])),
    )
