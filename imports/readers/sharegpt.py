"""ShareGPT: turns of `from` and `value`, without times."""

from collections.abc import Iterator
from typing import Any

from imports.items import Item, LeftOut
from imports.readers import talk
from imports.readers.context import Context

NAME = "ShareGPT"


def recognises(entry: Any, context: Context) -> bool:
    turns = _turns(entry)
    return isinstance(turns, list) and any({"from", "value"} <= talk.as_dict(each).keys() for each in turns[:5])


def read(entry: Any, context: Context) -> Iterator[Item | LeftOut]:
    about = talk.as_dict(entry)
    yield from talk.conversation(
        (talk.message(each.get("from"), talk.text_of(each.get("value"))) for each in _turns(entry) if each is not None),
        about.get("title"),
        label=talk.as_string(about.get("id")),
    )


def _turns(entry: Any) -> Any:
    return entry.get("conversations", entry.get("items")) if isinstance(entry, dict) else entry
