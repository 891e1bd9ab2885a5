from uuid import UUID

from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from accounts.errors import Refused
from accounts.pages import MemberRequest, done, member_page, signed_in
from chat import attachments, conversations, messages, turns
from chat.models import Conversation, Message
from memories.views import contents

SHOWN_CHARACTERS = 20_000


def files_in(request: MemberRequest) -> list[attachments.File]:
    attachments.check_number(uploads := request.FILES.getlist("file"))
    files = []
    for upload in uploads:
        try:
            files.append(attachments.read(upload.name or "", contents(upload)))
        except Refused as refusal:
            raise Refused(f"{upload.name}: {refusal}") from None
    return files


@transaction.atomic
def post(request: MemberRequest, conversation: Conversation, files: list[attachments.File]) -> Message:
    # A form sends line ends as CRLF.
    text = request.POST.get("text", "").replace("\r\n", "\n")
    ids = [attachments.add(request.user, conversation, file).pk for file in files]
    words = text if text.strip() else ", ".join(file.name for file in files)
    return messages.post(request.user, conversation, words, attachment_ids=ids)


@require_POST
@signed_in
def send(request: MemberRequest, conversation_id: UUID) -> HttpResponse:
    conversation = conversations.get(request.user, conversation_id)
    turns.answer_soon(request.user, conversation, post(request, conversation, files_in(request)))
    return done(request)


@member_page
def show(request: MemberRequest, conversation_id: UUID, attachment_id: UUID) -> HttpResponse:
    attachment = attachments.get(request.user, conversations.get(request.user, conversation_id), attachment_id)
    return render(request, "chat/_attachment.html", {"attachment": attachment, "most": SHOWN_CHARACTERS})


@member_page
def photo(request: MemberRequest, conversation_id: UUID, attachment_id: UUID) -> HttpResponse:
    if data := attachments.get(request.user, conversations.get(request.user, conversation_id), attachment_id).photo:
        return HttpResponse(bytes(data), "image/jpeg", headers={"Cache-Control": "no-store"})
    raise Http404


@require_POST
@signed_in
def keep(request: MemberRequest, conversation_id: UUID, attachment_id: UUID) -> HttpResponse:
    conversation = conversations.get(request.user, conversation_id)
    document = attachments.keep(request.user, conversation, attachments.get(request.user, conversation, attachment_id))
    return render(request, "chat/_kept.html", {"document": document})
