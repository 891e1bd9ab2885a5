"""Deletes the messages, memories, documents, conversations and personas that have a later tombstone."""

from collections.abc import Collection
from uuid import UUID, uuid5

from django.db.models import Exists, OuterRef, Q

from accounts.models import Space, Workspace
from accounts.scope import scope
from chat import conversations
from chat.models import Conversation
from memories import actions, ledger
from memories.models import Edge, Record, Source
from operations.backups.replay.later import Later
from personas import parting
from personas.models import Persona
from privacy.retention import due, enforcing

SPACES_A_PASS = 200

Ids = Collection[UUID]


def delete_rows(workspace: Workspace, later: Later) -> int:
    with scope(workspace.id):
        spaces = list(Space.objects.values_list("id", flat=True))
    count = 0
    for at in range(0, len(spaces), SPACES_A_PASS):
        with scope(workspace.id, spaces[at : at + SPACES_A_PASS]):
            count += _expire(later) + _cut(later) + _forget(later) + _delete_conversations(later)
            personas = Persona.objects.filter(id__in=later.marked(Persona.objects.all()))
            parting.leave_copies(personas, None)
            count += actions.remove_rows(personas)
    return count


def _expire(later: Later) -> int:
    expired = later.marked(Source.objects.all(), enforcing.tombstone_of_expired)
    if expired:
        enforcing.expire_messages(list(Source.objects.filter(id__in=expired)))
    return len(expired)


def _cut(later: Later) -> int:
    """In their order, so that what is left of an utterance has the id that a later tombstone names."""
    count = 0
    for entry in later.of(actions.cutting.JOURNAL_ACTION):
        if cuts := actions.cutting.from_journal(entry.details["cuts"]):
            actions.forget(actions.Target(cuts=cuts, may_return=True), None)
            count += len(cuts)
    return count


def _forget(later: Later) -> int:
    """The edges are followed too: the backup can hold what was rebuilt or renamed, and so has no tombstone."""
    if not later.gone:
        return 0
    deleted = later.marked(Source.objects.all())
    withdrawn = later.marked(Source.objects.all(), ledger.tombstones.of_withdrawn) - deleted
    untold, twins = _untold_episodes(later), _rebuilt_and_removed(later)
    records, asked = later.marked(Record.objects.all()) | untold | twins, _asked_for(later)
    if not (deleted or withdrawn or records or asked):
        return 0
    _spare_copies(records - twins, later)
    _part_from_survivors(asked, later)
    unticked = ledger.tombstones.of_spared
    spared = (later.marked(Record.objects.all(), unticked) | later.marked(Source.objects.all(), unticked)) - records
    _remove(sources=deleted, records=asked | _forgotten_facts(records, withdrawn), spared=spared)
    _withdraw(withdrawn, later)
    _remove_outdated(records, later)
    # An episode that went only because its messages were parted is formed again.
    broken = Record.objects.filter(id__in=records - untold, kind=Record.Kind.EPISODE, status=Record.Status.ACTIVE)
    actions.remove(actions.Fallout(records=broken.in_bulk()))
    _remove(unlearned=records)
    return len(deleted) + len(withdrawn) + len(records | asked)


def _withdraw(source_ids: set[UUID], later: Later) -> None:
    """These were withdrawn for a reason that the backup does not hold."""
    said = set(Record.objects.filter(source_id__in=source_ids).values_list("id", flat=True))
    target = actions.Target(withdrawn=source_ids, may_return=True)
    if later.of("memory.rebuild") or later.unexplained.intersection(map(ledger.tombstones.of_withdrawn, source_ids)):
        # Nothing says which facts went with them, so all their words count as lost.
        actions.forget(target, None)
    else:
        titles = actions.preview(target, None).deleted
        actions.remove(actions.Fallout(deleted=titles), may_return=True)
        _remove(unlearned=said)
    Source.objects.filter(id__in=source_ids, state=Source.State.LIVE).update(state=Source.State.WITHDRAWN)


def _remove(*, sources: Ids = (), records: Ids = (), unlearned: Ids = (), spared: Ids = ()) -> None:
    """Words that may not return have their tombstones already, and those of an undone import must get none."""
    target = actions.Target(sources=sources, records=records, unlearned=unlearned, spared=spared, may_return=True)
    actions.forget(target, None)


def _untold_episodes(later: Later) -> set[UUID]:
    """By their messages, since the episode that was forgotten may have been formed after the backup."""
    support = Edge.objects.filter(parent_id__in=later.marked(Source.objects.all(), ledger.tombstones.of_episode))
    made = support.filter(kind=Edge.Kind.MADE_FROM).values("child_id")
    return set(Record.objects.filter(kind=Record.Kind.EPISODE, id__in=made).values_list("id", flat=True))


def _rebuilt_and_removed(later: Later) -> set[UUID]:
    """A rebuild gives a fact a new id, so it is known by its words."""
    facts = Record.objects.filter(kind=Record.Kind.FACT, space__in=later.last("memory.rebuild"))
    formed = facts.exclude(origin=Record.Origin.PERSON).values_list("id", "space_id", "text")
    return {
        each for each, space_id, text in formed.iterator() if ledger.tombstones.of_fact(space_id, text) in later.gone
    }


def _asked_for(later: Later) -> set[UUID]:
    """What has come back missed each forgetting since, so those are done anew: by id, and in it also by their words."""
    asked = later.of("memory.forget")
    if not (asked and later.waived):
        return set()
    ids = {UUID(each) for entry in asked for each in entry.details["records"] if later.spared}
    words = {each for entry in asked for each in entry.details["words"]}

    def is_meant(record: Record) -> bool:
        is_back = later.brought_back(record.source_id or record.id)
        return record.id in ids or (is_back and ledger.tombstones.of_fact(record.space_id, record.text) in words)

    return {each.id for each in Record.objects.only("space_id", "source_id", "text").iterator() if is_meant(each)}


def _part_from_survivors(asked: set[UUID], later: Later) -> None:
    """A version without a tombstone was no longer part of what was forgotten: a move or a handover had parted them."""
    versions = Record.objects.filter(lineage__in=Record.objects.filter(id__in=asked).values("lineage"))
    for version in versions.exclude(id__in=asked):
        if not (later.took(version.id) or later.brought_back(version.id)):
            Record.objects.filter(id=version.id).update(lineage=uuid5(version.lineage, "parted"))


def _spare_copies(records: set[UUID], later: Later) -> None:
    """A shared copy without a tombstone outlived its original: a hold kept it, or retention took only the original."""
    edges = Edge.objects.filter(kind=Edge.Kind.COPY_OF, parent_id__in=records)
    # One in a spared project was already gone, and would have followed its original.
    cut = [edge.id for edge in edges if not (later.took(edge.child_id) or later.brought_back(edge.child_id))]
    Edge.objects.filter(id__in=cut).delete()


def _forgotten_facts(records: set[UUID], withdrawn: set[UUID]) -> set[UUID]:
    """Those that went in every version, with all their messages withdrawn. What else those said was kept."""
    facts = Record.objects.filter(kind=Record.Kind.FACT)
    versions = facts.filter(lineage__in=facts.filter(id__in=records).values("lineage"))
    support = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id=OuterRef("id"))
    live = Source.objects.filter(state=Source.State.LIVE).exclude(id__in=withdrawn).values("id")
    standing = versions.filter(~Q(id__in=records) | Q(Exists(support.filter(parent_id__in=live))))
    gone = versions.filter(Exists(support.filter(parent_id__in=withdrawn)))
    return set(gone.exclude(lineage__in=standing.values("lineage")).values_list("id", flat=True))


def _remove_outdated(records: set[UUID], later: Later) -> None:
    """natmem 0.1.0 left no tombstone for the words behind an earlier version that retention removed."""
    history = Record.objects.filter(id__in=records, kind=Record.Kind.FACT, status__in=due.HISTORY)
    enforcing.remove_records([each for each in history if ledger.tombstones.of_deleted(each.id) in later.unexplained])


def _delete_conversations(later: Later) -> int:
    """The backups of natmem 0.1.0 hold temporary ones."""
    gone = Conversation.objects.filter(Q(id__in=later.marked(Conversation.objects.all())) | Q(kind="temporary"))
    for conversation in gone:
        conversations.delete(None, conversation)
    return len(gone)
