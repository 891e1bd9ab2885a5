"""LibreChat's export of one conversation: its messages in a list, or nested in a tree."""

from collections.abc import Iterator
from typing import Any

from imports.items import Item, LeftOut, Message
from imports.readers import talk
from imports.readers.context import Context
from imports.readers.moments import moment

NAME = "LibreChat"


def recognises(entry: Any, context: Context) -> bool:
    entry = talk.as_dict(entry)
    return "conversationId" in entry and any("isCreatedByUser" in each for each in _flat(entry))


def read(entry: Any, context: Context) -> Iterator[Item | LeftOut]:
    by_id = {talk.as_string(each.get("messageId")) or str(number): each for number, each in enumerate(_flat(entry))}
    parents = {key: each.get("parentMessageId") for key, each in by_id.items()}
    times = {key: moment(each.get("createdAt"), context) for key, each in by_id.items()}
    is_tree = any(talk.as_string(parent) in by_id for parent in parents.values())
    # What was written since the page was loaded is exported without a time. It comes last.
    shown = talk.branch(parents, None, times if all(times.values()) else {}) if is_tree else list(by_id)
    known_as = talk.as_string(entry["conversationId"])
    yield from talk.conversation(
        [_message(key, by_id[key], context) for key in shown] + talk.other_branches(by_id, shown),
        entry.get("title"),
        id=known_as and f"librechat:{known_as}",
    )


def _flat(entry: dict[str, Any]) -> Iterator[dict[str, Any]]:
    waiting = [entry.get("messagesTree") or entry.get("messages")]
    while waiting:
        if isinstance(each := waiting.pop(), list):
            waiting += reversed(each)
        elif isinstance(each, dict):
            yield each
            waiting.append(each.get("children"))


def _message(key: str, message: dict[str, Any], context: Context) -> Message | talk.Omitted:
    if message.get("error"):
        return talk.Omitted.UNSEEN
    text = talk.text_of(message.get("content")) or talk.as_string(message.get("text"))
    role = "user" if message.get("isCreatedByUser") else "assistant"
    return talk.message(role, text, moment(message.get("createdAt"), context), key)
