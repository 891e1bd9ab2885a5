"""A SillyTavern chat: JSON Lines, with a message on each line and usually a header above."""

from collections.abc import Iterator
from typing import Any

from imports.items import Item, LeftOut, Message
from imports.readers import talk
from imports.readers.context import Context
from imports.readers.moments import moment

NAME = "SillyTavern"


def recognises(entry: Any, context: Context) -> bool:
    return isinstance(entry, list) and any(talk.as_dict(line).keys() & {"mes", "chat_metadata"} for line in entry[:2])


def read(entry: Any, context: Context) -> Iterator[Item | LeftOut]:
    header = {} if "mes" in entry[0] else entry[0]
    messages = [each for line in entry if (each := _message(line, context))]
    # A chat keeps its opening, and the time of it, however it goes on or is renamed.
    opening = next((each.id for each in messages if each.role == "user" and each.time), "")
    started = header.get("create_date")
    yield talk.conversation(
        messages, context.title, moment(started, context), id=opening and f"sillytavern:{started}:{opening}"
    )


def _message(line: dict[str, Any], context: Context) -> Message | None:
    if line.get("is_system"):
        return None
    role, text, sent = (
        "user" if line.get("is_user") else "assistant",
        talk.text_of(line.get("mes")),
        line.get("send_date"),
    )
    name = talk.as_string(line.get("name"))
    is_member = role == "user" and name.casefold() in ("you", "user", context.member_name.casefold())
    return talk.message(role, text, moment(sent, context), f"{sent}:{text}", "" if is_member else name)
