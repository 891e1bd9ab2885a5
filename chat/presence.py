"""Which replies the processes of a team deployment are writing. Without Redis there is one process, and no need.

Redis holds ids only. An entry lapses unless its process renews it, so a killed process's replies show as interrupted.
"""

import threading
import time
from contextlib import suppress
from functools import cache
from typing import Any
from uuid import UUID

from django.conf import settings

LAPSE_SECONDS = 15

_lock = threading.Lock()
# How many requests are ahead of each of this process's replies, by conversation and message.
_own: dict[tuple[UUID, UUID], int] = {}


def announce(conversation_id: UUID, message_id: UUID, ahead: int = 0) -> None:
    if settings.REDIS_URL:
        with _lock:
            _own[conversation_id, message_id] = ahead
            _write(conversation_id, message_id)


def withdraw(conversation_id: UUID, message_id: UUID) -> None:
    if settings.REDIS_URL:
        with _lock:
            _own.pop((conversation_id, message_id), None)
            _run(("DEL", _key(message_id)), ("SREM", _key(conversation_id), str(message_id)))


def in_conversation(conversation_id: UUID) -> dict[UUID, int]:
    """The replies being written, and how many requests are ahead of each."""
    if not settings.REDIS_URL:
        return {}
    ids = [UUID(each) for members in _run(("SMEMBERS", _key(conversation_id))) for each in members]
    places = _run(*(("GET", _key(each)) for each in ids))
    return {each: int(ahead) for each, ahead in zip(ids, places, strict=False) if ahead is not None}


def _key(row_id: UUID) -> str:
    return f"natmem:writing:{row_id}"


def _write(conversation_id: UUID, message_id: UUID) -> None:
    _run(
        ("SETEX", _key(message_id), LAPSE_SECONDS, _own[conversation_id, message_id]),
        ("SADD", _key(conversation_id), str(message_id)),
        ("EXPIRE", _key(conversation_id), LAPSE_SECONDS),
    )


def _run(*commands: tuple[object, ...]) -> list[Any]:
    """The results, or none while Redis is away: a reply is then still written and stored."""
    from redis import RedisError

    with suppress(RedisError), _client().pipeline(transaction=False) as pipeline:
        for command in commands:
            pipeline.execute_command(*command)
        return pipeline.execute()
    return []


@cache
def _client() -> Any:
    from redis import Redis

    threading.Thread(target=_renew, name="presence", daemon=True).start()
    return Redis.from_url(settings.REDIS_URL, decode_responses=True, socket_timeout=2, socket_connect_timeout=2)


def _renew() -> None:
    while True:
        time.sleep(LAPSE_SECONDS / 3)
        for reply in list(_own):
            with _lock:
                if reply in _own:
                    _write(*reply)
