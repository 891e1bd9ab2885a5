"""Claude's memories.json: prose in Markdown, for all chats and for each project."""

import re
from collections.abc import Iterator
from typing import Any

from imports.items import Item, LeftOut
from imports.readers import lines, talk
from imports.readers.context import Context
from imports.readers.facts import fact
from memories.language.script import sentences

NAME = "Claude memories"
# A paragraph stays whole up to this length, since its sentences lean on each other.
PARAGRAPH = 400


def recognises(entry: Any, context: Context) -> bool:
    return bool(talk.as_dict(entry).keys() & {"conversations_memory", "project_memories"})


def read(entry: Any, context: Context) -> Iterator[Item | LeftOut]:
    projects = entry.get("project_memories") or {}
    for text in [entry.get("conversations_memory"), *(projects.values() if isinstance(projects, dict) else projects)]:
        for paragraph in lines.statements(talk.text_of(text)):
            yield from map(fact, _pieces(re.sub(r"\*\*(.+?)\*\*", r"\1", paragraph)))


def _pieces(paragraph: str) -> Iterator[str]:
    start = 0
    for begins, ends in sentences(paragraph):
        if ends - start > PARAGRAPH and begins > start:
            yield paragraph[start:begins]
            start = begins
    yield paragraph[start:]
