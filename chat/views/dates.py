"""Offers the dates in an attachment for the agenda. Nothing is added until the member ticks it."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from accounts import spaces
from accounts.pages import MemberRequest, member_page
from agenda import wording
from chat import attachments, conversations
from memories import actions


@member_page
def offer(request: MemberRequest, conversation_id: UUID, attachment_id: UUID) -> HttpResponse:
    member, conversation = request.user, conversations.get(request.user, conversation_id)
    source = attachments.get(member, conversation, attachment_id).source
    # A temporary conversation would take its events along, and a persona's own memory is not on the agenda.
    is_kept = conversation.kind != conversation.Kind.TEMPORARY and not conversation.space.persona_id
    space = conversation.space if is_kept else spaces.own_space(member, conversation.space.project)
    offered = actions.events.offered_by(member, space, source)
    if request.method == "POST":
        chosen = {span: event for span, event in offered.items() if str(span[0]) in request.POST.getlist("date")}
        actions.events.accept(member, space, chosen, source if is_kept else None)
        return render(request, "agenda/_added.html", {"count": len(chosen)})
    dates = [(span[0], event.text, wording.when(event, member.zone)) for span, event in offered.items()]
    return render(request, "agenda/_dates.html" if "choose" in request.GET else "agenda/_offer.html", {"dates": dates})
