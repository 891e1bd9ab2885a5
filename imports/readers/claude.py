"""Claude's export: each conversation lists its messages, in newer exports those of every branch."""

import re
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from chat.messages import LONGEST_LOGGED
from imports.items import Item, LeftOut, Message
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
    messages = [each for each in entry.get("chat_messages") or [] if each is not None]
    shown = _shown(messages, entry.get("current_leaf_message_uuid"), context)
    said = [part for each in shown for part in _messages(each, context)]
    known_as = talk.as_string(entry.get("uuid"))
    yield from talk.conversation(
        said + [talk.Omitted.BRANCH] * (len(messages) - len(shown)),
        entry.get("name"),
        moment(entry.get("created_at"), context),
        id=known_as and f"claude:{known_as}",
    )


def _shown(messages: list[Any], leaf: object, context: Context) -> list[Any]:
    by_id = {talk.as_string(each.get("uuid")): each for each in messages}
    if not any(talk.as_string(each.get("parent_message_uuid")) in by_id.keys() - {""} for each in messages[:50]):
        return messages
    # A message from before branches were exported follows the one above it.
    above = dict(zip(by_id, [None, *by_id], strict=False))
    parents = {key: each.get("parent_message_uuid") or above[key] for key, each in by_id.items()}
    times = {key: moment(each.get("created_at"), context) for key, each in by_id.items()}
    return [by_id[key] for key in talk.branch(parents, leaf, times)]


def _messages(message: dict[str, Any], context: Context) -> Iterator[Message | talk.Omitted]:
    """Pasted text may be anybody's words, so it comes as a message of its own, under the attachment's name."""
    time, key = moment(message.get("created_at"), context), talk.as_string(message.get("uuid"))
    attached = [each for each in map(talk.as_dict, message.get("attachments") or []) if each.get("extracted_content")]
    for number, each in enumerate(attached):
        text, name = talk.as_string(each["extracted_content"]), each.get("file_name") or _("Pasted text")
        fits = len(text) <= LONGEST_LOGGED
        yield (
            talk.message("user", text, time, key and f"{key}:{number}", name) if fits else talk.Omitted.LONG_ATTACHMENT
        )
    if (text := _text(message)).strip() or not attached:
        yield talk.message(message.get("sender"), text, time, key)


def _with_artifact(block: object) -> object:
    """A new artifact or file whole, and of a change the new words."""
    about = talk.as_dict(block)
    if about.get("type") != "tool_use" or about.get("name") not in ("artifacts", "create_file", "str_replace"):
        return block
    given = talk.as_dict(about.get("input"))
    return [given.get(name) for name in ("title", "content", "file_text", "new_str")]


def _text(message: dict[str, Any]) -> str:
    blocks = message.get("content")
    text = talk.text_of(list(map(_with_artifact, blocks)) if isinstance(blocks, list) else blocks)
    # Beside blocks of thinking or tool use, "text" only repeats them.
    if not text and not (isinstance(blocks, list) and any(talk.as_dict(each).get("type") != "text" for each in blocks)):
        text = talk.as_string(message.get("text"))
    text = _FILLER.sub("", text)
    return _ARTIFACT_TAG.sub("", _THINKING.sub("", text)) if message.get("sender") == "assistant" else text
