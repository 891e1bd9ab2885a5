from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.pages import MemberRequest, done, member_page, signed_in
from chat import log, messages, offers, turns
from memories import actions, views

CONTEXT_MESSAGES = 4


@member_page
def show(request: MemberRequest, message_id: UUID) -> HttpResponse:
    message = messages.get(request.user, message_id)
    start = min(max(message.source.position - CONTEXT_MESSAGES, 0), log.first_position(message.conversation))
    return redirect(f"{message.conversation.get_absolute_url()}?start={start}#m-{message.pk}")


@signed_in
def edit(request: MemberRequest, message_id: UUID) -> HttpResponse:
    message = messages.get(request.user, message_id)
    if request.method != "POST":
        return render(request, "chat/_edit.html", {"source": message.source})
    edited = messages.edit(request.user, message, request.POST.get("text", "").replace("\r\n", "\n"))
    turns.answer_soon(request.user, message.conversation, edited)
    return done(request)


@require_POST
@member_page
def keep_secret(request: MemberRequest, message_id: UUID) -> HttpResponse:
    messages.keep_secret(request.user, messages.get(request.user, message_id))
    return done(request)


@member_page
def delete(request: MemberRequest, message_id: UUID) -> HttpResponse:
    message = messages.get(request.user, message_id)
    if request.method == "POST":
        messages.delete(request.user, message, spared=views.unticked(request))
        return done(request)
    return views.confirmation(request, actions.Target(sources={message.pk}), _("Delete this message?"), _("Delete"))


@member_page
def forget_offered(request: MemberRequest, message_id: UUID) -> HttpResponse:
    offer = messages.get(request.user, message_id)
    target = offers.target(offer, views.chosen(request))
    if not views.is_confirmed(request):
        return views.ask_to_forget(request, target)
    offers.close(offer, views.forget_confirmed(request, target)[1])
    return done(request)
