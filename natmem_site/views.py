"""The server's own pages: its health, its notices and its errors."""

import sys

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views import defaults
from django.views.decorators.http import require_POST

from accounts.failures import outage
from accounts.pages import MemberRequest, back, member_page, signed_in
from agenda import reminders
from jobs import queue
from memories import forming
from memories.index import models
from memories.recall import reindex_progress
from natmem_site.refusals import is_call, refusal
from operations import database

# A few new messages are indexed before anyone could read a notice.
BRIEF_BACKLOG = 50


def health(request: HttpRequest) -> HttpResponse:
    ready = models().status().ready and database.takes_connections()
    response = JsonResponse({"ready": ready}, status=200 if ready else 503)
    # Django would log every poll of a loading server as an error.
    response._has_been_logged = True  # type: ignore[attr-defined]
    return response


@member_page
def status(request: MemberRequest) -> HttpResponse:
    failures = list(queue.failures(request.user).values_list("error", flat=True))
    progress = reindex_progress()
    worth_showing = progress and progress.total - progress.done > BRIEF_BACKLOG
    context = {
        "models": models().status(),
        "failures": failures,
        "reindexing": progress if worth_showing else None,
        "rereading": forming.rereading.progress(),
    }
    return render(request, "status.html", context | reminders.for_the_page(request.user))


@require_POST
@signed_in
def retry_jobs(request: MemberRequest) -> HttpResponse:
    queue.retry_failures(request.user)
    return back(request)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return render(request, "errors/stale_form.html", status=403)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if is_call(request):
        wrong_host = "natmem does not answer to this host name. An admin can add it to NATMEM_ALLOWED_HOSTS."
        return refusal(
            request, 400, wrong_host if isinstance(exception, DisallowedHost) else "The request is malformed."
        )
    return render(request, "errors/bad_request.html", {"wrong_host": isinstance(exception, DisallowedHost)}, status=400)


def server_error(request: HttpRequest) -> HttpResponse:
    if not (reason := outage(sys.exception())):
        return defaults.server_error(request)
    return refusal(request, 503, reason, "operating/outage.html")
