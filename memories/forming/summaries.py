"""Keeps a long conversation's working memory.

It is written ahead, a step at a time, so that a prompt's summary changes in the same turn as its oldest messages
drop out. A conversation therefore has two: the one in use and the next. Each step writes over the older.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from accounts import epochs
from accounts.models import Space
from accounts.scope import space_scope
from jobs import queue
from jobs.kinds import job
from jobs.models import Job, Lane
from memories.forming import transcript
from memories.forming.asking import Model
from memories.forming.conversations import model_for
from memories.forming.stages.summarise import excerpts, summarise
from memories.forming.store import loading
from memories.index.engines import models
from memories.models import Edge, Record, Source

STEP = 10
MOST_EXCERPTED = 40


def of(conversation_id: UUID, shown_from: int) -> Record | None:
    """The summary of what comes before the message at `shown_from`, where a prompt's history starts."""
    return _summaries(conversation_id).filter(start__lt=shown_from + STEP).last() if shown_from else None


def in_passing(sources: Sequence[Source], count_tokens: Callable[[str], int]) -> str:
    """Of messages that are off the record. It is made anew for each prompt, so that nothing is stored."""
    messages = loading.messages([*sources[:1], *sources[1:][-MOST_EXCERPTED:]])
    ends = [replace(each, text=transcript.clipped(each.text, transcript.LONGEST_MESSAGE)) for each in messages]
    return excerpts("", ends, count_tokens)


def schedule(space: Space, newest: Source) -> None:
    if newest.conversation_id and newest.position + 1 >= STEP:
        latest = _summaries(newest.conversation_id).last()
        if newest.position + 1 >= (latest.start if latest else 0) + STEP:
            queue.enqueue(catch_up, space, newest.conversation_id, newest.author_id)


@job("forming.summarise", Lane.DISTILLING)
def catch_up(job: Job) -> None:
    with model_for(job) as (space, model):
        while job.target_id and _take_step(space, job.target_id, model):
            pass


def _take_step(space: Space, conversation_id: UUID, model: Model) -> bool:
    with space_scope(space):
        read_at = epochs.read([space.id])
        latest = _summaries(conversation_id).last()
        log = loading.log_of(conversation_id).filter(off_record=False).exclude(text="")
        summary, start = (latest.text, latest.start) if latest else ("", 0)
        newest = log.last()
        end = min(start + transcript.WINDOW, (newest.position + 1) // STEP * STEP) if newest else 0
        messages = loading.messages(list(log.filter(position__gte=start, position__lt=end)))
    if newest is None or end <= start:
        return False
    while messages:
        window = transcript.window(messages, model.engine)
        summary = summarise(model, summary, window, by_model=models().plan().forming != "rules")
        messages = messages[len(window) :]
    with space_scope(space):
        epochs.confirm(read_at)
        _write(space, newest, summary, end, list(log.filter(position__lt=end).values_list("id", flat=True)), model)
    return True


def _write(space: Space, newest: Source, text: str, end: int, source_ids: list[UUID], model: Model) -> None:
    held = list(_summaries(newest.conversation_id))
    summary = held[0] if len(held) > 1 else Record(space=space, kind=Record.Kind.SUMMARY)
    summary.origin = Record.Origin.RULE if model.engine.is_starter else Record.Origin.MODEL
    summary.status, summary.text, summary.start, summary.said_at = Record.Status.ACTIVE, text, end, timezone.now()
    # It holds the assistant's words too, so it is nobody's testimony.
    summary.role, summary.author_id = Source.Role.ASSISTANT, newest.author_id
    summary.conversation_id = newest.conversation_id
    if held:
        summary.lineage = held[-1].lineage
        Record.objects.filter(id=held[-1].id).update(status=Record.Status.SUPERSEDED)
    summary.save()
    cited = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id=summary.id).values_list("parent_id", flat=True)
    Edge.objects.bulk_create(
        Edge(kind=Edge.Kind.MADE_FROM, child_id=summary.id, child_space_id=space.id, parent_id=source_id)
        for source_id in set(source_ids) - set(cited)
    )


def _summaries(conversation_id: UUID | None) -> QuerySet[Record]:
    """`start` is the position that a summary reaches up to. One that a person has corrected is not used again."""
    in_use = [Record.Status.ACTIVE, Record.Status.SUPERSEDED]
    summaries = Record.objects.filter(kind=Record.Kind.SUMMARY, conversation_id=conversation_id, status__in=in_use)
    corrected = Record.objects.filter(lineage__in=summaries.values("lineage"), origin=Record.Origin.PERSON)
    return summaries.exclude(lineage__in=corrected.values("lineage")).order_by("start")
