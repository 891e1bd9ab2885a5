"""A stretch of a conversation, as the page shows it. It needs the member's scope."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from uuid import UUID

from django.db.models import QuerySet

from accounts import projects
from accounts.markdown import to_html
from accounts.models import Member, Project
from chat import attachments, drafts, messages
from chat.models import Conversation, Message
from memories import language, ledger
from memories.models import Attachment, Edge, Record, Source

PAGE = 40
MOST_SHOWN = 200
LONGEST_EXCERPT = 400


@dataclass(frozen=True)
class Shown:
    record: Record
    excerpt: str


@dataclass(frozen=True)
class Entry:
    message: Message
    draft: drafts.Draft | None
    shown: Sequence[Shown]
    learnt: Sequence[ledger.notes.Note]
    attachments: Sequence[Attachment]
    is_own: bool
    may_delete: bool
    # It holds a password that memory has hidden.
    hides_secret: bool
    # Another project that can answer, and the question to ask there.
    elsewhere: tuple[Project, str] | None

    @property
    def source(self) -> Source:
        return self.message.source

    @property
    def is_reply(self) -> bool:
        return self.source.role == Source.Role.ASSISTANT

    @property
    def html(self) -> str:
        return to_html(self.draft.text if self.is_writing and self.draft else self.source.text)

    @property
    def is_writing(self) -> bool:
        return self.message.state == Message.State.WRITING and self.draft is not None

    @property
    def was_interrupted(self) -> bool:
        return self.message.state == Message.State.WRITING and self.draft is None

    @property
    def keeps_private(self) -> bool:
        return any(note.kind in ("learnt", "known") and not note.audiences for note in self.learnt)

    @property
    def was_not_saved(self) -> bool:
        return not self.is_reply and self.source.off_record and bool(language.commands.to_remember(self.source.text))


def first_position(conversation: Conversation, before: int | None = None, count: int = PAGE) -> int:
    """Where so many messages start that end at this position."""
    earlier = _between(conversation, 0, before).values_list("source__position").reverse()[count : count + 1].first()
    return earlier[0] + 1 if earlier else 0


def end_position(conversation: Conversation, start: int, count: int = PAGE) -> int | None:
    """Where so many messages end that start at this position. None if they reach the newest."""
    later = _between(conversation, start, None).values_list("source__position")[count : count + 1].first()
    return later[0] if later else None


def stretch(conversation: Conversation, start: int | None, end: int | None, more: str = "") -> tuple[int, int | None]:
    """With a page `more`, which is "earlier" or "later". What is then too much goes from the other side."""
    if start is None:
        return first_position(conversation), None
    if more == "earlier":
        start = first_position(conversation, before=start)
        ends = (end, end_position(conversation, start, MOST_SHOWN))
        return start, min((each for each in ends if each is not None), default=None)
    if more == "later" and end is not None:
        end = end_position(conversation, end)
    return max(start, first_position(conversation, end, MOST_SHOWN)), end


def _between(conversation: Conversation, start: int, end: int | None) -> QuerySet[Message]:
    log = messages.log_of(conversation).filter(source__position__gte=start)
    return log if end is None else log.filter(source__position__lt=end)


def entries(member: Member, conversation: Conversation, start: int, end: int | None = None) -> list[Entry]:
    # Drafts first: one that ends in between has by then stored its message.
    writing = drafts.in_conversation(conversation.id)
    log = list(_between(conversation, start, end))
    writing |= drafts.in_conversation(conversation.id)
    ids = [message.pk for message in log]
    shown, learnt = _shown(ids), ledger.notes.under(ids)
    files = attachments.of(ids)
    mine = {each.id: each for each in projects.of(member)} if any(each.answer_in for each in log) else {}
    elsewhere = {
        reply.pk: (mine[reply.answer_in], asked.source.text)
        for asked, reply in pairwise(log)
        if reply.answer_in in mine and asked.source.role == Source.Role.USER
    }
    return [
        Entry(
            message,
            writing.get(message.pk),
            shown[message.pk],
            learnt[message.pk],
            files[message.pk],
            is_own=message.source.author_id == member.id and message.source.speaker in ("", member.name),
            may_delete=messages.may_delete(member, message),
            hides_secret=messages.may_keep_secret(member, message.source) and not _keeps_secret(learnt[message.pk]),
            elsewhere=elsewhere.get(message.pk),
        )
        for message in log
    ]


def _keeps_secret(notes: Sequence[ledger.notes.Note]) -> bool:
    return any(language.secret_clauses(note.fact.text) for note in notes)


def _shown(reply_ids: list[UUID]) -> dict[UUID, list[Shown]]:
    edges = list(Edge.objects.filter(kind=Edge.Kind.SHOWN, child_id__in=reply_ids).order_by("id"))
    records = Record.objects.select_related("space", "author").in_bulk([edge.parent_id for edge in edges])
    shown = defaultdict(list)
    for edge in edges:
        if record := records.get(edge.parent_id):
            words = record.text[edge.start : edge.end]
            excerpt = words if len(words) <= LONGEST_EXCERPT else words[:LONGEST_EXCERPT] + "…"
            shown[edge.child_id].append(Shown(record, excerpt))
    return shown
