"""Commits all that came of one episode, unless something that it rests on has changed meanwhile."""

from collections import Counter
from collections.abc import Sequence
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from accounts import epochs, events
from accounts.models import Space
from accounts.scope import space_scope
from memories import index, tombstones
from memories.forming.store.facts import FactWriter, lock
from memories.forming.values import Episode, Formed
from memories.models import Edge, Record, Source


def commit(space: Space, read_at: epochs.Epochs, formed: Formed, origin: Record.Origin, tally: Counter[str]) -> None:
    with space_scope(space):
        epochs.confirm(read_at)
        lock(space)
        waiting = Source.objects.filter(state=Source.State.LIVE, forming=Source.Forming.WAITING)
        waiting = waiting.filter(id__in=[message.id for message in formed.messages])
        sources = list(waiting.order_by("position"))
        if len(sources) < len(formed.messages):
            raise epochs.Stale
        writer = FactWriter(space, sources, origin, tally)
        if any(author.learning_paused for author in writer.authors.values()):
            raise epochs.Stale
        for claim, opinion in formed.claims:
            writer.write(claim, opinion)
        for update in formed.updates:
            writer.update(update)
        # An episode would tell the very thing that its member asked not to have learnt.
        if formed.episode and not any(writer.is_unwanted(claim) for claim, _ in formed.claims):
            writer.added += _write_episode(formed.episode, sources, writer)
        is_starter = origin == Record.Origin.STARTER
        waiting.update(forming=Source.Forming.PROVISIONAL if is_starter else Source.Forming.DONE)
        index.add_records(space, writer.added, sources[0].author_id)
        if writer.added or formed.updates:
            events.memory_changed(space.id)


def _write_episode(episode: Episode, sources: Sequence[Source], writer: FactWriter) -> list[Record]:
    source_ids = {source.id for source in sources}
    if tombstones.among(map(tombstones.of_episode, source_ids)) or _is_told(source_ids, writer.origin):
        return []
    review = Record.Review.ASKED if any(author.ask_first for author in writer.authors.values()) else ""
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
