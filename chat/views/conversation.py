from contextlib import suppress
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts import projects
from accounts.markdown import to_html
from accounts.pages import (
    MemberRequest,
    back,
    choose_project,
    current_project,
    go,
    member_page,
    optional_id,
    signed_in,
)
from chat import conversations, log, replies, titles, transcript, unread, warming
from chat.models import Conversation
from memories import actions
from memories.views import confirmation, unticked, upload_limit


@member_page
def show(request: MemberRequest, conversation_id: UUID) -> HttpResponse:
    conversation = conversations.get(request.user, conversation_id)
    # Someone else may have begun it. The member's next private words are not to land in its project.
    if conversation.kind != Conversation.Kind.GROUP:
        choose_project(request, conversation.space.project)
    context = {
        "projects": projects.of(request.user),
        "members": conversation.space.project.memberships.select_related("member").order_by("member__name"),
        "may_delete": conversations.may_delete(request.user, conversation),
    }
    start = _position(request, "start")
    end = None if start is None else log.end_position(conversation, start, 2 * log.PAGE)
    context |= _log(
        request, conversation, log.stretch(conversation, start, end), unread.first(request.user, conversation)
    )
    if end is None:
        unread.mark_read(request.user, conversation)
    return render(request, "chat/conversation.html", context | upload_limit())


@member_page
def show_log(request: MemberRequest, conversation_id: UUID) -> HttpResponse:
    conversation = conversations.get(request.user, conversation_id)
    start, end = log.stretch(
        conversation, _position(request, "start"), _position(request, "end"), request.GET.get("more", "")
    )
    context = _log(request, conversation, (start, end), _position(request, "unread"))
    if end is None and "hidden" not in request.GET:
        unread.mark_read(request.user, conversation)
    return render(request, "chat/_log.html", context)


def _position(request: MemberRequest, name: str) -> int | None:
    given = request.GET.get(name, "")
    return int(given) if given.isdecimal() and len(given) < 10 else None


def _log(
    request: MemberRequest, conversation: Conversation, stretch: tuple[int, int | None], first_unread: int | None
) -> dict[str, Any]:
    entries, (start, end) = log.entries(request.user, conversation, *stretch), stretch
    writers = {entry.source.author_id for entry in entries if entry.is_writing}
    persona = conversations.persona_of(request.user, conversation)
    return {
        "conversation": conversation,
        "title": titles.of(conversation),
        "persona": persona,
        "greeting": to_html(conversations.greeting_of(conversation, persona)),
        "entries": entries,
        "share_with": actions.offered_audiences(conversation.space),
        "start": start,
        "end": end,
        "newest": entries[-1].source.id if entries and end is None else None,
        "first_unread": first_unread,
        "is_group": conversation.kind == Conversation.Kind.GROUP,
        "is_writing": bool(writers),
        "is_writing_own": request.user.id in writers,
    }


@require_POST
@signed_in
def retry(request: MemberRequest, conversation_id: UUID) -> HttpResponse:
    conversation, newest = conversations.get(request.user, conversation_id), optional_id(request.GET.get("newest"))
    with suppress(replies.Overtaken):
        again = replies.begin_again(request.user, conversation, anyones="anyones" in request.GET, newest=newest)
        replies.write_in_background(again)
    return HttpResponse(status=204)


@require_POST
@signed_in
def warm(request: MemberRequest, conversation_id: UUID) -> HttpResponse:
    warming.warm(request.user, conversations.get(request.user, conversation_id))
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
    return transcript.download(request.user, conversations.get(request.user, conversation_id))


@member_page
def delete(request: MemberRequest, conversation_id: UUID) -> HttpResponse:
    conversation = conversations.get(request.user, conversation_id)
    if request.method == "POST":
        conversations.delete(request.user, conversation, spared=unticked(request))
        return go(request, reverse("home"))
    return confirmation(request, conversations.deletion(conversation), _("Delete this conversation?"), _("Delete"))
