"""Named lists, on their own page and on Today."""

from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts import projects, spaces
from accounts.models import Member, Project
from accounts.pages import MemberRequest, back, current_project, done, member_page, optional_id
from accounts.scope import in_force
from memories import actions, forgetting
from memories.actions import review
from memories.actions.sharing import natural_audiences
from memories.ledger import lists
from memories.models import Record
from memories.views.forgetting import confirmation, forget_confirmed, is_confirmed
from memories.views.forms import current_page, typed


def lists_for(member: Member, project: Project) -> list[lists.List]:
    """Those that a conversation in the project would know. An empty one gives way to a shared one of its name."""
    found = lists.every(spaces.reach(member, spaces.own_space(member, project)).reads)
    shared = {each.key for each in found if each.is_shared}
    return [each for each in found if each.open or each.is_shared or each.key not in shared]


@member_page
def listing(request: MemberRequest) -> HttpResponse:
    member, project = request.user, current_project(request)
    if request.method == "POST":
        actions.lists.add(member, spaces.own_space(member, project), request.POST.get("name", ""), typed(request))
        return back(request)
    context = {"tab": "lists", "project": project, "lists": lists_for(member, project)}
    return render(request, "lists/page.html", context | {"to_review": review.waiting().count()})


@require_POST
@member_page
def add(request: MemberRequest, item_id: UUID) -> HttpResponse:
    item = _item(request, item_id)
    actions.lists.add(request.user, item.space, item.attribute, typed(request))
    return render(request, "lists/_list.html", {"list": _list_of(item), "is_adding": True})


@require_POST
@member_page
def tick(request: MemberRequest, item_id: UUID) -> HttpResponse:
    item = _item(request, item_id)
    actions.lists.tick(request.user, item, is_done="done" in request.POST)
    return done(request) if current_page(request)[0] == "conversation" else HttpResponse(status=204)


@member_page
def share(request: MemberRequest, item_id: UUID) -> HttpResponse:
    chosen = _list_of(_item(request, item_id))
    audiences = natural_audiences(chosen.space)
    if request.method != "POST":
        return render(request, "lists/_share.html", {"list": chosen, "audiences": audiences})
    project = projects.get(request.user, optional_id(request.POST.get("audience")))
    actions.lists.share(request.user, chosen, project)
    messages.success(request, _("Shared with %(project)s.") % {"project": project})
    return back(request)


@member_page
def forget(request: MemberRequest, item_id: UUID) -> HttpResponse:
    target = forgetting.Target(records=lists.all_on(_list_of(_item(request, item_id))))
    if not is_confirmed(request):
        return confirmation(request, target, _("Forget this list?"), _("Forget"))
    messages.success(request, forget_confirmed(request, target)[1])
    return back(request)


def _item(request: MemberRequest, item_id: UUID) -> Record:
    item = actions.get(request.user, item_id)
    if item.category != Record.Category.LIST or not item.attribute:
        raise Http404
    return item


def _list_of(item: Record) -> lists.List:
    """As the member sees it: without what has gone to a shared list."""
    found = (each for each in lists.named(item.attribute, in_force().space_ids) if each.space == item.space)
    if chosen := next(found, None):
        return chosen
    raise Http404
