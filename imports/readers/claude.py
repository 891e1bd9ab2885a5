"""Claude's export: each conversation lists its messages, in newer exports those of every branch."""

import re
from collections.abc import Iterator
from typing import Any

from imports.items import Item, LeftOut
from imports.readers import talk
from imports.readers.context import Context
from imports.readers.moments import moment

NAME = "Claude"
_THINKING = re.compile(r"<antThinking>.*?(?:</antThinking>\s*|\Z)", re.S | re.I)
_ARTIFACT_TAG = re.compile(r"</?antArtifact\b[^<>]*>", re.I)
_FILLER = re.compile(r"(?:```\s{0,4})?This block is not supported on your current device yet\.(?:\s*```)?")


def recognises(entry: Any, context: Context) -> bool:
    return isinstance(entry, dict) and "chat_messages" in entry


def read(entry: Any, context: Context) -> Iterator[Item | LeftOut]:
    shown = _shown(list(entry.get("chat_messages") or []), entry.get("current_leaf_message_uuid"), context)
    known_as = talk.as_string(entry.get("uuid"))
    yield talk.conversation(
        (
            talk.message(each.get("sender"), _text(each), moment(each.get("created_at"), context), each.get("uuid"))
            for each in shown
        ),
        entry.get("name"),
        moment(entry.get("created_at"), context),
        id=known_as and f"claude:{known_as}",
    )


def _shown(messages: list[Any], leaf: object, context: Context) -> list[Any]:
    messages = [each for each in messages if each is not None]
    by_id = {talk.as_string(each.get("uuid")): each for each in messages}
    if not any(talk.as_string(each.get("parent_message_uuid")) in by_id.keys() - {""} for each in messages[:50]):
        return messages
    # A message from before branches were exported follows the one above it.
    above = dict(zip(by_id, [None, *by_id], strict=False))
    parents = {key: each.get("parent_message_uuid") or above[key] for key, each in by_id.items()}
    times = {key: moment(each.get("created_at"), context) for key, each in by_id.items()}
    return [by_id[key] for key in talk.branch(parents, leaf, times)]


def _text(message: dict[str, Any]) -> str:
    blocks = message.get("content")
    text = talk.text_of(blocks)
    # Beside blocks of thinking or tool use, "text" only repeats them.
    if not text and not (isinstance(blocks, list) and any(talk.as_dict(each).get("type") != "text" for each in blocks)):
        text = talk.as_string(message.get("text"))
    text = _FILLER.sub("", text)
    return _ARTIFACT_TAG.sub("", _THINKING.sub("", text)) if message.get("sender") == "assistant" else text
