"""The rows of CSV. A stray quotation mark costs its own row, where the standard reader would merge the next ones."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.translation import gettext as _

from imports.readers.context import LARGEST_TEXT, Unreadable

# After each, the rest of the file may be read again.
MOST_STRAYS = 100
csv.field_size_limit(LARGEST_TEXT)


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    fault: str = ""

    def cell(self, column: int | None) -> str:
        return self.cells[column].strip() if column is not None and column < len(self.cells) else ""


def rows(text: str, separator: str, start: int = 0, width: int = 0) -> Iterator[Row]:
    """Those below line `start` that are not blank. `width` is the header's, once that is known."""
    lines, strays = text.rstrip("\x1a").split("\n"), 0
    # A space after the closing mark is harmless.
    spaced = re.compile(rf'(?<=[^\s"{re.escape(separator)}]") +(?={re.escape(separator)}|$)')
    while start < len(lines):
        rest = (spaced.sub("", lines[at]) + "\n" for at in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=bool(width), strict=True)
        try:
            cells = next(reader)
        except csv.Error:
            cells = None
        taken = lines[start : start + reader.line_num]
        is_stray = cells is None or _are_rows(taken, separator, width)
        if is_stray and len(taken) > 1 and (strays := strays + 1) > MOST_STRAYS and width:
            raise Unreadable(_unclosed(start + 1))
        if is_stray:
            # With an even number of marks, the line stands as it is: "Bob" is my dog.
            fault = _unclosed(start + 1) if lines[start].count('"') % 2 else ""
            yield Row(start + 1, lines[start].split(separator), fault)
            taken = taken[:1]
        elif cells and any(cell.strip() for cell in cells):
            yield Row(start + 1, cells)
        start += len(taken)


def _unclosed(line: int) -> str:
    return _("A quotation mark on line %(line)d is never closed.") % {"line": line}


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether what reads as one row of several lines is whole rows, between two marks that happen to pair."""
    if len(lines) < 2 or width < 2:
        return False
    split = [line.split(separator) for line in lines]
    if any(len(cells) != width for cells in split):
        return False
    is_numbered = any(all(cells[at].strip()[:1].isdigit() for cells in split) for at in range(width))
    return is_numbered or len(lines) > 2
