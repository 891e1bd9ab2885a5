"""Forms a space's memory again from its messages, at an operator's request."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from uuid import UUID

from django.db.models import Min, Q, QuerySet

from accounts import audit, epochs
from accounts.models import AuditEntry, Space
from accounts.scope import space_scope
from inference.engines import PromptTooLong
from jobs import worker
from jobs.models import Lane
from memories import ledger
from memories.forgetting import Fallout, remove
from memories.forming import at_once, conversations
from memories.forming.asking import BadOutput, Model
from memories.forming.store import loading
from memories.forming.store.sheet import GUESSING
from memories.language.blanks import BLANK
from memories.models import Edge, Record, Source

# A retraction stays, and so does whatever a privacy request has set aside.
_FORMED_STATUSES = [Record.Status.ACTIVE, Record.Status.SUPERSEDED, Record.Status.QUARANTINED, Record.Status.EXPIRED]


def clear(space: Space, *, has_real_model: bool) -> Counter[str]:
    """Remove what can be formed again, and run the rules anew. It is one transaction, and leaves no tombstone."""
    with space_scope(space):
        epochs.advance([space.id])
        origins = [Record.Origin.RULE, *GUESSING, *([Record.Origin.MODEL] if has_real_model else [])]
        removed = _replaceable(origins)
        remove(Fallout(records=Record.objects.in_bulk(removed), forgotten=set(removed)), is_remade=True)
        sources = Source.objects.filter(state=Source.State.LIVE).exclude(forming=Source.Forming.NEVER)
        # The starter model has nothing to add to what a real one has formed.
        (sources if has_real_model else sources.exclude(forming=Source.Forming.DONE)).update(
            forming=Source.Forming.WAITING, read_by=""
        )
        tally = Counter({"records.removed": len(removed)})
        for conversation_id in _oldest_first(sources):
            log = loading.log_of(conversation_id).exclude(forming=Source.Forming.NEVER)
            tally += at_once.learn(space, list(log))
        audit.record("memory.rebuild", None, space.id, **tally)
        ledger.announce_change([space.id])
    return tally


def form_now(space: Space, model: Model, mode: str) -> Iterator[tuple[int, int]]:
    """Form all that waits, in this process. Yields how many conversations are done, and of how many."""
    with space_scope(space):
        waiting = _oldest_first(Source.objects.filter(state=Source.State.LIVE, forming=Source.Forming.WAITING))
    for number, conversation_id in enumerate(waiting, 1):
        _embed()
        try:
            # A running server may have taken it up, or a member deleted from it. The server forms what is left.
            with suppress(epochs.Stale):
                conversations.form_waiting(space, conversation_id, model, mode)
        except (BadOutput, PromptTooLong):
            model.tally["conversations.failed"] += 1
        yield number, len(waiting)
    _embed()


def _embed() -> None:
    while worker.run_next(Lane.INDEXING):
        pass


def _oldest_first(sources: QuerySet[Source]) -> list[UUID]:
    firsts = sources.exclude(conversation_id=None).values_list("conversation_id").annotate(first=Min("said_at"))
    return [conversation_id for conversation_id, _ in firsts.order_by("first")]


def _replaceable(origins: list[Record.Origin]) -> list[UUID]:
    """Every version of a memory stays if a person had a hand in one, or if its messages could not give it again."""
    records = Record.objects.filter(kind__in=[Record.Kind.FACT, Record.Kind.EPISODE])
    made_from = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id__in=records.values("id"))
    usable = Source.objects.filter(state=Source.State.LIVE).exclude(forming=Source.Forming.NEVER)
    usable = usable.filter(Q(withheld=[]) | Q(role=Source.Role.ASSISTANT)).exclude(text__contains=BLANK)
    kept = records.filter(
        ~Q(origin__in=origins)
        | Q(pinned=True)
        | ~Q(status__in=_FORMED_STATUSES)
        | Q(expires_at__isnull=False)
        | Q(promise__in=[Record.Promise.KEPT, Record.Promise.DROPPED])
        | Q(origin=Record.Origin.STARTER, status=Record.Status.ACTIVE)
        | Q(id__in=AuditEntry.objects.exclude(actor_id=None).exclude(target_id=None).values("target_id"))
        | Q(id__in=Edge.objects.filter(kind=Edge.Kind.COPY_OF).values("parent_id"))
        | ~Q(id__in=made_from.values("child_id"))
        | Q(id__in=made_from.exclude(parent_id__in=usable.values("id")).values("child_id"))
    )
    staying = set(records.filter(lineage__in=kept.values("lineage")).values_list("id", flat=True))
    links = list(records.exclude(superseded_by=None).values_list("id", "superseded_by"))
    while more := {each for link in links if not staying.isdisjoint(link) for each in link if each} - staying:
        staying |= more
    return list(records.exclude(id__in=staying).values_list("id", flat=True))
