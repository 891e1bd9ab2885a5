"""ChatGPT's export: each conversation is a tree of nodes, of which one branch is shown."""

import re
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from imports.items import Item, LeftOut, Message
from imports.readers import talk
from imports.readers.context import Context
from imports.readers.moments import moment

NAME = "ChatGPT"
_UNSEEN = ("thoughts", "reasoning_recap", "user_editable_context", "model_editable_context")
# An entity's marker stands for its name, which the page shows. Other markers are citations.
_ENTITY = re.compile('\ue200entity\ue202\\["[^"]*", ?"([^"]*)"[^\ue200\ue201]*\ue201')
_CITATION = re.compile(" ?\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]|【[^【】†]*†[^【】]*】")


def recognises(entry: Any, context: Context) -> bool:
    return isinstance(entry, dict) and ("mapping" in entry or "current_node" in entry)


def read(entry: Any, context: Context) -> Iterator[Item | LeftOut]:
    if entry.get("is_do_not_remember"):
        yield LeftOut(reason=_("The conversation was marked “do not remember” in ChatGPT."))
        return
    nodes = {key: talk.as_dict(node) for key, node in (entry.get("mapping") or {}).items()}
    messages = {key: talk.as_dict(node.get("message")) for key, node in nodes.items()}
    times = {key: moment(each.get("create_time"), context) for key, each in messages.items()}
    shown = talk.branch({key: node.get("parent") for key, node in nodes.items()}, entry.get("current_node"), times)
    known_as = talk.as_string(entry.get("conversation_id") or entry.get("id"))
    yield talk.conversation(
        (_message(key, messages[key], context) for key in shown),
        entry.get("title"),
        moment(entry.get("create_time"), context),
        id=known_as and f"chatgpt:{known_as}",
    )


def _message(key: str, message: dict[str, Any], context: Context) -> Message | None:
    content = talk.as_dict(message.get("content"))
    is_hidden = talk.as_dict(message.get("metadata")).get("is_visually_hidden_from_conversation")
    if is_hidden or (message.get("recipient") or "all") != "all" or content.get("content_type") in _UNSEEN:
        return None
    parts = content.get("parts") or [content.get("text")]
    text = talk.text_of([_part(part) for part in parts] if isinstance(parts, list) else parts)
    role = talk.as_dict(message.get("author")).get("role")
    text = _CITATION.sub("", _ENTITY.sub(r"\1", text))
    return talk.message(role, text, moment(message.get("create_time"), context), key)


def _part(part: object) -> object:
    if not isinstance(part, dict):
        return part
    if part.get("content_type") in ("audio_transcription", "text"):
        return part.get("text")
    return talk.as_dict(part.get("audio_transcription")).get("text")
