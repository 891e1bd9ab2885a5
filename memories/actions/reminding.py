"""Makes the reminders that a message asks for. Each is a promise with a time."""

from django.utils import timezone

from accounts import audit
from accounts.models import Member, Space
from accounts.scope import space_scope
from memories.actions.adding import through
from memories.language.schedules import facts, reminders
from memories.ledger.writing import write
from memories.models import Edge, Record, Source


def asked_in(source: Source, member: Member) -> list[tuple[reminders.Request, list[Source]]]:
    """Each request, with the earlier message that it completes, if it is only the answer to "When?"."""
    now = source.said_at.astimezone(member.zone)
    if source.role != Source.Role.USER or source.speaker not in ("", member.name):
        return []
    if not reminders.is_a_time(source.text, now):
        return [(request, []) for request in reminders.requests_in(source.text, now)]
    log = Source.objects.filter(conversation_id=source.conversation_id, kind=Source.Kind.MESSAGE)
    before = log.filter(position__range=(source.position - 2, source.position - 1), role=Source.Role.USER)
    before = before.filter(author=member, state=Source.State.LIVE, off_record=source.off_record)
    return [
        (reminders.at_time(request, source.text, now), [earlier])
        for earlier in before.order_by("-position")[:1]
        for request in reminders.requests_in(earlier.text, earlier.said_at.astimezone(member.zone))
        if not request.schedule
    ]


def make(member: Member, space: Space, source: Source) -> None:
    """One whose time is over, as in imported talk, is left to forming."""
    with space_scope(space):
        for request, earlier in asked_in(source, member):
            said = {name: getattr(source, name) for name in ("said_at", "speaker", "conversation_id")}
            fact = Record(space=space, text=request.task, author=member, **said, **through(member))
            fact.category, fact.tags = Record.Category.PROMISE, [facts.REMINDER]
            facts.put(fact, request.schedule, member.zone)
            if not fact.remind_at or fact.remind_at < timezone.now():
                continue
            alike = {name: getattr(fact, name) for name in ("space", "author", "text", "remind_at", "recurrence")}
            if same := Record.current_facts().filter(promise=Record.Promise.OPEN, **alike).first():
                fact = same
            else:
                write(member, fact)
                audit.record("memory.add", member, fact.id)
            spans = [
                (source, (0, len(source.text)) if earlier else request.span),
                *((e, request.span) for e in earlier),
            ]
            link = {"kind": Edge.Kind.MADE_FROM, "child_id": fact.id, "child_space_id": space.id}
            edges = [Edge(parent_id=each.id, start=start, end=end, **link) for each, (start, end) in spans]
            Edge.objects.bulk_create(edges, ignore_conflicts=True)


def made_from(source: Source) -> list[Record]:
    made = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, parent_id=source.id).values("child_id")
    return list(Record.current_facts().filter(id__in=made, tags__contains=[facts.REMINDER]).order_by("starts_at"))
