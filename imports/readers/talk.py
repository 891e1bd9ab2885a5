"""What the readers of conversations share."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from imports.items import Conversation, LeftOut, Message, Role
from memories.documents.decoding import storable

ROLES: dict[str, Role] = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "gpt", "chatgpt", "bard", "bing", "model", "bot", "ai"), "assistant"),
}
_UNSEEN_ROLE = re.compile("system|developer|tool|function|observation|ipython|critic|environment")
UNATTRIBUTED = Message(role="user", text="")
_TEXT_PARTS = ("", "text", "input_text", "output_text")
_THINKING = re.compile(r"\A\s*<(think|thinking)>.*?(?:</\1>|\Z)", re.S)


def as_dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_string(value: object) -> str:
    return str(value) if isinstance(value, str | int) and not isinstance(value, bool) else ""


def word(value: object) -> str:
    """A role or a type, however it was typed."""
    return unicodedata.normalize("NFKC", as_string(value)).strip(" .").lower()


def text_of(content: object) -> str:
    """A string, or the text among a list of parts."""
    if isinstance(content, list):
        return "\n\n".join(text for part in content if (text := text_of(part)).strip())
    if isinstance(content, dict):
        is_text = word(content.get("type")) in _TEXT_PARTS
        return text_of(content.get("text") or content.get("value")) if is_text else ""
    return as_string(content)


def message(
    role: object, text: str, time: datetime | None = None, id: object = "", speaker: object = ""
) -> Message | None:
    """None unless it is visible: a user's or an assistant's, and not blank."""
    known = ROLES.get(word(role))
    text = storable(_THINKING.sub("", text) if known == "assistant" else text).replace("\r\n", "\n").strip()
    if not text or _UNSEEN_ROLE.match(word(role)):
        return None
    if not known:
        return UNATTRIBUTED
    return Message(id=as_string(id), role=known, text=text, time=time, speaker=as_string(speaker))


def conversation(
    messages: Iterable[Message | None], title: object = "", started: datetime | None = None, **fields: str
) -> Conversation | LeftOut:
    """A message without a time takes that of the one before it."""
    with_text = [each for each in messages if each]
    visible = [each for each in with_text if each is not UNATTRIBUTED]
    if with_text and not visible:
        return LeftOut(reason=_("No message of the conversation has a role that natmem knows."), name=as_string(title))
    if not visible:
        return LeftOut(reason=_("The conversation has no messages with text."), name=as_string(title))
    time = started or next((each.time for each in visible if each.time), None)
    for each in visible:
        time = each.time = each.time or time
    about = {"title": as_string(title), "unattributed": len(with_text) - len(visible)}
    return Conversation.model_validate({"messages": visible, **about, **fields})


def branch(parents: Mapping[str, object], leaf: object, times: Mapping[str, datetime | None]) -> list[str]:
    """The ids from the root down to the leaf or, if that is stale, down to the newest leaf."""
    if as_string(leaf) not in parents:
        leaves = parents.keys() - set(map(as_string, parents.values()))
        # Among equals, the last in the file.
        newest_first = [each for each in reversed(list(parents)) if each in leaves or not leaves]
        leaf = max(newest_first, key=lambda each: ((time := times.get(each)) and time.timestamp()) or 0, default="")
    path: dict[str, None] = {}
    while (node := as_string(leaf)) in parents and node not in path:
        path[node], leaf = None, parents[node]
    return list(reversed(path))
