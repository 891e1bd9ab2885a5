"""The rows of Open WebUI's memory table."""

from collections.abc import Iterator
from typing import Any

from imports.items import Item, LeftOut
from imports.readers import talk
from imports.readers.context import Context
from imports.readers.facts import fact
from imports.readers.moments import moment

NAME = "Open WebUI memories"


def recognises(entry: Any, context: Context) -> bool:
    entry = talk.as_dict(entry)
    # ChatGPT's export holds feedback on messages, in rows much like these.
    is_feedback = "conversation_id" in entry or "rating" in entry
    return isinstance(entry.get("content"), str) and ("created_at" in entry or context.chosen) and not is_feedback


def read(entry: Any, context: Context) -> Iterator[Item | LeftOut]:
    yield fact(talk.as_string(entry["content"]), moment(entry.get("created_at"), context), owner=entry.get("user_id"))
