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
    lines = [line for line in entry if line is not header]
    messages = [_message(line, context) for line in lines]
    # Hidden messages come last here: the id must stay what it was when they were not imported.
    ranked = sorted(zip(lines, messages, strict=True), key=lambda pair: bool(pair[0].get("is_system")))
    said = [each for _line, each in ranked if isinstance(each, Message)]
    # A chat keeps its opening, and the time of it, however it goes on or is renamed.
    opening = next((each.id for each in said if each.role == "user" and each.time), "")
    started = header.get("create_date")
    yield from talk.conversation(
        messages, context.title, moment(started, context), id=opening and f"sillytavern:{started}:{opening}"
    )


def _message(line: dict[str, Any], context: Context) -> Message | talk.Omitted:
    # The same flag marks the app's own notes, and messages that were hidden from the model to shorten its prompt.
    extra = talk.as_dict(line.get("extra"))
    is_note = extra.get("type") or "tool_invocations" in extra or line.get("name") in ("SillyTavern System", "System")
    if line.get("is_system") and is_note:
        return talk.Omitted.UNSEEN
    role, text, sent = (
        "user" if line.get("is_user") else "assistant",
        talk.text_of(line.get("mes")),
        line.get("send_date"),
    )
    name = talk.as_string(line.get("name"))
    is_member = role == "user" and name.casefold() in ("you", "user", context.member_name.casefold())
    return talk.message(role, text, moment(sent, context), f"{sent}:{text}", "" if is_member else name, name)
