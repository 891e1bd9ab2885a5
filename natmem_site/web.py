"""The web process that the supervisor starts: Daphne, the models, and Celery's worker and beat."""

import os
import socket
import sys
import threading

from daphne.server import Server
from twisted.internet import reactor

from natmem_site.asgi import application

# Far above the longest message, so that one over the limit gets an answer and not a closed socket.
LARGEST_FRAME = 16 * 1024 * 1024


def main(descriptor: int) -> None:
    from memories.engines import models
    from natmem_site.celery import start_in_process

    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    models().start()
    start_in_process()
    _run_daphne(socket.socket(fileno=descriptor))


def _run_daphne(listener: socket.socket) -> None:
    def adopt() -> None:
        listener.setblocking(False)
        reactor.adoptStreamPort(listener.fileno(), listener.family, server.http_factory)

    limits = {"websocket_max_message_size": LARGEST_FRAME, "websocket_max_frame_size": LARGEST_FRAME}
    # Daphne insists on an endpoint, but its own way to adopt a socket assumes IPv4.
    server = Server(application, endpoints=["adopted"], signal_handlers=False, ready_callable=adopt, **limits)
    server.endpoints = []
    server.run()


def _end_with_supervisor() -> None:
    sys.stdin.read()
    # Nothing needs a graceful end: every change is a transaction, and unfinished jobs are taken up again.
    os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]))
