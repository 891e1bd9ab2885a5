"""ChatGPT's export: each conversation is a tree of nodes, of which one branch is shown."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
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
    said = [_message(key, messages[key], context) for key in shown if messages[key]]
    known_as = talk.as_string(entry.get("conversation_id") or entry.get("id"))
    yield from talk.conversation(
        said + talk.other_branches([key for key, each in messages.items() if each], shown),
        entry.get("title"),
        moment(entry.get("create_time"), context),
        id=known_as and f"chatgpt:{known_as}",
    )


def _message(key: str, message: dict[str, Any], context: Context) -> Message | talk.Omitted:
    content, metadata = talk.as_dict(message.get("content")), talk.as_dict(message.get("metadata"))
    time, recipient = moment(message.get("create_time"), context), message.get("recipient") or "all"
    if report := _report(metadata):
        return talk.message("assistant", _text(talk.as_dict(report.get("content"))), time, key)
    if recipient in ("canmore.create_textdoc", "canmore.update_textdoc"):
        return talk.message("assistant", _canvas(_written(content)), time, key)
    is_hidden = metadata.get("is_visually_hidden_from_conversation")
    if is_hidden or recipient != "all" or content.get("content_type") in _UNSEEN:
        return talk.Omitted.UNSEEN
    return talk.message(talk.as_dict(message.get("author")).get("role"), _text(content), time, key)


def _report(metadata: dict[str, Any]) -> dict[str, Any]:
    """Deep research leaves its report in the state of a widget, on a hidden message."""
    state = talk.as_dict(metadata.get("chatgpt_sdk")).get("widget_state")
    return talk.as_dict(_decoded(state).get("report_message"))


def _canvas(call: str) -> str:
    """A new canvas whole, and of a change the new words. Its patterns are a stranger's code, and are not run."""
    canvas = _decoded(call)
    changes = [talk.as_dict(each).get("replacement") for each in canvas.get("updates") or []]
    return talk.text_of([canvas.get("name"), canvas.get("content"), *changes]) if canvas else call


def _decoded(value: object) -> dict[str, Any]:
    with suppress(ValueError):
        return talk.as_dict(json.loads(value, strict=False) if isinstance(value, str) else value)
    return {}


def _text(content: dict[str, Any]) -> str:
    return _CITATION.sub("", _ENTITY.sub(r"\1", _written(content)))


def _written(content: dict[str, Any]) -> str:
    parts = content.get("parts") or [content.get("text")]
    return talk.text_of([_part(part) for part in parts] if isinstance(parts, list) else parts)


def _part(part: object) -> object:
    if not isinstance(part, dict):
        return part
    if part.get("content_type") in ("audio_transcription", "text"):
        return part.get("text")
    return talk.as_dict(part.get("audio_transcription")).get("text")
