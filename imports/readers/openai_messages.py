"""Messages as OpenAI's API takes them: a list of roles and contents, bare or under `messages`."""

from collections.abc import Iterator
from typing import Any

from imports.items import Item, LeftOut
from imports.readers import talk
from imports.readers.context import Context
from imports.readers.moments import moment

NAME = "OpenAI messages"


def recognises(entry: Any, context: Context) -> bool:
    messages = _messages(entry)
    return isinstance(messages, list) and any("role" in talk.as_dict(each) for each in messages[:5])


def read(entry: Any, context: Context) -> Iterator[Item | LeftOut]:
    about = talk.as_dict(entry)
    yield from talk.conversation(
        (
            talk.message(
                each.get("role"),
                talk.text_of(each.get("content")),
                moment(each.get("time") or each.get("timestamp") or each.get("created_at"), context),
                speaker=each.get("name"),
                sender=each.get("name"),
            )
            for each in _messages(entry)
            if each is not None
        ),
        about.get("title"),
        label=talk.as_string(about.get("id")),
    )


def _messages(entry: Any) -> Any:
    return entry.get("messages", entry.get("conversations")) if isinstance(entry, dict) else entry
