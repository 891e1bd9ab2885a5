"""Tells open sockets that something changed, once the change is committed."""

import asyncio
from typing import Any
from uuid import UUID

from channels.layers import get_channel_layer
from django.db import transaction

_loop: asyncio.AbstractEventLoop | None = None


def deliver_on_this_loop() -> None:
    """Called by each socket. The in-memory channel layer may be used only from the sockets' own event loop."""
    global _loop
    _loop = asyncio.get_running_loop()


def group(listener_id: UUID) -> str:
    """The group of a member, a space or a conversation."""
    return listener_id.hex


def send(listener_id: UUID, kind: str, **fields: Any) -> None:
    def deliver() -> None:
        if _loop and _loop.is_running():
            sending = get_channel_layer().group_send(group(listener_id), {"type": kind, **fields})
            asyncio.run_coroutine_threadsafe(sending, _loop)

    transaction.on_commit(deliver)


def access_changed(member_id: UUID) -> None:
    """The member's sockets check again whether they may stay open."""
    send(member_id, "access.changed")


def memory_changed(space_id: UUID) -> None:
    """Something was learnt, corrected or deleted, so pages that show the space are out of date."""
    send(space_id, "memory.changed")
