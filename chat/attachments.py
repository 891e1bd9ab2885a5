"""Files sent with a message. Their text is a source of its own, which is never indexed or learnt from."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.db.models.functions import Length
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from accounts import audit, spaces
from accounts.errors import Refused
from accounts.models import Member
from accounts.scope import member_scope, space_scope
from chat import conversations, lookback
from chat.models import Conversation
from jobs import queue
from jobs.kinds import job
from jobs.models import Job, Lane
from memories import actions, documents
from memories.documents import Section
from memories.models import Attachment, Document, Source

MOST_FILES = 10
# The member waits while they are recognised.
MOST_PICTURE_PAGES = 10
KEPT_UNSENT = timedelta(days=1)


@dataclass(frozen=True)
class File:
    """One that has been read."""

    name: str
    sections: Sequence[Section]
    photo: bytes = b""
    blank_pages: Sequence[int] = ()


def read(name: str, data: bytes) -> File:
    """It can take a while, so no scope should be open."""
    name = documents.library.file_name(name)
    reading = documents.formats.read(name, data)
    if (
        len(reading.pages) > MOST_PICTURE_PAGES
        or len(documents.writing.text_of(reading.sections)) > lookback.MOST_CHARACTERS
    ):
        raise Refused(_("This file is too long to attach. Add it under Memory → Documents, and then ask about it."))
    found = list(documents.formats.recognise(reading.scan, reading.pages)) if reading.pages else []
    sections = reading.sections + [each for page in found for each in page]
    if not sections and not reading.photo:
        raise Refused(_("The file holds no text."))
    blank = [] if reading.photo else [number for number, page in zip(reading.pages, found, strict=True) if not page]
    return File(name, sorted(sections, key=lambda each: each.page or 0) if found else sections, reading.photo, blank)


def add(member: Member, conversation: Conversation, file: File) -> Attachment:
    """It awaits its message."""
    with space_scope(conversation.space):
        attachment = store(member, conversations.lock(conversation), file)
        queue.enqueue(drop_unsent, conversation.space, attachment.pk, None, after=KEPT_UNSENT)
    return attachment


def store(
    member: Member, conversation: Conversation, file: File, message_id: UUID | None = None, **fields: Any
) -> Attachment:
    """`fields` are the source's."""
    source = Source.objects.create(
        space_id=conversation.space_id,
        kind=Source.Kind.ATTACHMENT,
        text=documents.writing.text_of(file.sections),
        speaker=file.name,
        author=member,
        conversation_id=conversation.id,
        **fields,
    )
    audit.record("message.attach", member, source.id)
    return Attachment.objects.create(
        source=source,
        space_id=source.space_id,
        message_id=message_id,
        outline=documents.writing.outline_of(file.sections),
        photo=file.photo,
        blank_pages=list(file.blank_pages),
    )


def check_number(files: Collection[object]) -> None:
    if len(files) > MOST_FILES:
        raise Refused(_("A message can have %(limit)d attachments.") % {"limit": MOST_FILES})


def send_with(message: Source, ids: Collection[UUID]) -> None:
    check_number(ids)
    own = Source.objects.filter(id__in=ids, conversation_id=message.conversation_id, author_id=message.author_id)
    if Attachment.objects.filter(source__in=own, message_id=None).update(message_id=message.id) < len(set(ids)):
        raise Refused(_("An attachment was sent already, or is not one of yours in this conversation."))


def take_off(message_id: UUID) -> list[UUID]:
    """So that they outlive the message, for its next wording."""
    ids = list(_live().filter(message_id=message_id).values_list("pk", flat=True))
    Attachment.objects.filter(pk__in=ids).update(message_id=None)
    return ids


def _live() -> QuerySet[Attachment]:
    rows = Attachment.objects.filter(source__state=Source.State.LIVE).select_related("source")
    return rows.annotate(photo_size=Length("photo")).defer("photo").order_by("source__created_at")


def get(member: Member, conversation: Conversation, attachment_id: UUID) -> Attachment:
    with member_scope(member):
        return get_object_or_404(_live(), pk=attachment_id, source__conversation_id=conversation.id)


def of(message_ids: Collection[UUID], *, with_text: bool = False) -> dict[UUID | None, list[Attachment]]:
    rows = _live().filter(message_id__in=message_ids)
    found = defaultdict(list)
    for attachment in rows if with_text else rows.defer("source__text"):
        found[attachment.message_id].append(attachment)
    return found


def up_to(conversation_id: UUID, position: int) -> list[Attachment]:
    """Those that a reply to the message at this position may use."""
    said = Source.objects.filter(conversation_id=conversation_id, position__lte=position, state=Source.State.LIVE)
    return list(_live().filter(message_id__in=said.values("id")))


def sections_of(attachment: Attachment) -> list[Section]:
    return list(documents.writing.sections_of(attachment.source.text, attachment.outline))


def keep(member: Member, conversation: Conversation, attachment: Attachment) -> Document:
    """As a private document of the conversation's project, which outlives the message."""
    if not attachment.outline:
        raise Refused(_("The file holds no text."))
    space = spaces.own_space(member, conversation.space.project)
    return documents.library.add_reading(
        member, space, attachment.source.speaker, documents.formats.Reading(sections_of(attachment))
    )


@job("chat.drop_unsent_attachment", Lane.UPKEEP)
def drop_unsent(job: Job) -> None:
    assert job.target_id
    with space_scope(job.load_space()):
        if Attachment.objects.filter(pk=job.target_id, message_id=None).exists():
            actions.forget(actions.Target(sources=[job.target_id]), None)
