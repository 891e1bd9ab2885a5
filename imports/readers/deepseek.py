"""DeepSeek's export: a tree of nodes like ChatGPT's, but with the words in typed fragments."""

from collections.abc import Iterator
from typing import Any

from imports.items import Item, LeftOut, Message
from imports.readers import talk
from imports.readers.context import Context
from imports.readers.moments import moment

NAME = "DeepSeek"
_ROLES = {"request": "user", "response": "assistant", "template_response": "assistant"}


def recognises(entry: Any, context: Context) -> bool:
    nodes = talk.as_dict(talk.as_dict(entry).get("mapping")).values()
    return any("fragments" in talk.as_dict(talk.as_dict(node).get("message")) for node in nodes)


def read(entry: Any, context: Context) -> Iterator[Item | LeftOut]:
    nodes = {key: talk.as_dict(node) for key, node in entry["mapping"].items()}
    messages = {key: node["message"] for key, node in nodes.items() if node.get("message")}
    times = {key: moment(each.get("inserted_at"), context) for key, each in messages.items()}
    shown = talk.branch({key: node.get("parent") for key, node in nodes.items()}, None, times)
    said = [each for key in shown if key in messages for each in _messages(key, messages[key], context)]
    known_as = talk.as_string(entry.get("id"))
    yield from talk.conversation(
        said + talk.other_branches(messages, shown),
        entry.get("title"),
        moment(entry.get("inserted_at"), context),
        id=known_as and f"deepseek:{known_as}",
    )


def _messages(key: str, message: dict[str, Any], context: Context) -> list[Message | talk.Omitted]:
    words: dict[str, list[object]] = {}
    for fragment in map(talk.as_dict, message.get("fragments") or []):
        if role := _ROLES.get(talk.word(fragment.get("type"))):
            words.setdefault(role, []).append(fragment.get("content"))
    time = moment(message.get("inserted_at"), context)
    said = [talk.message(role, talk.text_of(parts), time, f"{key}:{role}") for role, parts in words.items()]
    return said or [talk.Omitted.BLANK]
