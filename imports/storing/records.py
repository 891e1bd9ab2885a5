"""Stores an entry of a memory list, and a memory of natmem's own with its versions and evidence."""

from functools import partial
from uuid import UUID, uuid5

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import events
from accounts.scope import space_scope
from imports import items
from imports.models import Addition
from imports.storing.target import Plan, Target, already_here, forgotten
from imports.tally import Tally
from imports.understood import Line, excerpt
from memories import actions, index, language, ledger
from memories.models import Edge, Record, Source


def plan_fact(item: items.Fact, target: Target) -> Plan | items.LeftOut:
    if item.owner and item.owner not in target.me:
        reason = _("The memory belongs to an account that you have not marked as yours.")
        return items.LeftOut(reason=reason, outcome="others", is_memory=True)
    lineage = uuid5(target.space.id, item.uid or item.text)
    if language.wording(item.text) in target.facts and not _has_lost_days(item, lineage):
        return already_here(is_memory=True)
    if ledger.tombstones.among(
        ledger.tombstones.of_fact(target.space.id, text) for text in (item.text, item.bare) if text
    ):
        return forgotten(is_memory=True)

    def store() -> Addition:
        if item.schedule:
            fact = actions.events.bring_in(target.member, target.space, item.text, item.schedule, lineage)
        else:
            said_at = item.time or timezone.now()
            fact = actions.add(target.member, target.space, item.text, said_at=said_at, subject=item.subject)
        target.facts.add(language.wording(item.text))
        return Addition(record_ids=[fact.id])

    line = partial(Line, role="memory", time=item.time)
    new = Tally(memories=1, earliest=item.time, latest=item.time)
    return Plan(new, store, sample=lambda: [line(text=excerpt(item.text))])


def _has_lost_days(item: items.Fact, lineage: UUID) -> bool:
    """Whether the calendar has left more days out of a series since it was last imported."""
    if not (item.schedule and item.schedule.left_out):
        return False
    known = map(language.schedule_of, Record.current_facts().filter(lineage=lineage, text=item.text))
    return any(each and set(item.schedule.left_out) - set(each.left_out) for each in known)


def plan_memory(item: items.Memory, target: Target) -> Plan | items.LeftOut:
    here = _versions_here(item, target)
    linked = {link.id for version in item.versions for link in version.made_from}
    sources = target.exported_sources(linked)
    lost = target.deleted(linked - sources.keys())
    new = [
        each for each in item.versions if each.id not in here and not _is_forgotten(each, item, target, sources, lost)
    ]
    if not new:
        return already_here(is_memory=True) if here else forgotten(is_memory=True)
    # A summary is a conversation's working memory, which no list shows.
    return Plan(Tally(memories=new[0].kind != "summary"), partial(_store, item, new, here, sources, lost, target))


def _versions_here(item: items.Memory, target: Target) -> dict[UUID, Record]:
    project = target.project_of(item.place)
    times, ids = [each.said_at for each in item.versions], [each.id for each in item.versions]
    alike = Q(space__project=project, kind__in={each.kind for each in item.versions}, said_at__in=times)
    found = list(Record.objects.filter(Q(id__in=ids) | alike if project else Q(id__in=ids)))
    by_words = {(each.text, each.said_at): each for each in found}
    by_id = {each.id: each for each in found}
    matches = {each.id: by_id.get(each.id) or by_words.get((each.text, each.said_at)) for each in item.versions}
    return {exported: record for exported, record in matches.items() if record}


def _is_forgotten(
    version: items.Version, item: items.Memory, target: Target, sources: dict[UUID, Source], lost: set[UUID]
) -> bool:
    """As in forgetting: a fact stays while anything supports it, and other kinds go with any one of their sources."""
    digests = [ledger.tombstones.of_deleted(version.id)]
    parents = {link.id for link in version.made_from}
    if version.kind == "fact":
        if project := target.project_of(item.place):
            own = project.spaces.filter(member=target.member).values_list("id", flat=True)
            digests += [ledger.tombstones.of_fact(space_id, version.text) for space_id in own]
        return bool(ledger.tombstones.among(digests)) or bool(parents and parents <= lost)
    found = [sources[each] for each in parents if each in sources]
    digests += [ledger.tombstones.of_episode(source.id) for source in found] if version.kind == "episode" else []
    is_withdrawn = any(source.state == Source.State.WITHDRAWN for source in found)
    return bool(ledger.tombstones.among(digests) or parents & lost or is_withdrawn)


def _store(
    item: items.Memory,
    new: list[items.Version],
    here: dict[UUID, Record],
    sources: dict[UUID, Source],
    lost: set[UUID],
    target: Target,
) -> Addition:
    known = next((each for each in here.values() if each.space.member_id), None)
    space = known.space if known else target.space_of(item.place)
    ids = {each.id: uuid5(target.run_id, str(each.id)) for each in new} | {old: each.id for old, each in here.items()}
    # What the member has made of it here, since the export, stays current.
    current = known and ledger.history_of(known.id).filter(status=Record.Status.ACTIVE).first()
    overruling = current if current and current.id not in ids.values() else None
    lineages = {each.lineage: here[each.id].lineage for each in item.versions if each.id in here and known}
    lenders = target.exported_sources({each for version in new for each in version.borrows})
    records, edges = [], []
    for version in new:
        parents = [(sources[link.id], link) for link in version.made_from if link.id not in lost]
        record = Record(
            id=ids[version.id],
            space=space,
            author=target.member,
            lineage=lineages.setdefault(version.lineage, uuid5(ids[version.id], "lineage")),
            conversation_id=parents[-1][0].conversation_id if parents and version.in_conversation else None,
            superseded_by=ids.get(version.superseded_by) if version.superseded_by else None,
            conflicts_with=uuid5(target.run_id, str(version.conflicts_with)) if version.conflicts_with else None,
            **version.model_dump(exclude=items.LINKS),
        )
        if overruling and record.status == Record.Status.ACTIVE:
            record.status, record.superseded_by = Record.Status.SUPERSEDED, overruling.id
        records.append(record)
        made_from = {"kind": Edge.Kind.MADE_FROM, "child_id": record.id, "child_space_id": space.id}
        edges += [Edge(parent_id=source.id, start=link.start, end=link.end, **made_from) for source, link in parents]
        for lender in version.borrows:
            # A fact that is not among these gets its id in the same way.
            to = lenders[lender].id if lender in lenders else ids.get(lender, uuid5(target.run_id, str(lender)))
            edges.append(Edge(kind=Edge.Kind.BORROWS, child_id=record.id, child_space_id=space.id, parent_id=to))
    if all(each.kind == "fact" and not each.starts_at for each in new):
        # The export may be older than the agenda.
        language.date_all(records, lambda fact: target.member.zone)
    with space_scope(space):
        Record.objects.bulk_create(records)
        Edge.objects.bulk_create(edges, ignore_conflicts=True)
        index.add_records(space, records, target.member.id)
        for version in item.versions:
            if version.id in here and version.superseded_by in ids.keys() - here.keys():
                Record.objects.filter(id=ids[version.id], status=Record.Status.ACTIVE).update(
                    status=Record.Status.SUPERSEDED, superseded_by=ids[version.superseded_by]
                )
        events.memory_changed(space.id)
    return Addition(record_ids=[record.id for record in records])
