"""Has Daphne pass bodies on piece by piece, at the pace of whoever takes them.

Alone, it takes in a whole request before gate.py can refuse it, and holds a whole download for a slow client.
"""

import asyncio
from functools import partial
from typing import Any

from daphne import http_protocol, server
from twisted.internet.interfaces import ISSLTransport

# Pieces of a body, or a socket's messages.
MOST_WAITING = 2


class Inbox(asyncio.Queue[dict[str, Any]]):
    """Reads from the connection only as fast as the application takes what has come."""

    def __init__(self, transport: Any) -> None:
        super().__init__()
        self._transport = transport

    def put_nowait(self, item: dict[str, Any]) -> None:
        super().put_nowait(item)
        if self.qsize() > MOST_WAITING:
            self._transport.pauseProducing()

    async def get(self) -> dict[str, Any]:
        if self.empty():
            self._transport.resumeProducing()
        return await super().get()


class Room(asyncio.Event):
    """Set while the connection can take more of a response. Twisted says so in the words that it has for a producer."""

    pauseProducing = asyncio.Event.clear
    resumeProducing = stopProducing = asyncio.Event.set


class Request(http_protocol.WebRequest):
    """Twisted calls gotLength after the headers, handleContentChunk with each piece, and requestReceived at the end."""

    _is_arriving = False

    def gotLength(self, length: int | None) -> None:
        super().gotLength(0)
        self.room = Room()
        self.room.set()
        self.registerProducer(self.room, streaming=True)
        if length == 0:
            return
        self._is_arriving = True
        # A socket's handshake has no body.
        self.requestHeaders.removeHeader(b"Upgrade")
        # Daphne checks the headers and starts the application, for a body that it takes to be empty.
        # Twisted has no public name for the request line this early.
        super().requestReceived(self.channel._command, self.channel._path, self.channel._version)
        if self.application_queue:
            # Takes back the message that ends that body.
            self.application_queue.get_nowait()

    def handleContentChunk(self, data: bytes) -> None:
        self.application_queue.put_nowait({"type": "http.request", "body": data, "more_body": True})

    def requestReceived(self, command: bytes, path: bytes, version: bytes) -> None:
        if self._is_arriving:
            self._is_arriving = False
            self.application_queue.put_nowait({"type": "http.request", "body": b"", "more_body": False})
        else:
            super().requestReceived(command, path, version)

    def finish(self) -> None:
        if self._is_arriving:
            # The rest of the body must not be read as the next request. Under TLS it keeps coming after the close.
            self.channel.persistent = False
            self.channel.dataReceived = lambda data: None
        self.unregisterProducer()
        super().finish()


class Factory(http_protocol.HTTPFactory):
    def buildProtocol(self, addr: Any) -> Any:
        protocol = super().buildProtocol(addr)
        protocol.requestFactory = Request
        return protocol

    def acceptableProtocols(self) -> list[bytes]:
        """Daphne would offer HTTP/2 wherever h2 is installed, and Request knows only HTTP/1."""
        return [b"http/1.1"]


class Server(server.Server):
    def create_application(self, protocol: Any, scope: dict[str, Any]) -> Inbox:
        # Daphne lets any caller name the root in a header, and so pass one path off as another.
        scope |= {"asgi": {"version": "3.0"}, "root_path": ""}
        if scope["type"] == "websocket":
            # Daphne leaves it out, and strangers.py would take every socket to be in the clear.
            scope["scheme"] = "wss" if ISSLTransport(protocol.transport, None) else "ws"
        inbox = Inbox(protocol.transport)
        running = self.application(scope, inbox.get, partial(self.handle_reply, protocol))
        self.connections[protocol]["application_instance"] = asyncio.ensure_future(running)
        return inbox

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        if isinstance(protocol, Request):
            await protocol.room.wait()
        await super().handle_reply(protocol, message)
