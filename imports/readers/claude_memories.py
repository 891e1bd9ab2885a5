"""Claude's memories: prose in Markdown, for all chats and for each project, or in newer exports a file a topic."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from imports.items import Item, LeftOut
from imports.readers import outline, talk
from imports.readers.context import Context
from imports.readers.facts import fact
from imports.readers.moments import moment
from memories.language import sentences

NAME = "Claude memories"
# A paragraph stays whole up to this length, since its sentences lean on each other.
PARAGRAPH = 400
_FRONT_MATTER = re.compile(r"\A\s*---\n.*?\n---\n", re.S)
_TAG = re.compile(r"^\[stated\] ")


def recognises(entry: Any, context: Context) -> bool:
    return bool(talk.as_dict(entry).keys() & {"conversations_memory", "project_memories", "memory_files"})


def read(entry: Any, context: Context) -> Iterator[Item | LeftOut]:
    projects = entry.get("project_memories") or {}
    for text in [entry.get("conversations_memory"), *(projects.values() if isinstance(projects, dict) else projects)]:
        yield from _facts(talk.text_of(text))
    for file in entry.get("memory_files") or []:
        # Only its name says that /people/mei.md is about Mei.
        topic = re.sub("[-_]", " ", PurePosixPath(talk.as_string(file.get("path"))).stem).capitalize()
        text = _FRONT_MATTER.sub("", talk.as_string(file.get("content")))
        yield from _facts(text, "" if outline.is_general(topic) else topic, moment(file.get("updated_at"), context))


def _facts(text: str, topic: str = "", time: datetime | None = None) -> Iterator[Item | LeftOut]:
    for each in outline.statements(text):
        if isinstance(each, LeftOut):
            yield each
        else:
            yield from (fact(piece, time, under=(topic, *each.under)) for piece in _pieces(_TAG.sub("", each.text)))


def _pieces(paragraph: str) -> Iterator[str]:
    start = 0
    for begins, ends in sentences(paragraph):
        if ends - start > PARAGRAPH and begins > start:
            yield paragraph[start:begins]
            start = begins
    yield paragraph[start:]
