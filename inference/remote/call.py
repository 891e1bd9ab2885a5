"""Carries one reply from the thread that reads it to the caller, who can hang up at any time."""

import socket
import threading
from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

STOP_POLL_SECONDS = 0.05


class Call:
    def __init__(self) -> None:
        self.events: SimpleQueue[str | Exception | None] = SimpleQueue()
        self.is_answered = False
        self._socket: socket.socket | None = None
        self._is_over = False

    def pieces(self, stop: threading.Event) -> Iterator[str]:
        while not stop.is_set():
            try:
                event = self.events.get(timeout=STOP_POLL_SECONDS)
            except Empty:
                continue
            if event is None:
                return
            if isinstance(event, Exception):
                raise event
            yield event

    def trace(self, event: str, details: dict[str, Any]) -> None:
        """httpcore's trace hook is the only way to reach the socket before the server has answered."""
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = details["return_value"].get_extra_info("socket")
            if self._is_over:
                self.hang_up()

    def hang_up(self) -> None:
        """A closed connection is what tells a server to stop generating."""
        self._is_over = True
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
