"""What mem0's get_all() returns."""

from collections.abc import Iterator
from typing import Any

from imports.items import Item, LeftOut
from imports.readers import talk
from imports.readers.context import Context
from imports.readers.facts import fact
from imports.readers.moments import moment

NAME = "mem0"


def recognises(entry: Any, context: Context) -> bool:
    return isinstance(talk.as_dict(entry).get("memory"), str)


def read(entry: Any, context: Context) -> Iterator[Item | LeftOut]:
    owner = entry.get("user_id") or entry.get("agent_id")
    yield fact(talk.as_string(entry["memory"]), moment(entry.get("created_at"), context), owner=owner)
