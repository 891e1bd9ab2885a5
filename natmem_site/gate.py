"""Turns a request away by its headers, or as its bytes arrive. Django alone would first take in the whole body."""

import asyncio
import io
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from channels.db import database_sync_to_async
from django.conf import settings
from django.core.handlers.asgi import ASGIHandler, ASGIRequest
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.utils import translation

from accounts.failures import outage
from natmem_site import bodies, strangers, views
from natmem_site.proxies import Application
from natmem_site.refusals import is_call, refusal

# A client that reads only once it has sent everything would otherwise see a broken connection, and not the reason.
LINGER_SECONDS = 30
# A phone that leaves in mid-upload says nothing, and its half of a file would stay.
SILENCE_SECONDS = 120
# These hold nobody's words, and the page that refuses a stranger needs its styles.
WORDLESS = ("/static/", "/healthz")
GONE = {"type": "http.disconnect"}
# Daphne lets an application close a socket only with a code of its own, and so not with 1009.
FRAME_TOO_BIG = 4413


class Pages(ASGIHandler):
    async def handle(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        arrival = Arrival(scope, receive)
        await arrival.check_headers()
        if not arrival.refusal:
            try:
                await super().handle(scope, arrival.receive, send)
            except OSError as error:
                # Django writes a large body to the disk before any of its handlers of errors is in place.
                if not outage(error):
                    raise
                await arrival.refuse_for(error.with_traceback(None))
        if arrival.refusal:
            await arrival.answer(arrival.refusal, send)


class Arrival:
    """One request's body, on its way in."""

    def __init__(self, scope: dict[str, Any], receive: Any) -> None:
        self.refusal: HttpResponse | None = None
        self._scope, self._receive = scope, receive
        self._size, self._has_more = 0, True
        self._largest: int | None = None

    async def check_headers(self) -> None:
        # Where there is HTTPS, Django redirects to it.
        if strangers.is_exposed(self._scope) and not (settings.HTTPS or self._scope["path"].startswith(WORDLESS)):
            await self._judge(strangers.needs_https)
        elif (declared := dict(self._scope["headers"]).get(b"content-length", b"")).isdigit():
            await self._check_size(int(declared))

    async def receive(self) -> dict[str, Any]:
        """Django is told that a refused client has gone, and so drops what it has taken in."""
        if not self._has_more:
            return await self._receive()
        try:
            async with asyncio.timeout(SILENCE_SECONDS):
                message = await self._next()
        except TimeoutError:
            self._has_more = False
            await self._judge(bodies.too_slow)
            return GONE
        self._size += len(message.get("body", b""))
        await self._check_size(self._size)
        return GONE if self.refusal else message

    async def refuse_for(self, error: OSError) -> None:
        await self._judge(lambda request: refusal(request, 503, outage(error), "operating/outage.html"))

    async def answer(self, response: HttpResponse, send: Any) -> None:
        headers = {**response.headers, "Content-Length": str(len(response.content)), "Connection": "close"}
        encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
        await send({"type": "http.response.start", "status": response.status_code, "headers": encoded})
        await send({"type": "http.response.body", "body": response.content, "more_body": True})
        with suppress(TimeoutError):
            async with asyncio.timeout(LINGER_SECONDS):
                while self._has_more:
                    await self._next()
        await send({"type": "http.response.body"})

    async def _check_size(self, size: int) -> None:
        if size <= bodies.FROM_ANYONE:
            return
        if self._largest is None:
            await self._judge(bodies.from_stranger)
            self._largest = bodies.largest(self._head())
        if size > self._largest and not self.refusal:
            await self._judge(bodies.too_large)

    async def _judge(self, rule: Callable[[HttpRequest], HttpResponse | None]) -> None:
        def apply(request: HttpRequest) -> HttpResponse | None:
            with translation.override("en" if is_call(request) else translation.get_language_from_request(request)):
                try:
                    return rule(request)
                except (OperationalError, InterfaceError):
                    return views.server_error(request)

        self.refusal = await database_sync_to_async(apply)(self._head())

    async def _next(self) -> dict[str, Any]:
        message = await self._receive()
        self._has_more = message.get("more_body", False)
        return message

    def _head(self) -> HttpRequest:
        return ASGIRequest(self._scope | {"query_string": b""}, io.BytesIO())


def guarding_sockets(inner: Application) -> Application:
    async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
        async def send_if_open(message: dict[str, Any]) -> None:
            # Daphne raises while a socket is closing, and Channels would then skip a consumer's clean-up.
            with suppress(RuntimeError):
                await send(message)

        async def receive_bounded() -> dict[str, Any]:
            message = await receive()
            if not bodies.has_too_many_values((message.get("text") or "").encode()):
                return message
            await send_if_open({"type": "websocket.close", "code": FRAME_TOO_BIG})
            return {"type": "websocket.disconnect", "code": FRAME_TOO_BIG}

        if strangers.is_exposed(scope):
            await send({"type": "websocket.close"})
        else:
            await inner(scope, receive_bounded, send_if_open)

    return application
