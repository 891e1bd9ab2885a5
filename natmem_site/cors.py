"""Any site's page may call the routes that take a token. They ignore cookies, so it must have been given one."""

from django.http import HttpRequest, HttpResponse

from natmem_site.middleware import Respond
from natmem_site.refusals import ANY_ORIGIN, is_call

PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST, PUT, PATCH, DELETE",
    # A wildcard does not cover Authorization.
    "Access-Control-Allow-Headers": "Authorization, *",
    "Access-Control-Allow-Private-Network": "true",
    "Access-Control-Max-Age": "7200",
}


def open_to_pages(respond: Respond) -> Respond:
    def middleware(request: HttpRequest) -> HttpResponse:
        if not is_call(request):
            return respond(request)
        is_preflight = request.method == "OPTIONS" and "Access-Control-Request-Method" in request.headers
        response = HttpResponse(status=204, headers=PREFLIGHT) if is_preflight else respond(request)
        for name, value in ANY_ORIGIN.items():
            response[name] = value
        return response

    return middleware
