"""Starting a conversation, and finding one again."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.core.paginator import Paginator
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts import notices, spaces
from accounts.markdown import to_html
from accounts.pages import MemberRequest, current_project, go, id_to_create, member_page, optional_id, signed_in
from accounts.scope import member_scope
from accounts.text import checked
from agenda import days
from chat import conversations, listing, rehoming, titles, turns, warming
from chat.models import Conversation, DeletedProject
from chat.views import attachment
from memories.recall import Found, search
from memories.views import lists_for, upload_limit
from personas import roster
from personas.built_in import EVERYDAY
from personas.models import Persona

AROUND_MATCH = 70
LONGEST_HEADING = 80
# Conversations. Until then, an admin is shown the first steps.
SETTLED_AFTER = 4


@member_page
def home(request: MemberRequest) -> HttpResponse:
    project = current_project(request)
    chosen = roster.get(request.user, optional_id(request.GET.get("persona")) or EVERYDAY)
    context = {
        "project": project,
        "entries": notices.entries_into(project, request.user),
        "personas": roster.of(request.user),
        "chosen": chosen,
        **_welcome(request, chosen),
        "removals": notices.removals_of(request.user).exclude(id__in=request.session.get("dismissed", [])),
        "is_new": not Conversation.objects.exists(),
        "is_setting_up": request.user.is_admin and not Conversation.objects.all()[SETTLED_AFTER:].exists(),
        "lists": [each for each in lists_for(request.user, project) if each.rows],
        "deleted_projects": DeletedProject.objects.all(),
    }
    return render(request, "chat/home.html", context | days.today(request.user) | upload_limit())


@require_POST
@member_page
def dismiss_notices(request: MemberRequest) -> HttpResponse:
    request.session["dismissed"] = [str(each.id) for each in notices.removals_of(request.user)]
    rehoming.dismiss_notices(request.user)
    return go(request, reverse("home"))


def _welcome(request: MemberRequest, persona: Persona) -> dict[str, str]:
    """A greeting of one plain line is the heading."""
    greeting = persona.greeting_for(request.user)
    html = to_html(greeting)
    if 0 < len(greeting) <= LONGEST_HEADING and html.count("<") == 2:
        return {"heading": greeting}
    return {"heading": _("Talk to %(name)s") % {"name": persona.name}, "greeting": html}


@require_POST
@signed_in
def start(request: MemberRequest) -> HttpResponse:
    member, (kind, _sep, without_memory) = request.user, request.POST.get("kind", "private").partition("-")
    persona_id = optional_id(request.POST.get("persona")) or EVERYDAY
    files = attachment.files_in(request)
    with transaction.atomic():
        new_id = id_to_create(request)
        with suppress(Http404):
            return go(request, conversations.get(member, new_id).get_absolute_url())
        conversation = conversations.start(
            member, current_project(request), kind, persona_id, reads_memory=not without_memory, id=new_id
        )
        message = attachment.post(request, conversation, files)
    turns.answer_soon(member, conversation, message)
    return go(request, conversation.get_absolute_url())


@require_POST
@signed_in
def warm(request: MemberRequest) -> HttpResponse:
    """For the private conversation that is about to start."""
    member = request.user
    persona = roster.get(member, optional_id(request.POST.get("persona")) or EVERYDAY)
    space = spaces.own_space(member, current_project(request), persona.id if persona.own_memory else None)
    warming.warm(member, Conversation(space=space, starter=member, persona_id=persona.id))
    return HttpResponse(status=204)


@signed_in
def conversation_list(request: MemberRequest) -> HttpResponse:
    words = checked(request.GET.get("q", ""), _("The search"), 500, may_be_empty=True).strip()
    found = search(request.user, words if request.GET.get("page", "1") == "1" else "")
    with member_scope(request.user):
        return _conversation_list(request, words, found)


def _conversation_list(request: MemberRequest, words: str, found: Found) -> HttpResponse:
    archived = "archived" in request.GET
    rows = (
        listing.search(words)
        if words
        else listing.in_project(request.user, current_project(request), archived=archived)
    )
    page = Paginator(rows, 30).get_page(request.GET.get("page"))
    hits, listed = _hits(list(page), words) if words else [], {each.id for each in page}
    found = replace(found, records=[record for record in found.records if record.source_id not in listed])
    context = {"words": words, "archived": archived, "page": page, "hits": hits, "found": found}
    return render(request, "chat/list.html", context)


def _hits(found: list[Any], words: str) -> list[dict[str, object]]:
    homes = titles.with_titles(Conversation.objects.select_related("space__project"))
    by_id = homes.in_bulk({source.conversation_id for source in found})
    first = words.split()[0].lower()
    hits = []
    for source in found:
        start = max(source.text.lower().find(first), 0)
        end = start + len(first)
        lead = ("…" if start > AROUND_MATCH else "") + source.text[max(start - AROUND_MATCH, 0) : start]
        parts = {"lead": lead, "match": source.text[start:end], "rest": source.text[end : end + 4 * AROUND_MATCH]}
        hits.append({"source": source, "conversation": by_id[source.conversation_id], **parts})
    return hits
