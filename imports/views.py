from collections.abc import AsyncIterator, Callable, Iterator
from datetime import timedelta
from typing import Any, get_args
from uuid import UUID

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse, StreamingHttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.timesince import timeuntil
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from accounts import projects
from accounts.errors import Refused
from accounts.models import Member
from accounts.pages import MemberRequest, View, current_project, go, is_htmx, member_page, signed_in
from imports import actions, costs, export, readers
from imports.models import Import
from imports.readers.context import Context, DateOrder, ReadAs
from imports.storing.talk import RECENT
from memories import index

PER_PAGE = 20
DISTILL: dict[str, actions.Distill] = {"recent": RECENT.days, "all": "all"}


@member_page
def import_list(request: MemberRequest) -> HttpResponse:
    page = Paginator(Import.objects.all(), PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "imports/list.html", {"page": page, "project": current_project(request)})


@require_POST
@signed_in
def begin(request: MemberRequest) -> HttpResponse:
    """Files follow in pieces, so that the server never holds a large one in memory."""
    run = actions.begin(request.user, current_project(request))
    urls = {name: reverse(f"{name}-import", args=[run.id]) for name in ("upload", "read", "cancel")}
    return JsonResponse(urls | {"page": run.get_absolute_url()})


@require_POST
@signed_in
def upload(request: MemberRequest, import_id: UUID) -> HttpResponse:
    run, offset = actions.get(request.user, import_id), request.POST.get("offset", "0")
    if not (piece := request.FILES.get("file")) or not offset.isdecimal() or len(offset) > 15:
        raise Refused(_("Choose a file first."))
    actions.receive(request.user, run, piece.name or "", piece.chunks(), int(offset))
    return HttpResponse(status=204)


@require_POST
@member_page
def paste(request: MemberRequest) -> HttpResponse:
    if not (text := request.POST.get("text", "")).strip():
        raise Refused(_("Paste some text first."))
    as_list = readers.is_plain_lines(text.replace("\r\n", "\n"), Context(request.user.name))
    run = actions.begin(request.user, current_project(request), read_as="list" if as_list else "")
    actions.receive(request.user, run, _("Pasted text"), [text.encode(errors="replace")])
    actions.read(request.user, run)
    return go(request, run.get_absolute_url())


@member_page
def detail(request: MemberRequest, import_id: UUID) -> HttpResponse:
    run = actions.get(request.user, import_id)
    if is_htmx(request) and request.GET.get("state") != run.state:
        return HttpResponse(headers={"HX-Refresh": "true"})
    preview, mine = run.previewed, projects.of(request.user)
    context = {
        "run": run,
        "tally": preview if run.state == Import.State.READY else run.reported,
        "formats": [_(name) for name in preview.formats],
        "understood": actions.shown(run),
        "projects": mine,
        "target": next((each for each in mine if each.id == run.project_id), None),
        "time_left": _in_words(run.time_left),
        "indexing": not run.is_busy and index.progress(),
        "says_it_all": run.state == Import.State.FAILED and sum(each.count for each in preview.left_out) == 1,
        "can_undo": run.state in actions.ENDED and run.additions.exists(),
    }
    if run.state == Import.State.READY:
        context["recent_time"] = _in_words(costs.time_to_distill(preview.recent_talk))
        context["all_time"] = _in_words(costs.time_to_distill(preview.all_talk))
    return render(request, "imports/_progress.html" if is_htmx(request) else "imports/detail.html", context)


@require_POST
@signed_in
def answer(request: MemberRequest, import_id: UUID) -> HttpResponse:
    run = actions.get(request.user, import_id)
    project = current_project(request) if request.POST.get("project") else None
    read_as, dates = _choice(request, "read_as", ReadAs), _choice(request, "dates", DateOrder)
    actions.answer(request.user, run, me=_me(request), read_as=read_as, date_order=dates, project=project)
    return go(request, run.get_absolute_url())


@require_POST
@signed_in
def start(request: MemberRequest, import_id: UUID) -> HttpResponse:
    run = actions.get(request.user, import_id)
    project = current_project(request) if request.POST.get("project") else None
    actions.start(request.user, run, DISTILL.get(request.POST.get("distill", "")), project, _me(request))
    return go(request, run.get_absolute_url())


def doing(action: Callable[[Member, Import], None], *, then_list: bool = False) -> View:
    @require_POST
    @signed_in
    def view(request: MemberRequest, import_id: UUID) -> HttpResponse:
        run = actions.get(request.user, import_id)
        action(request.user, run)
        return go(request, reverse("imports") if then_list else run.get_absolute_url())

    return view


@require_GET
@signed_in
def download(request: MemberRequest) -> StreamingHttpResponse:
    return exported(request, request.user)


def exported(request: HttpRequest, member: Member) -> StreamingHttpResponse:
    lines = export.lines(member)
    return StreamingHttpResponse(
        # Under ASGI, Django would gather a plain iterator in memory before sending any of it.
        _one_by_one(lines) if isinstance(request, ASGIRequest) else lines,
        content_type="application/jsonl; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, export.file_name())},
    )


async def _one_by_one(pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
    while (piece := await sync_to_async(lambda: next(pieces, None))()) is not None:
        yield piece


def _choice(request: MemberRequest, name: str, choices: object) -> Any:
    return chosen if (chosen := request.POST.get(name)) in get_args(choices) else None


def _me(request: MemberRequest) -> list[str] | None:
    """The form always sends one empty name, so that no tick differs from no question."""
    return list(filter(None, request.POST.getlist("me"))) if "me" in request.POST else None


def _in_words(length: timedelta | None) -> str:
    now = timezone.now()
    return timeuntil(now + max(length, timedelta(minutes=1)), now) if length is not None else ""
