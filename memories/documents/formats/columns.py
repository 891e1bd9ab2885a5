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
LONGEST_CELL_LINES = 6
# A heading has letters, or is a year.
_HEADING = re.compile(r"(?>.*?[^\W\d]).*|(?:19|20)\d\d(?:[-/–]\d+)?|[#№%]")


class Cell(NamedTuple):
    """Words that stand close together on a line."""

    text: str
    left: float
    right: float


class Line(NamedTuple):
    text: str
    cells: Sequence[Cell]
    # Counted downwards.
    top: float = 0
    bottom: float = 0

    def lies_over(self, other: "Line") -> float:
        """The space down to the other, in heights of this one. Under zero, they are partly level."""
        return (other.top - self.bottom) / max(self.bottom - self.top, 1)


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
    if len(header) < 2 or not all(tokens(text) <= LONGEST_HEADING and _HEADING.fullmatch(text) for text, *_ in header):
        return None
    # Two columns are as often a list with its bullets or numbers, or labels with their values.
    if len(header) == 2 and not all(re.fullmatch(r"(?>\D*?[^\W\d]{2})\D*(?<![:：.)])", cell.text) for cell in header):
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
    found, last, lone = _Found(list(header)), len(header), list[Line]()
    for at in range(start, len(lines)):
        line, columns = lines[at], _columns(found.header, lines[at].cells)
        # A page's number is not the last cell's next line.
        if len(line.cells) == 1 and (not columns or not columns[0] or lines[at - 1].lies_over(line) > 1):
            lone.append(line)
            if len(lone) > LONGEST_CELL_LINES:
                break
            continue
        first_cell = _wrapped_beside(line, lone)
        # One line can be a heading within the table.
        between = lone[: len(lone) - len(first_cell)]
        if not columns or len(between) > 1 or (between and _is_another_header(line.cells, found)):
            break
        if lone or not columns[0] or columns[0] < last:
            found.rows += ([each.text, *[""] * (len(header) - 1)] for each in between)
            found.rows.append(["\n".join(each.text for each in first_cell), *[""] * (len(header) - 1)])
        for column, cell in zip(columns, line.cells, strict=True):
            found.rows[-1][column] = f"{found.rows[-1][column]}\n{cell.text}".strip()
            # A heading can stand in the middle of its column, so the rows show how wide that is.
            heading, left, right = found.header[column]
            found.header[column] = Cell(heading, min(left, cell.left), max(right, cell.right))
        found.end, last, lone = at + 1, columns[-1], []
    return found


def _wrapped_beside(line: Line, lone: Sequence[Line]) -> Sequence[Line]:
    """Those of the lines before it that are its row's first cell."""
    if not lone or lone[-1].lies_over(line) > -0.25:
        return []
    first = len(lone) - 1
    while first and lone[first - 1].lies_over(lone[first]) < 0.25:
        first -= 1
    return lone[first:]


def _columns(header: Sequence[Cell], cells: Sequence[Cell]) -> list[int]:
    """Of each cell. None at all if one lies under two headings, or two under one."""
    columns: list[int] = []
    for at, cell in enumerate(cells):
        gaps = [max(each.left - cell.right, cell.left - each.right) for each in header]
        # The nearest that leaves a column for each other cell.
        free = range(columns[-1] + 1 if columns else 0, len(header) - len(cells) + at + 1)
        column = min(free, key=gaps.__getitem__, default=None)
        if column is None or any(gap < 0 and other != column for other, gap in enumerate(gaps)):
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
