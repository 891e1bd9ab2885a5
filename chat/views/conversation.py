from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts import projects
from accounts.pages import MemberRequest, attachment, back, choose_project, current_project, go, member_page, signed_in
from chat import attachments, conversations, log, messages, replies, titles
from chat.models import Conversation
from memories import actions
from memories.views import confirmation, upload_limit


@member_page
def show(request: MemberRequest, conversation_id: UUID) -> HttpResponse:
    conversation = conversations.get(request.user, conversation_id)
    choose_project(request, conversation.space.project)
    context = {
        "projects": projects.of(request.user),
        "members": conversation.space.project.memberships.select_related("member").order_by("member__name"),
        "may_delete": conversations.may_delete(request.user, conversation),
    }
    return render(request, "chat/conversation.html", context | upload_limit() | _log(request, conversation))


@member_page
def show_log(request: MemberRequest, conversation_id: UUID) -> HttpResponse:
    return render(request, "chat/_log.html", _log(request, conversations.get(request.user, conversation_id)))


def _log(request: MemberRequest, conversation: Conversation) -> dict[str, Any]:
    """From position `start` to the end; with `earlier`, a page more."""
    given = request.GET.get("start", "")
    start = int(given) if given.isdecimal() and len(given) < 10 else None
    if start is None or "earlier" in request.GET:
        start = log.first_position(conversation, before=start)
    entries = log.entries(request.user, conversation, start)
    persona = conversations.persona_of(request.user, conversation)
    return {
        "conversation": conversation,
        "title": titles.of(conversation),
        "persona": persona,
        "greeting": "" if persona.is_built_in else persona.greeting_for(request.user),
        "entries": entries,
        "start": start,
        "is_group": conversation.kind == Conversation.Kind.GROUP,
        "is_writing": any(entry.is_writing for entry in entries),
    }


@require_POST
@signed_in
def retry(request: MemberRequest, conversation_id: UUID) -> HttpResponse:
    replies.write_in_background(replies.begin_again(request.user, conversations.get(request.user, conversation_id)))
    return HttpResponse(status=204)


@require_POST
@member_page
def change(request: MemberRequest, conversation_id: UUID) -> HttpResponse:
    member, conversation, form = request.user, conversations.get(request.user, conversation_id), request.POST
    if "title" in form:
        titles.rename(member, conversation, form["title"])
    elif "project" in form:
        conversations.move(member, conversation, current_project(request))
    elif "pinned" in form:
        conversations.set_pinned(member, conversation, form["pinned"] == "1")
    elif "archived" in form:
        conversations.set_archived(member, conversation, form["archived"] == "1")
    elif "always_answers" in form:
        conversations.set_always_answers(member, conversation, form["always_answers"] == "1")
    return back(request)


@member_page
def export(request: MemberRequest, conversation_id: UUID) -> HttpResponse:
    conversation = conversations.get(request.user, conversation_id)
    title, persona = titles.of(conversation), conversations.persona_of(request.user, conversation)
    said = [message.source for message in messages.log_of(conversation) if message.source.text]
    files = attachments.of([source.id for source in said], with_text=True)
    talk = [(source, files[source.id]) for source in said]
    text = render_to_string("chat/export.md", {"title": title, "persona": persona, "talk": talk})
    return attachment(text, "text/markdown", title, "md")


@member_page
def delete(request: MemberRequest, conversation_id: UUID) -> HttpResponse:
    conversation = conversations.get(request.user, conversation_id)
    if request.method == "POST":
        conversations.delete(request.user, conversation)
        return go(request, reverse("home"))
    fallout = actions.preview(conversations.deletion(conversation), request.user)
    return confirmation(request, fallout, _("Delete this conversation?"), _("Delete"))
