"""The job that forms a conversation's waiting messages, a window at a time. Each episode is committed as it is done."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from accounts import audit, epochs
from accounts.models import Space
from accounts.scope import space_scope
from inference.engines import PromptTooLong
from jobs import queue
from jobs.kinds import job
from jobs.models import Job, Lane
from memories.engines import models
from memories.forming import pipeline, transcript
from memories.forming.asking import BadOutput, Model
from memories.forming.store import loading
from memories.forming.store.commit import commit
from memories.forming.store.lookups import SpaceMemory
from memories.models import Record, Source

QUIET = timedelta(minutes=3)
# One window that the model cannot answer must not hold up the rest. This many, and the fault is the model's.
MOST_FAILED_WINDOWS = 3


def schedule(space: Space, conversation_id: UUID, member_id: UUID | None, *, finished: bool) -> None:
    """Form the conversation once a window has gathered, or when it has gone quiet."""
    if models().plan().forming != "rules":
        is_due = finished or _waiting(conversation_id).count() >= transcript.WINDOW
        queue.enqueue(form_conversation, space, conversation_id, member_id, timedelta() if is_due else QUIET)


def schedule_all(space: Space, sources: QuerySet[Source]) -> None:
    """Form the conversations of these sources now, the oldest first."""
    firsts = sources.order_by("conversation_id", "position").distinct("conversation_id")
    for source in sorted(firsts.defer("text"), key=lambda source: source.said_at):
        if source.conversation_id:
            schedule(space, source.conversation_id, source.author_id, finished=True)


@job("forming.form", Lane.DISTILLING)
def form_conversation(job: Job) -> None:
    # The mode depends on how fast the loaded model is, so the model is asked for first.
    engine, mode = models().chat(), models().plan().forming
    if mode == "rules" or not job.target_id:
        return
    space = job.load_space()
    model = Model(engine, str(job.member_id), str(space.id))
    next_job = Job.objects.filter(kind=job.kind, target_id=job.target_id, state=Job.State.WAITING)
    try:
        form_waiting(space, job.target_id, model, mode, more_will_come=next_job.exists)
    finally:
        _record(space, job.target_id, model.tally)


def form_waiting(
    space: Space, conversation_id: UUID, model: Model, mode: str, more_will_come: Callable[[], bool] = bool
) -> None:
    origin = Record.Origin.STARTER if model.engine.is_starter else Record.Origin.MODEL
    failures: list[Exception] = []
    position = -1
    while len(failures) < MOST_FAILED_WINDOWS:
        with space_scope(space):
            read_at = epochs.read([space.id])
            ahead = _waiting(conversation_id).filter(position__gt=position)
            waiting = loading.messages(list(ahead[: transcript.LONGEST_WINDOW + 1]))
        if not waiting or (len(waiting) < transcript.WINDOW and position >= 0 and more_will_come()):
            break
        window = transcript.window(waiting, model.engine)
        position = window[-1].position
        memory = SpaceMemory(space, timezone.now(), provisional=model.engine.is_starter)
        # A window can take minutes, which must not be spent on words that have been deleted.
        watchful = replace(model, before_call=partial(_confirm, space, read_at))
        try:
            for formed in pipeline.form(watchful, memory, window, mode):
                commit(space, read_at, formed, origin, model.tally)
        except (BadOutput, PromptTooLong) as failure:
            failures.append(failure)
    if failures:
        raise failures[0]


def _confirm(space: Space, read_at: epochs.Epochs) -> None:
    with space_scope(space):
        epochs.confirm(read_at)


def _waiting(conversation_id: UUID) -> QuerySet[Source]:
    return loading.log_of(conversation_id).filter(forming=Source.Forming.WAITING).exclude(author__learning_paused=True)


def _record(space: Space, conversation_id: UUID, tally: Counter[str]) -> None:
    if tally:
        with space_scope(space):
            audit.record("memory.form", None, conversation_id, **tally)
