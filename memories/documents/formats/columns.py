"""Finds the tables on a page that says only where its words stand, as a PDF's and a photo's do."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from memories.documents.sections import Block, Section, under_headings
from memories.documents.splitting import tokens
from memories.documents.tables import Table, has_figures

# Fewer lines can be in columns by chance.
LEAST_ROWS = 3
# In tokens. A longer one is a line of prose, on a page in two columns.
LONGEST_HEADING = 14
# A running head or a page number, between the two parts of a table.
MARGIN_LINES = 3


class Cell(NamedTuple):
    """Words that stand close together on a line."""

    text: str
    left: float
    right: float


class Line(NamedTuple):
    text: str
    cells: Sequence[Cell]


@dataclass
class _Found:
    header: list[Cell]
    rows: list[list[str]] = field(default_factory=list)
    # The line after its last.
    end: int = 0


class Pages:
    """Takes a file's pages in order, since a table can go on over several without its header."""

    def __init__(self, join: Callable[[str], str] = str) -> None:
        self.join = join
        self.unfinished: _Found | None = None

    def sections(self, lines: Sequence[Line], page: int | None) -> list[Section]:
        return [replace(each, page=page) for each in under_headings(self._blocks(lines))]

    def _blocks(self, lines: Sequence[Line]) -> Iterator[Block]:
        above, self.unfinished = self.unfinished, None
        start = at = 0
        while at < len(lines):
            goes_on = above and not start and at < MARGIN_LINES and _continued(above, lines, at)
            if not (found := goes_on or _headed(lines, at)):
                at += 1
                continue
            yield 0, self.join("\n".join(line.text for line in lines[start:at]))
            rows = [[cell.text for cell in found.header], *found.rows]
            yield Table([[self.join(cell) for cell in row] for row in rows])
            start = at = found.end
            self.unfinished = found if len(lines) - at <= MARGIN_LINES else None
        yield 0, self.join("\n".join(line.text for line in lines[start:]))


def _headed(lines: Sequence[Line], at: int) -> _Found | None:
    header = list(lines[at].cells)
    if len(header) < 2 or any(tokens(cell.text) > LONGEST_HEADING for cell in header):
        return None
    # Two columns are as often a list with its bullets or numbers, or labels with their values.
    if len(header) == 2 and not all(re.fullmatch(r"\D*[^\W\d]{2}\D*(?<![:：.)])", cell.text) for cell in header):
        return None
    # The corner is often empty.
    if below := next((line.cells[0] for line in lines[at + 1 : at + 2] if len(line.cells) > len(header)), None):
        header = [below._replace(text="")] * (below.right < header[0].left) + header
    found = _rows(header, lines, at + 1)
    return found if sum(map(_is_row, found.rows)) >= LEAST_ROWS else None


def _continued(above: _Found, lines: Sequence[Line], at: int) -> _Found | None:
    cells = lines[at].cells
    if len(cells) < max(2, len(above.header) - 1) or _is_another_header(cells, above):
        return None
    found = _rows(above.header, lines, at)
    return found if found.rows else None


def _rows(header: list[Cell], lines: Sequence[Line], start: int) -> _Found:
    """A line goes on with the row above it unless it steps back to the left: a cell's text can wrap."""
    found, last, aside = _Found(header), len(header), list[list[str]]()
    for at in range(start, len(lines)):
        cells = lines[at].cells
        columns = _columns(header, cells)
        if len(cells) == 1 and (not columns or not columns[0]):
            # A heading within the table, if a row follows.
            aside.append([cells[0].text, *[""] * (len(header) - 1)])
            last = len(header)
            if len(aside) > 1:
                break
            continue
        if not columns or (aside and _is_another_header(cells, found)):
            break
        if not columns[0] or columns[0] < last or not found.rows:
            found.rows += [*aside, [""] * len(header)]
        for column, cell in zip(columns, cells, strict=True):
            found.rows[-1][column] = f"{found.rows[-1][column]}\n{cell.text}".strip()
        found.end, last, aside = at + 1, columns[-1], []
    return found


def _columns(header: Sequence[Cell], cells: Sequence[Cell]) -> list[int]:
    """Of each cell. None at all if one lies under two headings, or two under one."""
    columns: list[int] = []
    for cell in cells:
        gaps = [max(each.left - cell.right, cell.left - each.right) for each in header]
        column = gaps.index(min(gaps))
        if sum(gap < 0 for gap in gaps) > 1 or (columns and column <= columns[-1]):
            return []
        columns.append(column)
    return columns


def _is_row(row: Sequence[str]) -> bool:
    return sum(map(bool, row)) > 1


def _is_another_header(cells: Sequence[Cell], found: _Found) -> bool:
    texts = [cell.text for cell in cells]
    if texts == [cell.text for cell in found.header if cell.text]:
        return True
    return len(cells) > 1 and not has_figures(texts) and all(map(has_figures, filter(_is_row, found.rows[-3:])))
