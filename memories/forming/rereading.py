"""Reads again the talk that an older natmem formed, which missed most facts and changes. It deletes nothing."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from django.db.models import Q, QuerySet

from accounts.models import AuditEntry, Space
from accounts.scope import space_scope
from inference.engines import PromptTooLong
from jobs import queue
from jobs.kinds import NotYet, job
from jobs.models import Job, Lane
from memories import index
from memories.forming import conversations
from memories.forming.asking import BadOutput
from memories.forming.store import loading
from memories.forming.store.commit import Reading
from memories.index.engines import models
from memories.language import commands, rules
from memories.language.attributes import topic
from memories.language.statements import Claim, Message, Quote
from memories.language.words import content_words
from memories.ledger import tombstones, versions
from memories.models import Record, Source

OLD = Q(forming=Source.Forming.DONE, read_by="")


def schedule(space: Space) -> None:
    if _old().exists() and not Job.objects.filter(kind=read_again.name, space_id=space.id).exists():
        queue.enqueue(read_again, space, space.id, space.member_id)


def progress() -> index.Progress | None:
    """In the spaces in force, while it is under way."""
    if not (Job.objects.filter(kind=read_again.name).exists() and (left := _old().count())):
        return None
    total = Source.objects.filter(state=Source.State.LIVE, forming=Source.Forming.DONE).count()
    return index.Progress(total - left, total)


@job("forming.read_again", Lane.DISTILLING)
def read_again(job: Job) -> None:
    """A conversation at a time, the oldest first, so that changes apply in order and new talk does not wait."""
    if models().chat().is_starter or models().plan().forming == "rules":
        return
    with space_scope(job.load_space()):
        conversation_id = _old().order_by("said_at").values_list("conversation_id", flat=True).first()
    if conversation_id is None:
        return
    with conversations.model_for(job, conversation_id) as (space, model):
        with space_scope(space):
            messages = loading.messages(list(loading.log_of(conversation_id).filter(OLD, role=Source.Role.USER)))
            _doubt_borrowed(conversation_id, messages)
            may_add = _gate(space, conversation_id, messages)
        # What the model cannot answer has been formed once already, and must not hold up the rest.
        with suppress(BadOutput, PromptTooLong):
            conversations.read(
                space, conversation_id, model, "direct", Reading(OLD, Source.Reader.MODEL, model.tally, may_add=may_add)
            )
        with space_scope(space):
            _old().filter(conversation_id=conversation_id).update(read_by=Source.Reader.MODEL)
    raise NotYet(timedelta())


def _old() -> QuerySet[Source]:
    live = Source.objects.filter(OLD, kind=Source.Kind.MESSAGE, state=Source.State.LIVE).exclude(conversation_id=None)
    return live.exclude(author__learning_paused=True)


def _gate(space: Space, conversation_id: UUID, messages: list[Message]) -> Callable[[Claim], bool]:
    """Undoing or forgetting a fact used to leave only a hash of its wording. It must not return in other words."""
    entries = AuditEntry.objects.filter(action="memory.form", target_id=conversation_id).values_list(
        "details", flat=True
    )
    left = Record.objects.filter(kind=Record.Kind.FACT, conversation_id=conversation_id, origin=Record.Origin.MODEL)
    # With a fact of the model's gone, nothing tells which words it came from.
    if not entries or left.count() < sum(details.get("facts.kept", 0) for details in entries):
        return lambda claim: False
    worded = [
        (c.quote, c.sentence)
        for m in messages
        for clause in rules.clauses(m, m.sentences)
        for c in rules.read_clause(clause)
    ]
    worded += [(quote := Quote(m, *span), quote.text) for m in messages if (span := commands.to_remember(m.text))]
    gone = tombstones.among(tombstones.of_fact(space.id, sentence) for _, sentence in worded)
    undone = [quote for quote, sentence in worded if tombstones.of_fact(space.id, sentence) in gone]
    withdrawn = Source.objects.filter(state=Source.State.WITHDRAWN, role=Source.Role.USER).values_list(
        "text", flat=True
    )
    forgotten = list(map(content_words, withdrawn))

    def may_add(claim: Claim) -> bool:
        value = content_words(topic(claim.attribute, claim.value) or claim.sentence)
        return not (any(map(claim.quote.meets, undone)) or any(value <= words for words in forgotten))

    return may_add


def _doubt_borrowed(conversation_id: UUID, messages: list[Message]) -> None:
    """The rules used to take a pasted colleague's words for the member's own. Such a fact now awaits review."""
    by_id = {message.id: message for message in messages}
    made = Record.current_facts().filter(conversation_id=conversation_id, origin=Record.Origin.RULE)
    for fact in loading.facts(made):
        if not fact.touched_at and all(
            each in by_id and Quote(by_id[each], *span).is_borrowed for each, span in fact.quotes.items()
        ):
            Record.objects.filter(id=fact.id).update(status=Record.Status.QUARANTINED, review=Record.Review.DOUBTFUL)
            versions.revive(Record.objects.filter(superseded_by=fact.id, status=Record.Status.SUPERSEDED))
