"""A document as sections: the text under one heading, on one page, or in one part of a table."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from memories.documents.splitting import fits_one_passage
from memories.documents.tables import Table

LONGEST_HEADING = 120
# A heading with its level, a paragraph at level 0, or a table.
Block = tuple[int, str] | Table


@dataclass(frozen=True)
class Section:
    text: str
    heading: str = ""
    page: int | None = None

    def citation(self, name: str) -> str:
        """Not translated, since it is stored and goes into prompts."""
        return ", ".join(filter(None, [name, f"p. {self.page}" if self.page else "", self.heading]))


def under_headings(blocks: Iterable[Block]) -> Iterator[Section]:
    """The last two headings cite a section. One with a table is a single passage, so no row is cut from its header."""
    above: dict[int, str] = {}
    held: list[str] = []
    has_body = has_table = False
    for level, text, is_table in _pieces(blocks):
        # A heading with nothing under it stays with the next, so that its words can still be found.
        if (level and has_body) or (held and (has_table or is_table) and not fits_one_passage([*held, text])):
            yield _section(held, above)
            held, has_table = [], False
        if level:
            above = {each: name for each, name in above.items() if each < level} | {level: " ".join(text.split())}
        held.append(text.strip("\n"))
        has_body, has_table = not level, has_table or is_table
    if held:
        yield _section(held, above)


def _pieces(blocks: Iterable[Block]) -> Iterator[tuple[int, str, bool]]:
    for block in blocks:
        if isinstance(block, Table):
            yield from ((0, part, True) for part in block.parts())
        elif block[1].strip():
            yield *block, False


def _section(paragraphs: list[str], above: dict[int, str]) -> Section:
    return Section("\n\n".join(paragraphs), " › ".join(name[:LONGEST_HEADING] for name in list(above.values())[-2:]))
