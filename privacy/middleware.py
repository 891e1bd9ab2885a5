from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse

from privacy.scrub import notice

Respond = Callable[[HttpRequest], HttpResponse]


def maintenance_notice(respond: Respond) -> Respond:
    """A page says why it would be slow. Whatever else is sent during a scrub waits for its table, and is not lost."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.method == "GET" and notice.is_shown():
            if request.path == reverse("status"):
                return HttpResponse(render_to_string("privacy/_maintenance.html"))
            if "text/html" in request.headers.get("Accept", ""):
                page = render_to_string("privacy/maintenance.html")
                return HttpResponse(page, status=503, headers={"Refresh": "2", "Retry-After": "2"})
        return respond(request)

    return middleware
