"""MCP over streamable HTTP. It keeps no session, so any web process can answer any request."""

import asyncio
from collections.abc import MutableMapping
from typing import Any

from asgiref.sync import async_to_sync
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from accounts import tokens


@csrf_exempt
def answer(request: HttpRequest) -> HttpResponse:
    try:
        token = tokens.admit(request)
    except tokens.NotAdmitted as refusal:
        return JsonResponse({"detail": str(refusal)}, status=refusal.status, headers=refusal.headers)
    if request.method != "POST":
        return HttpResponse(status=405, headers={"Allow": "POST"})
    # The MCP library takes a second to import, and most households never call it.
    from memories.mcp.tools import server_for

    return async_to_sync(_answer)(server_for(token), request)


async def _answer(server: Any, request: HttpRequest) -> HttpResponse:
    """Hands one request to the library's ASGI app, and collects its JSON answer."""
    from mcp.server.transport_security import TransportSecuritySettings

    headers = [(name.lower().encode(), value.encode("latin-1", "replace")) for name, value in request.headers.items()]
    scope = {"type": "http", "method": "POST", "path": request.path, "query_string": b"", "headers": headers}
    inbox = [{"type": "http.request", "body": request.body}]
    response = HttpResponse(content_type="application/json")

    async def receive() -> Any:
        return inbox.pop() if inbox else await asyncio.Future()

    async def send(message: MutableMapping[str, Any]) -> None:
        response.status_code = message.get("status", response.status_code)
        response.write(message.get("body", b""))

    # Django has checked the host and the size. Any origin will do, since only a token is taken.
    checked_already = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    server.streamable_http_app(
        json_response=True,
        stateless_http=True,
        transport_security=checked_already,
        max_request_body_size=len(request.body) + 1,
    )
    async with server.session_manager.run():
        await server.session_manager.handle_request(scope, receive, send)
    return response
