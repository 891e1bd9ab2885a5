"""Daphne, on the socket that the supervisor holds, so that a restart refuses no connection."""

import socket
from typing import Any

# First, since it chooses Twisted's reactor.
import daphne.server  # noqa: F401
from django.conf import settings
from twisted.internet import reactor, task

from natmem_site import gate, streaming
from natmem_site.asgi import application
from operations import network, tls

# Far above the longest message, so that one over the limit gets an answer and not a closed socket.
LARGEST_FRAME = 16 * 1024 * 1024
ADDRESS_SECONDS = 10
# Twisted closes a silent connection without a word, so the gate's answer must come first.
IDLE_SECONDS = gate.SILENCE_SECONDS + 10


def serve(listener: socket.socket, host: str) -> None:
    named = list(settings.ALLOWED_HOSTS)

    def follow_addresses() -> None:
        settings.ALLOWED_HOSTS = [*named, *network.host_names(host)]

    def adopt() -> None:
        task.LoopingCall(follow_addresses).start(ADDRESS_SECONDS)
        listener.setblocking(False)
        # Frees the connections of devices that left without a word.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
        factory = streaming.Factory(server)
        factory.timeOut = IDLE_SECONDS
        running: Any = reactor
        running.adoptStreamPort(listener.fileno(), listener.family, tls.wrap(factory) if settings.TLS_CERT else factory)

    limits = {"websocket_max_message_size": LARGEST_FRAME, "websocket_max_frame_size": LARGEST_FRAME}
    # Its own five seconds turn sockets away when dozens of members connect at once.
    limits["websocket_handshake_timeout"] = 20
    # Daphne insists on an endpoint, but its own way to adopt a socket assumes IPv4.
    server = streaming.Server(application, endpoints=["adopted"], signal_handlers=False, ready_callable=adopt, **limits)
    server.endpoints = []
    server.run()
