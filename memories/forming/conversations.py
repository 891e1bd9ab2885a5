"""The jobs that form a conversation: its facts soon, and its episodes once it has gone quiet."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts import audit, epochs
from accounts.models import Space
from accounts.scope import space_scope
from inference.engines import PromptTooLong
from jobs import queue
from jobs.kinds import job
from jobs.models import Job, Lane
from memories.forming import pipeline, transcript, trust
from memories.forming.asking import BadOutput, Model
from memories.forming.store import loading
from memories.forming.store.commit import Reading, commit
from memories.forming.store.lookups import CLOSE, SpaceMemory
from memories.index.engines import models
from memories.language.statements import Quote
from memories.ledger.backlog import FORM
from memories.models import Source

QUIET = timedelta(minutes=3)
# A message that is near no known fact waits this long, so that several are read in one call.
GATHERING = timedelta(seconds=30)
# Unless its reply comes sooner.
AFTER_MESSAGE = timedelta(seconds=10)
# One window that the model cannot answer must not hold up the rest. This many, and the fault is the model's.
MOST_FAILED_WINDOWS = 3
WAITING = Q(forming=Source.Forming.WAITING)


def schedule(space: Space, conversation_id: UUID, member_id: UUID | None, *, finished: bool) -> None:
    """Form the conversation once a window has gathered, or when it has gone quiet."""
    if models().plan().forming != "rules":
        is_due = finished or _left(conversation_id, WAITING).count() >= transcript.WINDOW
        queue.enqueue(form_conversation, space, conversation_id, member_id, timedelta() if is_due else QUIET)
    elif finished and _left(conversation_id, WAITING & Q(read_by="")).exists():
        queue.enqueue(read_facts, space, conversation_id, member_id)


def schedule_facts(space: Space, newest: Source) -> None:
    if newest.conversation_id:
        after = AFTER_MESSAGE if newest.role == Source.Role.USER else timedelta()
        queue.enqueue(look_for_changes, space, newest.conversation_id, newest.author_id, after)


@job(FORM.name, FORM.lane)
def form_conversation(job: Job) -> None:
    # The mode depends on how fast the loaded model is, so the model is asked for first.
    with model_for(job) as (space, model):
        if (mode := models().plan().forming) != "rules" and job.target_id:
            next_job = Job.objects.filter(kind=job.kind, target_id=job.target_id, state=Job.State.WAITING)
            form_waiting(space, job.target_id, model, mode, more_will_come=next_job.exists)


@job("forming.look", Lane.DISTILLING)
def look_for_changes(job: Job) -> None:
    """Has new messages read at once if they lie near a known fact. Later ones do not prolong the wait."""
    space = job.load_space()
    with space_scope(space):
        sources = list(_left(job.target_id, WAITING & Q(read_by="", role=Source.Role.USER))[: transcript.WINDOW])
        messages = loading.messages(sources)
    if sources and job.target_id:
        parts = [Quote(message, 0, min(len(message.text), transcript.LONGEST_MESSAGE)) for message in messages]
        memory = SpaceMemory(space, messages, timezone.now())
        is_near = any(
            part.message.id not in fact.quotes for part in parts for fact in memory.facts_related_to([part], CLOSE)
        )
        wait = timedelta() if is_near else max(timedelta(), sources[0].created_at + GATHERING - timezone.now())
        queue.enqueue(read_facts, space, job.target_id, job.member_id, wait)


@job("forming.read", Lane.DISTILLING)
def read_facts(job: Job) -> None:
    with model_for(job) as (space, model):
        mode = "rules" if models().plan().forming == "rules" else "direct"
        by = Source.Reader.RULE if mode == "rules" else _reader(model)
        unread = WAITING & (Q(read_by="") if mode == "rules" else ~Q(read_by__in=[by, Source.Reader.MODEL]))
        if job.target_id:
            read(space, job.target_id, model, mode, Reading(unread, by, model.tally))


@contextmanager
def model_for(job: Job, conversation_id: UUID | None = None) -> Iterator[tuple[Space, Model]]:
    """What it did is written to the audit log."""
    space = job.load_space()
    model = Model(models().chat(), str(job.member_id), str(space.id))
    try:
        yield space, model
    finally:
        if tally := +model.tally:
            with space_scope(space):
                audit.record("memory.form", None, conversation_id or job.target_id, **tally)


def form_waiting(
    space: Space, conversation_id: UUID, model: Model, mode: str, more_will_come: Callable[[], bool] = bool
) -> None:
    read(
        space, conversation_id, model, mode, Reading(WAITING, _reader(model), model.tally, is_last=True), more_will_come
    )


def read(
    space: Space,
    conversation_id: UUID,
    model: Model,
    mode: str,
    reading: Reading,
    more_will_come: Callable[[], bool] = bool,
) -> None:
    """A window at a time. Each episode is committed as it is done."""
    reading = replace(reading, is_trusted=mode != "rules" and trust.earned_by(model.engine))
    failures: list[Exception] = []
    position = -1
    while len(failures) < MOST_FAILED_WINDOWS:
        with space_scope(space):
            read_at = epochs.read([space.id])
            ahead = _left(conversation_id, reading.sources).filter(position__gt=position)
            waiting = loading.messages(list(ahead[: transcript.LONGEST_WINDOW + 1]))
        if not waiting or (len(waiting) < transcript.WINDOW and position >= 0 and more_will_come()):
            break
        window = transcript.window(waiting, model.engine)
        position = window[-1].position
        memory = SpaceMemory(space, window, timezone.now(), provisional=model.engine.is_starter)
        # A window can take minutes, which must not be spent on words that have been deleted.
        watchful = replace(model, before_call=partial(_confirm, space, read_at), is_trusted=reading.is_trusted)
        try:
            for formed in pipeline.form(watchful, memory, window, mode):
                commit(space, read_at, formed, reading)
                memory.refresh()
        except (BadOutput, PromptTooLong) as failure:
            failures.append(failure)
    if failures:
        raise failures[0]


def _reader(model: Model) -> Source.Reader:
    return Source.Reader.STARTER if model.engine.is_starter else Source.Reader.MODEL


def _confirm(space: Space, read_at: epochs.Epochs) -> None:
    with space_scope(space):
        epochs.confirm(read_at)


def _left(conversation_id: UUID | None, sources: Q) -> QuerySet[Source]:
    return loading.log_of(conversation_id).filter(sources).exclude(author__learning_paused=True)
