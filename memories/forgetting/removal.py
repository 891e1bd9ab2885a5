"""Nothing else deletes content. It takes a fixed number of queries: postings, vectors and chat's rows go by cascade."""

from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.errors import Refused
from memories import ledger
from memories.forgetting import cutting, graph
from memories.forgetting.holds import holds_in_force
from memories.forgetting.values import Fallout, WhenHeld
from memories.ledger import tombstones
from memories.models import Edge, Record, Source


def remove(
    fallout: Fallout, *, when_held: WhenHeld = "refuse", may_return: bool = False, is_remade: bool = False
) -> None:
    """What is spared is taken out of the fallout. What `is_remade` at once, by a rebuild, leaves no tombstone."""
    if when_held != "delete":
        _spare_held(fallout, must_all_go=when_held == "refuse")
    parents = graph.parents_of(fallout.records)
    if not is_remade:
        tombstones.leave(_tombstones_of_rows(fallout, parents) + ([] if may_return else _tombstones_of_words(fallout)))
    cutting.apply(fallout)
    # What a person has unticked rests from now on on their word, and not on a message.
    Record.objects.filter(id__in=fallout.spared, source=None).update(origin=Record.Origin.PERSON, conversation_id=None)
    _mend_versions(fallout.records)
    _reopen_changes(fallout)
    graph.unlink({*fallout.deleted, *fallout.records}, parents)
    Record.objects.filter(id__in=fallout.records).delete()
    Source.objects.filter(id__in=fallout.deleted).delete()
    Source.objects.filter(id__in=fallout.withdrawn, state=Source.State.LIVE).update(state=Source.State.WITHDRAWN)
    # An episode that lost a source is formed again from the rest. One that was itself forgotten is not.
    broken = [each.id for each in _episodes(fallout) if each.id not in fallout.forgotten]
    ledger.form_again({source_id for each in broken for source_id in parents[each]} - fallout.sources.keys())
    # So is a fact that went only for a detail that it had borrowed.
    unread = {source_id for each in fallout.borrowers for source_id in parents[each]} - fallout.sources.keys()
    ledger.form_again(unread, with_facts=True)


def remove_rows(rows: QuerySet, *, when_held: WhenHeld = "refuse") -> int:
    """Content that has no edges: a conversation, a persona, the row of a message whose words have gone."""
    held = Q(space_id__in=() if when_held == "delete" else holds_in_force().space_ids)
    if when_held == "refuse" and rows.filter(held).exists():
        raise _refusal()
    return rows.exclude(held).delete()[0]


def _spare_held(fallout: Fallout, *, must_all_go: bool) -> None:
    covers = holds_in_force().covers
    sources = {key: each for key, each in fallout.deleted.items() if not covers(each)}
    records = {key: each for key, each in fallout.records.items() if not covers(each)}
    cuts = {key: each for key, each in fallout.cuts.items() if not covers(each.source)}
    if must_all_go and (sources, records, cuts) != (fallout.deleted, fallout.records, fallout.cuts):
        raise _refusal()
    fallout.deleted, fallout.records, fallout.cuts = sources, records, cuts


def _refusal() -> Refused:
    return Refused(_("This is under a legal hold, so it cannot be deleted now. An admin can tell you more."))


def _episodes(fallout: Fallout) -> list[Record]:
    return [each for each in fallout.records.values() if each.kind == Record.Kind.EPISODE]


def _tombstones_of_rows(fallout: Fallout, parents: graph.Parents) -> list[str]:
    # An utterance that goes with its source is known by that.
    lost = fallout.sources
    made = [
        each for each in fallout.records.values() if each.kind != Record.Kind.UTTERANCE or each.source_id not in lost
    ]
    untold = [
        episode
        for episode in _episodes(fallout)
        if episode.id in fallout.forgotten and (not episode.superseded_by or episode.superseded_by in fallout.records)
    ]
    return [
        *map(tombstones.of_deleted, [*fallout.deleted, *(record.id for record in made)]),
        *map(tombstones.of_withdrawn, fallout.withdrawn),
        *map(tombstones.of_spared, fallout.spared),
        *(tombstones.of_episode(source_id) for episode in untold for source_id in parents[episode.id]),
    ]


def _tombstones_of_words(fallout: Fallout) -> list[str]:
    facts = [record for record in fallout.records.values() if record.kind == Record.Kind.FACT]
    imported = [source for source in (fallout.sources | fallout.blanked).values() if source.fingerprint]
    messages = [source.fingerprint for source in imported]
    messages += [tombstones.of_said(source.author_id, source.said_at, source.text) for source in imported]
    # The starter model's guess is dropped for being a misreading, and a better model may read the same words well.
    unwanted = [fact.id for fact in facts if fact.id in fallout.forgotten and fact.origin != Record.Origin.STARTER]
    for quote in Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id__in=unwanted):
        if quote.start is not None and quote.end is not None:
            # Its middle only, since the next fact's quote may touch it.
            margin = (quote.end - quote.start) // 3
            messages += tombstones.of_quote(quote.parent_id, quote.start + margin, quote.end - margin)
    return messages + [tombstones.of_fact(fact.space_id, fact.text) for fact in facts]


def _mend_versions(gone: dict[UUID, Record]) -> None:
    """A version that a removed one had replaced passes to the next that is left, or comes back."""
    left = Record.objects.filter(space_id__in={each.space_id for each in gone.values()}).exclude(id__in=gone)
    earlier = list(left.filter(superseded_by__in=gone))
    for record in earlier:
        passed = set()
        while record.superseded_by in gone and record.superseded_by not in passed:
            passed.add(record.superseded_by)
            last, record.superseded_by = gone[record.superseded_by], gone[record.superseded_by].superseded_by
        if record.superseded_by is None and record.status == Record.Status.SUPERSEDED:
            _bring_back(record, last)
    Record.objects.bulk_update(earlier, ["superseded_by", "status", "review", "holds_until", "status_changed_at"])
    challengers = left.filter(conflicts_with__in=gone, review=Record.Review.CONFLICT)
    challengers.filter(status=Record.Status.QUARANTINED).update(review=Record.Review.DOUBTFUL)
    challengers.update(review="")
    left.filter(conflicts_with__in=gone).update(conflicts_with=None)


def _reopen_changes(fallout: Fallout) -> None:
    """A fact that only a deleted message had ended comes back for review, as a replaced one does."""
    changes = Edge.objects.filter(kind=Edge.Kind.CHANGED_BY)
    changed = Record.objects.filter(id__in=changes.filter(parent_id__in=fallout.deleted).values("child_id"))
    changed = changed.exclude(id__in=changes.exclude(parent_id__in=fallout.deleted).values("child_id"))
    ended = changed.filter(status=Record.Status.SUPERSEDED, superseded_by=None)
    ended.update(status=Record.Status.QUARANTINED, review=Record.Review.REVIVED)


def _bring_back(record: Record, successor: Record) -> None:
    """A person decides whether a fact holds again. An episode that was joined to another is formed anew instead."""
    if record.kind == Record.Kind.FACT:
        # It was only a teammate's wording that went, and the fact is its author's.
        stays_in_use = successor.editor_id and (successor.lineage, successor.status) == (record.lineage, "active")
        record.status = Record.Status.ACTIVE if stays_in_use else Record.Status.QUARANTINED
        record.review = Record.Review.REVIVED
        record.holds_until = record.holds_until if record.category == Record.Category.EVENT else None
    elif successor.kind == Record.Kind.FACT:
        record.status = Record.Status.ACTIVE
    record.status_changed_at = timezone.now()
