from uuid import UUID

from ninja import Field, File, Router, Schema, UploadedFile

from accounts.api import ApiRequest
from chat import attachments, conversations
from memories.api import DocumentOut
from memories.models import Attachment, Document
from memories.views import contents


class AttachmentOut(Schema):
    id: UUID = Field(validation_alias="pk")
    name: str = Field(validation_alias="source.speaker")
    text: str = Field(validation_alias="source.text")
    pages_without_text: list[int] = Field(validation_alias="blank_pages")


router = Router(tags=["conversations"])


@router.post("/conversations/{uuid:conversation_id}/attachments", summary="Attach a file", response=AttachmentOut)
def attach(request: ApiRequest, conversation_id: UUID, file: File[UploadedFile]) -> Attachment:
    """It returns once the file is read. Name it in a message's `attachment_ids` within a day, or it is deleted."""
    conversation = conversations.get(request.auth, conversation_id)
    return attachments.add(request.auth, conversation, attachments.read(file.name or "", contents(file)))


@router.post(
    "/conversations/{uuid:conversation_id}/attachments/{uuid:attachment_id}/keep",
    summary="Keep an attachment as a private document",
    response=DocumentOut,
)
def keep_attachment(request: ApiRequest, conversation_id: UUID, attachment_id: UUID) -> Document:
    conversation = conversations.get(request.auth, conversation_id)
    return attachments.keep(request.auth, conversation, attachments.get(request.auth, conversation, attachment_id))
