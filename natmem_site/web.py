"""Uvicorn, on the socket that the supervisor holds, so that a restart refuses no connection.

It hands a body over piece by piece, which gate.py relies on.
"""

import os
import socket
import threading
import time
from types import FrameType

import uvicorn
from django.conf import settings

from natmem_site import network
from natmem_site.asgi import application

# Far above the longest message, so that one over the limit gets an answer and not a closed socket.
LARGEST_FRAME = 16 * 1024 * 1024
ADDRESS_SECONDS = 10
# Longer than clients and proxies keep an idle connection, so that none sends on one that is being closed.
IDLE_SECONDS = 120


class Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """At once: a graceful end would wait for every reply, and meanwhile answer nobody."""
        os._exit(128 + sig)


def serve(listener: socket.socket, host: str) -> None:
    _follow_addresses(host)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    # Frees the connections of devices that left without a word.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
    config = uvicorn.Config(
        application,
        ws="websockets-sansio",
        ws_max_size=LARGEST_FRAME,
        # Compression costs each socket memory, and lets a small frame unpack to a large one.
        ws_per_message_deflate=False,
        ws_ping_timeout=30,
        timeout_keep_alive=IDLE_SECONDS,
        ssl_certfile=settings.TLS_CERT,
        ssl_keyfile=settings.TLS_KEY,
        lifespan="off",
        # proxies.py decides whom to believe.
        proxy_headers=False,
        server_header=False,
        log_config=None,
        log_level="error",
        access_log=False,
    )
    Server(config).run([listener])


def _follow_addresses(host: str) -> None:
    named = list(settings.ALLOWED_HOSTS)

    def look() -> None:
        settings.ALLOWED_HOSTS = [*named, *network.host_names(host)]

    def keep_looking() -> None:
        while True:
            time.sleep(ADDRESS_SECONDS)
            look()

    look()
    threading.Thread(target=keep_looking, daemon=True).start()
