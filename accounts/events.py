"""Tells open sockets, and natmem's other processes, that something changed, once the change is committed.

Sockets hear through the channel layer. Processes hear through PostgreSQL's NOTIFY, which needs no Redis and so also
carries a command's news to the server. A notification holds ids, never words.
"""

import asyncio
import json
import logging
import threading
import uuid
from collections.abc import Callable, Coroutine
from functools import cache
from typing import Any
from uuid import UUID

from channels.layers import get_channel_layer
from django.conf import settings
from django.db import connection, transaction

from accounts.wiring import Need

CHANNEL = "natmem"
REDIS_SECONDS = 3

logger = logging.getLogger(__name__)
_this_process = uuid.uuid4().hex
_loop: asyncio.AbstractEventLoop | None = None

# What a process does on each kind of broadcast.
handlers: dict[str, Callable[..., object]] = {}


def deliver_on_this_loop() -> None:
    """Called by each socket. The in-memory channel layer may be used only from the sockets' own event loop."""
    global _loop
    _loop = asyncio.get_running_loop()


def group(listener_id: UUID) -> str:
    """The group of a member, a space or a conversation."""
    return listener_id.hex


def send(listener_id: UUID, kind: str, **fields: Any) -> None:
    def deliver() -> None:
        if settings.REDIS_URL:
            _through_redis(get_channel_layer().group_send(group(listener_id), {"type": kind, **fields}))
        elif not _to_own_sockets(group(listener_id), kind, **fields) and not fields:
            _notify("send", group(listener_id), kind)

    transaction.on_commit(deliver, robust=True)


def access_changed(member_id: UUID) -> None:
    """The member's sockets check again whether they may stay open."""
    send(member_id, "access.changed")


def memory_changed(space_id: UUID) -> None:
    """Something was learnt, corrected or deleted, so pages that show the space are out of date."""
    send(space_id, "memory.changed")


@Need
def deleted(row_id: UUID) -> None:
    """Leaves the tombstone of a row that is gone for good. Restoring an older backup deletes it again."""


def broadcast(kind: str, *ids: str) -> None:
    """Have every process, this one first, run its handler."""
    _notify(kind, *ids)
    transaction.on_commit(lambda: handlers[kind](*ids))


def receive(notification: str) -> None:
    sender, kind, *ids = json.loads(notification)
    if sender != _this_process and kind in handlers:
        handlers[kind](*ids)


def _notify(kind: str, *ids: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_notify(%s, %s)", [CHANNEL, json.dumps([_this_process, kind, *ids])])


def _to_own_sockets(name: str, kind: str, **fields: Any) -> bool:
    if not (_loop and _loop.is_running()):
        return False
    asyncio.run_coroutine_threadsafe(get_channel_layer().group_send(name, {"type": kind, **fields}), _loop)
    return True


handlers["send"] = _to_own_sockets


def _through_redis(sending: Coroutine[Any, Any, None]) -> None:
    """Waits, so that a command does not end first. Without Redis pages go stale, but nothing is lost."""
    from redis import RedisError

    future = asyncio.run_coroutine_threadsafe(sending, _sending_loop())
    try:
        future.result(REDIS_SECONDS)
    except (RedisError, OSError):
        future.cancel()
        logger.warning("Redis cannot be reached, so open pages were not updated")


@cache
def _sending_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="events", daemon=True).start()
    return loop
