"""Removes what is due, a batch to a transaction. It goes by age alone, so one run catches up after any downtime."""

from collections import Counter
from datetime import timedelta
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from accounts import audit, epochs, events, projects, spaces
from accounts.models import Member, Workspace
from accounts.scope import scope
from chat.models import Conversation, Message
from jobs import queue
from jobs.kinds import job
from jobs.models import Job, Lane
from memories import actions, ledger
from memories.models import Edge, Record, Source
from privacy import holds, workspace
from privacy.auditing import chain
from privacy.models import Hold, Period
from privacy.retention import due, periods

BATCH = 2000
Kind = Period.Kind


@job("privacy.retention", Lane.UPKEEP, every=timedelta(hours=1))
def on_schedule(job: Job) -> None:
    for workspace_id in Workspace.objects.values_list("id", flat=True):
        if removed := enforce(workspace_id):
            _record(workspace_id, removed)


@job("privacy.retention_now", Lane.UPKEEP)
def on_demand(job: Job) -> None:
    assert job.workspace_id
    _record(job.workspace_id, enforce(job.workspace_id))


def ask_for_run(admin: Member) -> None:
    with scope(admin.workspace_id):
        audit.record("retention.ask", admin)
        queue.enqueue(on_demand, spaces.shared_space(projects.everyone(admin.workspace_id)), admin.workspace_id, None)


def _record(workspace_id: UUID, removed: Counter[str]) -> None:
    with scope(workspace_id):
        audit.record("retention.run", None, None, **removed)


def enforce(workspace_id: UUID) -> Counter[str]:
    removed: Counter[str] = Counter()
    with scope(workspace_id):
        policies, is_held = periods.stored(), Hold.objects.exists()
    for kind in Kind:
        if kind != Kind.AUDIT_LOG and any(policy.get(kind) for policy in policies.values()):
            while counts := _remove_batch(workspace_id, kind):
                removed += counts
    if (days := policies[None].get(Kind.AUDIT_LOG)) and not is_held:
        removed[Kind.AUDIT_LOG.value] = chain.prune(workspace_id, due.days_ago(days))
    return +removed


def _remove_batch(workspace_id: UUID, kind: Kind) -> Counter[str]:
    # Looking reads only ids. Spaces are entered, and that is logged, when there is something to remove.
    with scope(workspace_id), scope(workspace_id, workspace.space_ids()):
        space_ids = set(_unheld(kind).values_list("space_id", flat=True)[:BATCH])
    if not space_ids:
        return Counter()
    with scope(workspace_id), audit.crossing(space_ids, "retention", None):
        epochs.advance(space_ids)
        batch = list(_unheld(kind)[:BATCH])
        counts = Counter({kind.value: len(batch)})
        if kind == Kind.FACTS:
            earlier = Record.objects.filter(id__in=due.history_of(each.id for each in batch))
            history = list(earlier.exclude(holds.held().rows))
            batch, counts = batch + history, counts + Counter({Kind.SUPERSEDED.value: len(history)})
        if kind == Kind.CHAT_LOGS:
            expire_messages(batch)
        elif kind == Kind.DOCUMENTS:
            actions.forget(actions.Target(sources=[each.id for each in batch], when_held="spare"), None)
        else:
            remove_records(batch)
        audit.record("retention.remove", None, None, **counts)
        ledger.announce_change(space_ids)
    return +counts


def _unheld(kind: Kind) -> QuerySet:
    return due.rows(kind, periods.stored()).exclude(holds.held().rows)


def tombstone_of_expired(source_id: UUID) -> str:
    return ledger.tombstones.digest("expired", source_id)


def expire_messages(messages: list[Source]) -> None:
    """The words go. Each source stays, empty, to support its facts and to let an erasure find them."""
    ids, conversation_ids = {each.id for each in messages}, {each.conversation_id for each in messages}
    summaries = Record.objects.filter(kind=Record.Kind.SUMMARY, conversation_id__in=conversation_ids)
    remove_records([*Record.objects.filter(source_id__in=ids), *summaries])
    # Neither a restore nor the same import again may bring the words back.
    ledger.tombstones.leave([*map(tombstone_of_expired, ids), *(each.fingerprint for each in messages)])
    Source.objects.filter(id__in=ids).update(state=Source.State.EXPIRED, text="", forming=Source.Forming.NEVER)
    actions.remove_rows(Message.objects.filter(source_id__in=ids), when_held="spare")

    conversations = Conversation.objects.filter(id__in=conversation_ids)
    emptied = conversations.exclude(Exists(Message.objects.filter(conversation=OuterRef("id"))))
    emptied_ids = set(emptied.values_list("id", flat=True))
    titles = Source.objects.filter(kind=Source.Kind.TITLE, conversation_id__in=conversation_ids)
    files = Source.objects.filter(attachment__message_id__in=ids)
    # A title that nobody typed is made of the first words.
    gone = [each for each in titles if each.role == Source.Role.ASSISTANT or each.conversation_id in emptied_ids]
    actions.remove(actions.Fallout(deleted={each.id: each for each in [*gone, *files]}), when_held="spare")
    actions.remove_rows(Conversation.objects.filter(id__in=emptied_ids), when_held="spare")
    for conversation_id in filter(None, conversation_ids):
        events.send(conversation_id, "access.changed" if conversation_id in emptied_ids else "log.changed")


def remove_records(records: list[Record]) -> None:
    """Not through a trace: age withdraws no reply, and a shared copy has a period of its own."""
    history = [each.id for each in records if each.kind == Record.Kind.FACT and each.status in due.HISTORY]
    # Only the old version kept the words behind it from being recalled as if they still held.
    behind = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id__in=history).values("parent_id")
    outdated = Record.objects.filter(kind=Record.Kind.UTTERANCE, source_id__in=behind).exclude(holds.held().rows)
    gone = {each.id: each for each in [*records, *outdated]}
    actions.remove(actions.Fallout(records=gone, forgotten=set(gone)), when_held="spare")
