"""Markdown and plain text. The text stays as it was written, and only the headings and tables are parsed."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from memories.documents import notation
from memories.documents.sections import Block, Section, under_headings
from memories.documents.tables import Table

_FRONT_MATTER = re.compile(r"\A---\n(?:.*\n){1,50}?---\n")
_STRUCK = re.compile(r"(?<![~`])~~([^\s~][^~\n]{0,500})(?<=\S)~~(?![~`])")
_CELL_END = re.compile(r"(?<!\\)\|")


def parts(text: str) -> Iterator[Section]:
    return under_headings(_blocks(_STRUCK.sub(lambda found: notation.struck(found[1]), text)))


def _blocks(text: str) -> Iterator[Block]:
    # Its closing rule would turn the line above into a heading.
    if front := _FRONT_MATTER.match(text):
        yield 0, front.group().strip("-\n")
        text = text[front.end() :]
    lines, done = text.split("\n"), 0
    tokens = MarkdownIt().disable("inline").parse(text)
    for at, token in enumerate(tokens):
        if token.level or not token.map:
            continue
        start, end = token.map
        if token.type == "heading_open":
            yield 0, "\n".join(lines[done:start])
            yield int(token.tag[1]), tokens[at + 1].content
            done = end
        elif token.type == "paragraph_open" and (rule := _rule(lines, start, end)):
            yield 0, "\n".join(lines[done : rule - 1])
            done = next((line for line in range(rule + 1, end) if "|" not in lines[line]), end)
            yield Table([_cells(line) for line in [lines[rule - 1], *lines[rule + 1 : done]]])
    yield 0, "\n".join(lines[done:])


def _rule(lines: list[str], start: int, end: int) -> int | None:
    """The line under a table's header. The parser's own tables drop the cells that a row has beyond the header's."""
    is_rule = lambda line: {"|", "-"} <= set(line) <= set("|-:+ \t")  # noqa: E731
    return next((at for at in range(start + 1, end) if is_rule(lines[at]) and "|" in lines[at - 1]), None)


def _cells(line: str) -> list[str]:
    return _CELL_END.split(line.strip().removeprefix("|"))
