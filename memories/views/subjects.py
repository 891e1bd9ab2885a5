"""Who is who, and a page for each person or thing."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from urllib.parse import urlencode
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts import projects, spaces
from accounts.errors import Refused
from accounts.models import Space
from accounts.pages import MemberRequest, View, current_project, go, member_page
from accounts.scope import member_scope
from memories import actions, forgetting
from memories.actions import review
from memories.ledger import subjects
from memories.ledger.subjects import Directory, Subject
from memories.models import Record
from memories.views.forgetting import confirmation, forget_confirmed, is_confirmed
from memories.views.forms import chosen
from memories.views.subject_sections import sections_of

PAGE = 200


@dataclass(frozen=True)
class Found:
    directory: Directory
    subject: Subject
    # Where the member's word on it is kept.
    space: Space


def subject_page(view: Callable[[MemberRequest, Found], HttpResponse]) -> View:
    @member_page
    @wraps(view)
    def found(request: MemberRequest, subject_id: UUID) -> HttpResponse:
        reach = actions.subjects.reach_for(request.user, subject_id, current_project(request))
        with reach.scope():
            return view(request, Found(*subjects.get(subject_id), reach.writes))

    return found


@member_page
def listing(request: MemberRequest) -> HttpResponse:
    project, words = current_project(request), request.GET.get("q", "").strip().casefold()
    with spaces.reach(request.user, spaces.own_space(request.user, project)).scope():
        known = subjects.everyone().current
    wanted = [each for each in known if any(words in name.casefold() for name in (each.name, *each.aliases))]
    context = {
        "tab": "subjects",
        "project": project,
        "page": Paginator(wanted, PAGE).get_page(request.GET.get("page")),
        "may_search": len(known) > 12,
        "to_review": review.waiting().count(),
    }
    return render(request, "subjects/list.html", context)


@subject_page
def show(request: MemberRequest, found: Found) -> HttpResponse:
    context = {
        "subject": found.subject,
        "project": found.space.project,
        "sections": sections_of(request.user, found.directory, found.subject),
        "aliases": [each.fact for each in found.subject.readings if each.is_alias and each.is_current],
        "split_from": next((each.split_from for each in _split_off(found)), ""),
    }
    return render(request, "subjects/page.html", context)


@subject_page
def rename(request: MemberRequest, found: Found) -> HttpResponse:
    """A merge is a renaming to another subject's name."""
    if request.method != "POST":
        others = [each for each in subjects.everyone().current if each.key != found.subject.key]
        context = {"subject": found.subject, "others": others, "merges": "merge" in request.GET}
        return render(request, "subjects/_rename.html", context)
    actions.subjects.rename(request.user, found.space, found.subject.name, request.POST.get("name", ""))
    return _to(request, found.subject.id, found)


@subject_page
def split(request: MemberRequest, found: Found) -> HttpResponse:
    facts = chosen(request)
    if not set(facts) <= {each for some in found.directory.facts_of(found.subject) for each in some}:
        raise Http404
    if request.method != "POST":
        return render(request, "subjects/_split.html", {"subject": found.subject, "records": facts})
    name = request.POST.get("name", "").strip()
    actions.subjects.split(request.user, found.subject, facts, name)
    return _to(request, [*subjects.around(name, "")[1], found.subject][0].id, found)


@require_POST
@subject_page
def unsplit(request: MemberRequest, found: Found) -> HttpResponse:
    if not (facts := _split_off(found)):
        raise Refused(_("This has been decided already."))
    actions.subjects.unsplit(request.user, facts)
    return go(request, _address("subjects", found))


@subject_page
def forget(request: MemberRequest, found: Found) -> HttpResponse:
    facts, words = subjects.all_about(found.subject.id, request.user)
    target = forgetting.Target(records=[*facts, *words], parts=words)
    with member_scope(request.user):
        if not is_confirmed(request):
            question = _("Forget everything about %(name)s?") % {"name": found.subject.name}
            return confirmation(request, target, question, _("Forget"))
        messages.success(request, forget_confirmed(request, target)[1])
    return go(request, _address("subjects", found))


@member_page
def introduce(request: MemberRequest) -> HttpResponse:
    member = request.user
    if request.method != "POST":
        return render(request, "subjects/_introduce.html", {"rows": range(4)})
    typed = zip(request.POST.getlist("name"), request.POST.getlist("role"), strict=False)
    people = [(name.strip(), role.strip()) for name, role in typed if (name + role).strip()]
    audience = projects.everyone(member.workspace_id) if "shared" in request.POST else None
    actions.subjects.introduce(member, spaces.own_space(member, current_project(request)), people, audience)
    return go(request, reverse("subjects"))


def _split_off(found: Found) -> list[Record]:
    return [each.fact for each in found.subject.readings if each.fact.split_to in found.subject.names.values()]


def _to(request: MemberRequest, subject_id: UUID, found: Found) -> HttpResponse:
    return go(request, _address("subject", found, subject_id))


def _address(name: str, found: Found, *arguments: UUID) -> str:
    return f"{reverse(name, args=arguments)}?{urlencode({'project': found.space.project_id})}"
