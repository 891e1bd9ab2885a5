"""What the readers of conversations share."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime
from enum import Enum
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from imports.items import Conversation, LeftOut, Message, Role
from memories.documents import storable

ROLES: dict[str, Role] = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "gpt", "chatgpt", "bard", "bing", "model", "bot", "ai"), "assistant"),
}
_UNSEEN_ROLE = re.compile("system|developer|tool|function|observation|ipython|critic|environment")
# A longer log is divided, since each conversation is held in memory whole and stored in one transaction.
MESSAGES_A_PART = 10_000
_TEXT_PARTS = ("", "text", "input_text", "output_text")
_THINKING = re.compile(r"\A\s*<(think|thinking)>.*?(?:</\1>|\Z)", re.S)


class Omitted(Enum):
    """Why a message is left out, while the rest of its conversation comes in."""

    BLANK = gettext_noop("The message has no text.")
    UNSEEN = gettext_noop("The message is a system's or a tool's, or was never shown.")
    BRANCH = gettext_noop("The message is on another branch: it was edited, or its reply was written again.")
    UNATTRIBUTED = gettext_noop("A message has no role that natmem knows. The rest of its conversation comes in.")
    MEDIA = gettext_noop("The message is a picture, a recording or a file, without text.")
    NOTICE = gettext_noop("The line is the app's own notice, such as who joined.")
    DELETED = gettext_noop("The message was deleted in the app.")
    OUTSIDE = gettext_noop("The line is no part of a message.")
    LONG_ATTACHMENT = gettext_noop("The attached text is too long for a message. Add it under Documents.")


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
    role: object, text: str, time: datetime | None = None, id: object = "", speaker: object = "", sender: object = ""
) -> Message | Omitted:
    """Omitted unless it is visible: a user's or an assistant's, and not blank."""
    known = ROLES.get(word(role))
    text = storable(_THINKING.sub("", text) if known == "assistant" else text).replace("\r\n", "\n").strip()
    if _UNSEEN_ROLE.match(word(role)):
        return Omitted.UNSEEN
    if not text or not known:
        return Omitted.UNATTRIBUTED if text else Omitted.BLANK
    sender = as_string(sender) if known == "user" else ""
    return Message(id=as_string(id), role=known, text=text, time=time, speaker=as_string(speaker), sender=sender)


def conversation(
    messages: Iterable[Message | Omitted], title: object = "", started: datetime | None = None, **fields: str
) -> Iterator[Conversation | LeftOut]:
    """With what is left out of it. A message without a time takes that of the one before it."""
    messages = list(messages)
    visible = [each for each in messages if isinstance(each, Message)]
    time = started or next((each.time for each in visible if each.time), None)
    for each in visible:
        time = each.time = each.time or time
    if visible:
        yield Conversation.model_validate({"messages": visible, "title": as_string(title), **fields})
    elif Omitted.UNATTRIBUTED in messages:
        yield LeftOut(reason=_("No message of the conversation has a role that natmem knows."), name=as_string(title))
        return
    else:
        yield LeftOut(reason=_("The conversation has no messages with text."), name=as_string(title))
    yield from counted(messages)


def counted(messages: Iterable[Message | Omitted]) -> Iterator[LeftOut]:
    for why, count in Counter(each for each in messages if isinstance(each, Omitted)).items():
        is_loss = why in (Omitted.UNATTRIBUTED, Omitted.LONG_ATTACHMENT)
        yield LeftOut(reason=_(why.value), outcome="skipped" if is_loss else "passed_over", is_memory=True, count=count)


def other_branches(ids: Collection[str], shown: Iterable[str]) -> list[Omitted]:
    return [Omitted.BRANCH] * len(set(ids).difference(shown))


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
