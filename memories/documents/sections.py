"""A document as sections: the text under one heading, or on one page."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

LONGEST_HEADING = 120


@dataclass(frozen=True)
class Section:
    text: str
    heading: str = ""
    page: int | None = None

    def citation(self, name: str) -> str:
        """Not translated, since it is stored and goes into prompts."""
        return ", ".join(filter(None, [name, f"p. {self.page}" if self.page else "", self.heading]))


def under_headings(blocks: Iterable[tuple[int, str]]) -> Iterator[Section]:
    """Each block is a heading with its level, or a paragraph at level 0. The last two headings cite a section."""
    above: dict[int, str] = {}
    held: list[str] = []
    has_body = False
    for level, text in blocks:
        if not text.strip():
            continue
        if level:
            # A heading with nothing under it stays with the next, so that its words can still be found.
            if has_body:
                yield _section(held, above)
                held = []
            above = {each: name for each, name in above.items() if each < level} | {level: " ".join(text.split())}
        held.append(text.strip("\n"))
        has_body = not level
    if held:
        yield _section(held, above)


def _section(paragraphs: list[str], above: dict[int, str]) -> Section:
    return Section("\n\n".join(paragraphs), " › ".join(name[:LONGEST_HEADING] for name in list(above.values())[-2:]))
