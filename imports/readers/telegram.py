"""Telegram Desktop's export: one chat, or all of an account's."""

from collections.abc import Iterator
from typing import Any

from imports.items import Item, LeftOut, Message
from imports.readers import people, talk
from imports.readers.context import Context
from imports.readers.moments import moment

NAME = "Telegram"


def recognises(entry: Any, context: Context) -> bool:
    messages = talk.as_dict(entry).get("messages")
    first = talk.as_dict(messages[0]) if isinstance(messages, list) and messages else {}
    return first.get("type") in ("message", "service") and "date" in first


def read(entry: Any, context: Context) -> Iterator[Item | LeftOut]:
    messages, known_as = entry["messages"], talk.as_string(entry.get("id"))
    yield from talk.conversation(
        (_message(each, context) for each in messages),
        entry.get("name"),
        id=known_as and f"telegram:{known_as}",
        part=talk.as_string(messages[0].get("id")) if messages else "",
    )


def _message(message: dict[str, Any], context: Context) -> Message | talk.Omitted:
    if message.get("type") != "message":
        return talk.Omitted.NOTICE
    pieces = message.get("text") or message.get("text_entities")
    text = "".join(
        talk.as_string(each.get("text") if isinstance(each, dict) else each)
        for each in (pieces if isinstance(pieces, list) else [pieces])
    )
    if not text.strip():
        return talk.Omitted.MEDIA
    # What was forwarded is in the words of whoever wrote it. A deleted account has no name.
    written = message.get("forwarded_from") if "forwarded_from" in message else message.get("from")
    name = people.plain_name(talk.as_string(written)) or "Deleted Account"
    time = moment(message.get("date_unixtime") or message.get("date"), context)
    return talk.message("user", text, time, message.get("id"), speaker=name, sender=name)
