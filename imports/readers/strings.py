"""A JSON list of memories, each a string."""

from collections.abc import Iterator
from typing import Any

from imports.items import Item, LeftOut
from imports.readers import lines
from imports.readers.context import Context
from imports.readers.facts import fact

NAME = lines.NAME


def recognises(entry: Any, context: Context) -> bool:
    # Single words are a list of something else.
    return isinstance(entry, str) and context.chosen and (" " in entry.strip() or not entry.isascii())


def read(entry: Any, context: Context) -> Iterator[Item | LeftOut]:
    yield fact(entry)
