"""Markdown and plain text. The text stays as it was written, and only the headings are parsed."""

import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt

from memories.documents.sections import Section, under_headings

_FRONT_MATTER = re.compile(r"\A---\n(?:.*\n){1,50}?---\n")


def sections(text: str) -> Iterator[Section]:
    return under_headings(_blocks(text))


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    # Its closing rule would turn the line above into a heading.
    if front := _FRONT_MATTER.match(text):
        yield 0, front.group().strip("-\n")
        text = text[front.end() :]
    lines, done = text.split("\n"), 0
    for token, content in pairwise(MarkdownIt().disable("inline").parse(text)):
        if token.type == "heading_open" and token.level == 0 and token.map:
            yield 0, "\n".join(lines[done : token.map[0]])
            yield int(token.tag[1]), content.content
            done = token.map[1]
    yield 0, "\n".join(lines[done:])
