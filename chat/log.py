"""A stretch of a conversation, as the page shows it. It needs the member's scope."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from accounts.markdown import to_html
from accounts.models import Member
from chat import attachments, drafts, messages
from chat.models import Conversation, Message
from memories import language, ledger
from memories.models import Attachment, Edge, Record, Source

PAGE = 40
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
    def was_not_saved(self) -> bool:
        return not self.is_reply and self.source.off_record and bool(language.commands.to_remember(self.source.text))


def first_position(conversation: Conversation, before: int | None = None) -> int:
    """Where a page that ends at this position starts."""
    log = messages.log_of(conversation)
    positions = (log if before is None else log.filter(source__position__lt=before)).values_list("source__position")
    start = positions.reverse()[PAGE : PAGE + 1].first()
    return start[0] + 1 if start else 0


def entries(member: Member, conversation: Conversation, start: int) -> list[Entry]:
    # Drafts first: one that ends in between has by then stored its message.
    writing = drafts.in_conversation(conversation.id)
    log = list(messages.log_of(conversation).filter(source__position__gte=start))
    writing |= drafts.in_conversation(conversation.id)
    ids = [message.pk for message in log]
    shown, learnt = _shown(ids), ledger.notes.under(ids)
    files = attachments.of(ids)
    return [
        Entry(
            message,
            writing.get(message.pk),
            shown[message.pk],
            learnt[message.pk],
            files[message.pk],
            is_own=message.source.author_id == member.id and message.source.speaker in ("", member.name),
            may_delete=messages.may_delete(member, message),
        )
        for message in log
    ]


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
