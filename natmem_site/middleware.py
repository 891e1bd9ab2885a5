from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from accounts.models import Member
from accounts.preferences import in_locale_of

Respond = Callable[[HttpRequest], HttpResponse]

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; frame-src 'none'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def strict_headers(respond: Respond) -> Respond:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        # A browser's cache is a copy that forgetting could not reach.
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return middleware


def member_locale(respond: Respond) -> Respond:
    def middleware(request: HttpRequest) -> HttpResponse:
        if not isinstance(request.user, Member):
            return respond(request)
        with in_locale_of(request.user):
            return respond(request)

    return middleware
