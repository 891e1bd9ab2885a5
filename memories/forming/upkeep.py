"""The scheduled pass over every space. It changes statuses and weights, and deletes nothing."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from django.db.models import Count
from django.utils import timezone

from accounts import audit, events
from accounts.models import Space, Workspace
from accounts.scope import scope, space_scope
from inference.engines import ModelError
from jobs.kinds import job
from jobs.models import Job, Lane
from memories import ledger
from memories.forming import conversations, rereading
from memories.forming.store import loading
from memories.forming.store.facts import lock
from memories.index.engines import models
from memories.language.attributes import attribute_key, subject_key
from memories.ledger import versions
from memories.ledger.backlog import conversations_of
from memories.models import Edge, Record, Source

FADES_AFTER = timedelta(days=180)
FADED = 0.3


@job("forming.upkeep", Lane.UPKEEP, every=timedelta(hours=1))
def keep_up(job: Job) -> None:
    for space in _spaces():
        with space_scope(space):
            lock(space)
            changes = Counter(expired=_expire(), merged=_merge_duplicates(), reweighed=_refresh_importance())
            if changes.total():
                audit.record("memory.upkeep", None, space.id, **changes)
                events.memory_changed(space.id)


@job("forming.resume", Lane.UPKEEP, every=timedelta(minutes=10))
def resume(job: Job) -> None:
    """Takes up messages that wait without a job, and those that only the starter or an older natmem has read."""
    has_real_model = False
    with suppress(ModelError):
        has_real_model = models().plan().forming != "rules" and not models().chat().is_starter
    for space in _spaces():
        with space_scope(space):
            live = Source.objects.filter(state=Source.State.LIVE)
            if has_real_model:
                live.filter(forming=Source.Forming.PROVISIONAL).update(forming=Source.Forming.WAITING)
            jobs = Job.objects.filter(kind=conversations.form_conversation.name, space_id=space.id)
            waiting = live.filter(forming=Source.Forming.WAITING).exclude(author__learning_paused=True)
            idle = waiting.exclude(conversation_id__in=jobs.values("target_id"))
            for conversation_id, first in conversations_of(idle).items():
                conversations.schedule(space, conversation_id, first.author_id, finished=True)
            rereading.schedule(space)


def _spaces() -> Iterator[Space]:
    for workspace_id in Workspace.objects.values_list("id", flat=True):
        with scope(workspace_id):
            spaces = list(Space.objects.all())
        yield from spaces


def _expire() -> int:
    """An event that is over still happened, and a promise that is overdue is still owed."""
    run_out = Record.current_facts().filter(holds_until__lt=timezone.now(), pinned=False)
    run_out = run_out.exclude(category__in=[Record.Category.EVENT, Record.Category.PROMISE])
    ids = list(run_out.values_list("id", flat=True))
    versions.retire(ids, Record.Status.EXPIRED)
    ledger.flag_copies(ids)
    return len(ids)


def _merge_duplicates() -> int:
    """Moved conversations and approved reviews can bring the same fact twice. One takes the sources of both."""
    records = {
        record.id: record for record in Record.current_facts().exclude(value="").filter(review="").order_by("said_at")
    }
    alike = defaultdict(list)
    for fact in loading.facts(records.values()):
        key = (subject_key(fact.subject), attribute_key(fact.attribute), fact.value.casefold(), fact.occasion)
        alike[*key, records[fact.id].author_id].append(records[fact.id])
    merged = 0
    for group in alike.values():
        kept, *others = sorted(group, key=lambda record: not _is_a_persons(record))
        for duplicate in (record for record in others if not _is_a_persons(record)):
            _merge(duplicate, kept)
            merged += 1
    return merged


def _is_a_persons(record: Record) -> bool:
    return record.pinned or record.origin == Record.Origin.PERSON


def _merge(duplicate: Record, kept: Record) -> None:
    edges = list(Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id=duplicate.id))
    for edge in edges:
        edge.pk, edge.child_id = None, kept.id
    Edge.objects.bulk_create(edges, ignore_conflicts=True)
    # One lineage, so that forgetting either forgets both.
    Record.objects.filter(lineage=duplicate.lineage).update(lineage=kept.lineage)
    Record.objects.filter(superseded_by=duplicate.id).update(superseded_by=kept.id)
    versions.retire([duplicate.id], Record.Status.EXPIRED)


def _refresh_importance() -> int:
    """Being said again raises a fact. An event long past, or a promise long settled, that was said once, fades."""
    facts = Record.current_facts().filter(pinned=False).exclude(origin=Record.Origin.PERSON)
    edges = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id__in=facts.values("id"))
    mentions = dict(edges.values_list("child_id").annotate(Count("id")))
    changed = []
    for fact in facts:
        importance, count = fact.importance, mentions.get(fact.id, 1)
        is_over = fact.category == Record.Category.EVENT or fact.promise not in ("", Record.Promise.OPEN)
        if count > 1:
            fact.importance = max(importance, min(0.9, 0.5 + 0.1 * math.log2(count)))
        elif is_over and (fact.holds_until or fact.due_at or fact.said_at) < timezone.now() - FADES_AFTER:
            fact.importance = min(importance, FADED)
        if fact.importance != importance:
            changed.append(fact)
    return Record.objects.bulk_update(changed, ["importance"], batch_size=500)
