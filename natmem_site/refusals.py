"""A refusal that no view gives, in the form that its caller reads."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from chat.completions.calls import CallError

ANY_ORIGIN = {"Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "*"}


def is_call(request: HttpRequest) -> bool:
    """Whether a program sent it, with a token."""
    return request.path.startswith(("/api/", "/v1/", "/mcp"))


def refusal(request: HttpRequest, status: int, reason: str, template: str = "errors/refused.html") -> HttpResponse:
    if request.path.startswith("/v1/"):
        error = CallError(reason, status=status, code="invalid_api_key" if status == 401 else None)
        return JsonResponse(error.body, status=status, headers=ANY_ORIGIN)
    if is_call(request):
        return JsonResponse({"detail": reason}, status=status, headers=ANY_ORIGIN)
    if "HX-Request" in request.headers:
        return HttpResponse(reason, status=status, content_type="text/plain; charset=utf-8")
    return HttpResponse(render_to_string(template, {"reason": reason}), status=status)
