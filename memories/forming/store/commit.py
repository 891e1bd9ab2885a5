"""Commits all that came of one episode, unless something that it rests on has changed meanwhile."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from accounts import epochs, events
from accounts.models import Space
from accounts.scope import space_scope
from memories import index
from memories.forming.store.facts import FactWriter, lock
from memories.forming.store.sheet import GUESSING
from memories.forming.values import Episode, Formed
from memories.language.statements import Claim
from memories.ledger import tombstones
from memories.models import Edge, Record, Source


@dataclass(frozen=True)
class Reading:
    """One pass over some messages."""

    # Those that it is still to be made over.
    sources: Q
    by: Source.Reader
    tally: Counter[str]
    is_trusted: bool = False
    # Nothing more is to be formed of them.
    is_last: bool = False
    may_add: Callable[[Claim], bool] = bool


def commit(space: Space, read_at: epochs.Epochs, formed: Formed, reading: Reading) -> None:
    with space_scope(space):
        epochs.confirm(read_at)
        lock(space)
        rows = Source.objects.filter(reading.sources, id__in=[message.id for message in formed.messages])
        sources = list(rows.filter(state=Source.State.LIVE).order_by("position"))
        writer = FactWriter(space, sources, Record.Origin(reading.by), reading.tally, is_trusted=reading.is_trusted)
        if len(sources) < len(formed.messages) or any(author.learning_paused for author in writer.authors.values()):
            raise epochs.Stale
        unread = [message.id for message in formed.messages if message.read_by != Source.Reader.MODEL]
        if reading.by == Source.Reader.MODEL:
            _drop_guesses(unread)
        writer.write(formed.claims, reading.may_add)
        for update in formed.updates:
            writer.update(update)
        # An episode would tell the very thing that its member asked not to have learnt.
        if formed.episode and not any(writer.is_unwanted(claim) for claim, _ in formed.claims):
            index.add_records(space, _write_episode(formed.episode, sources, writer), sources[0].author_id)
        Source.objects.filter(id__in=unread).update(read_by=reading.by)
        if reading.is_last:
            is_starter = reading.by == Source.Reader.STARTER
            rows.update(forming=Source.Forming.PROVISIONAL if is_starter else Source.Forming.DONE)
        if formed.claims or formed.updates or formed.episode:
            events.memory_changed(space.id)


def _drop_guesses(source_ids: Sequence[UUID]) -> None:
    """What nobody has answered, of what was guessed before a real model read these messages."""
    made = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, parent_id__in=source_ids).values("child_id")
    guesses = Record.objects.filter(id__in=made, status=Record.Status.QUARANTINED, origin__in=GUESSING)
    guesses.update(status=Record.Status.EXPIRED, review="", conflicts_with=None, status_changed_at=timezone.now())


def _write_episode(episode: Episode, sources: Sequence[Source], writer: FactWriter) -> list[Record]:
    source_ids = {source.id for source in sources}
    if tombstones.among(map(tombstones.of_episode, source_ids)) or _is_told(source_ids, writer.origin):
        return []
    asks_first = any(each.ask_first for each in writer.authors.values()) or any(each.ask_first for each in sources)
    review = Record.Review.ASKED if asks_first else ""
    review = Record.Review.STARTER if writer.origin == Record.Origin.STARTER else review
    first = next(source for source in sources if source.role == Source.Role.USER)
    record = Record(
        space=writer.space,
        kind=Record.Kind.EPISODE,
        origin=writer.origin,
        status=Record.Status.QUARANTINED if review else Record.Status.ACTIVE,
        review=review,
        text=episode.narrative,
        cue=episode.cue,
        holds_from=episode.began,
        said_at=episode.ended,
        author_id=first.author_id,
        speaker=first.speaker,
        client=first.client,
        conversation_id=first.conversation_id,
    )
    if episode.id:
        source_ids |= _continue(episode.id, record, writer)
    record.save(force_insert=True)
    Edge.objects.bulk_create(
        Edge(kind=Edge.Kind.MADE_FROM, child_id=record.id, child_space_id=record.space_id, parent_id=source_id)
        for source_id in source_ids
    )
    writer.tally["episodes.quarantined" if review else "episodes.kept"] += 1
    return [record]


def _is_told(source_ids: set[UUID], origin: Record.Origin) -> bool:
    """Whether the messages have an episode already, or one that a person has corrected."""
    made = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, parent_id__in=source_ids).values("child_id")
    episodes = Record.objects.filter(id__in=made, kind=Record.Kind.EPISODE)
    versions = Record.objects.filter(lineage__in=episodes.values("lineage"))
    if versions.filter(origin=Record.Origin.PERSON).exists():
        return True
    told = episodes.filter(
        Q(status__in=[Record.Status.ACTIVE, Record.Status.RETRACTED])
        | Q(status=Record.Status.QUARANTINED, origin=origin)
    )
    edges = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id__in=told.values("id"))
    return source_ids <= set(edges.values_list("parent_id", flat=True))


def _continue(earlier_id: UUID, record: Record, writer: FactWriter) -> set[UUID]:
    """The joined episode rests on the earlier one's messages too. It replaces that one, unless it awaits review."""
    earlier = Record.objects.filter(id=earlier_id, superseded_by=None).first()
    if earlier is None:
        raise epochs.Stale
    record.lineage = earlier.lineage
    if earlier.status == record.status:
        # Recall shows earlier versions, so one that was never accepted must not become one.
        earlier.status = Record.Status.EXPIRED if earlier.review else Record.Status.SUPERSEDED
        earlier.superseded_by, earlier.status_changed_at, earlier.review = record.id, timezone.now(), ""
        earlier.save(update_fields=["status", "superseded_by", "status_changed_at", "review"])
        writer.tally["episodes.joined"] += 1
    return set(Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id=earlier_id).values_list("parent_id", flat=True))
