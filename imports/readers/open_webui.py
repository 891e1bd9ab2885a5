"""Open WebUI's chats: a tree of messages under `history`, with reasoning and tool calls folded into the text."""

import re
from collections.abc import Iterator
from typing import Any

from imports.items import Item, LeftOut
from imports.readers import talk
from imports.readers.context import Context
from imports.readers.moments import moment

NAME = "Open WebUI"
_FOLDED = re.compile(r'<details\s+type="(?:reasoning|tool_calls|code_interpreter)".*?(?:</details>\s*|\Z)', re.S)


def recognises(entry: Any, context: Context) -> bool:
    entry = talk.as_dict(entry)
    return "messages" in talk.as_dict(entry.get("history")) or bool(
        talk.as_dict(entry.get("chat")).keys() & {"history", "messages"}
    )


def read(entry: Any, context: Context) -> Iterator[Item | LeftOut]:
    chat = entry.get("chat") or entry
    history = chat.get("history") or {}
    if nodes := history.get("messages"):
        nodes = {key: talk.as_dict(node) for key, node in nodes.items()}
        times = {key: moment(node.get("timestamp"), context) for key, node in nodes.items()}
        parents = {key: node.get("parentId") for key, node in nodes.items()}
        shown = [(key, nodes[key]) for key in talk.branch(parents, history.get("currentId"), times)]
    else:
        shown = [(each.get("id"), each) for each in chat.get("messages") or []]
    hidden = talk.other_branches(nodes, dict(shown)) if nodes else []
    said = [
        talk.message(each.get("role"), _text(each), moment(each.get("timestamp"), context), key) for key, each in shown
    ]
    # A bare chat has an empty id, and the same chat in a full export has one. Both have the same first message.
    first = talk.as_string(shown[0][0]) if shown else ""
    known_as = first if len(first) >= 32 else talk.as_string(entry.get("id") or chat.get("id"))
    yield from talk.conversation(
        said + hidden,
        entry.get("title") or chat.get("title"),
        moment(entry.get("created_at") or chat.get("timestamp"), context),
        id=known_as and f"open-webui:{known_as}",
        owner=talk.as_string(entry.get("user_id")),
    )


def _text(message: dict[str, Any]) -> str:
    output = [talk.as_dict(each) for each in message.get("output") or []]
    spoken = talk.text_of([each.get("content") for each in output if each.get("type") == "message"])
    return _FOLDED.sub("", talk.text_of(message.get("content"))).strip() or spoken
