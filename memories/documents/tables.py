"""Lays a table out in parts that each fit one passage, and each begin with its header."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memories.documents.splitting import WINDOW, passages, tokens

# An empty cell must be seen, or the next would be read under the wrong heading.
EMPTY = "-"
BETWEEN_CELLS = " | "
# For the mark between two cells.
CELL_TOKENS = 1.6
Row = Sequence[str]


@dataclass(frozen=True)
class Table:
    # A merged cell's text is in each place that it covers.
    rows: Sequence[Row]
    header_rows: int = 1

    def parts(self) -> Iterator[str]:
        rows = _trimmed(self.rows)
        titles = 0
        while titles < min(len(rows) - 2, 5) and _is_title(rows[titles]):
            titles += 1
        yield from (max(row) for row in rows[:titles])
        rows = rows[titles:]
        if len(rows) < 2 or len(rows[0]) < 2:
            yield from map(_line, rows)
            return
        depth = min(max(self.header_rows - titles, 1), len(rows) - 1)
        # A heading that spans columns has theirs under it.
        if depth == 1 and len(rows) > 2 and _spans(rows[0]) and all(rows[1][1:]) and not has_figures(rows[1]):
            depth = 2
        # CSV has such a heading over the first of them alone.
        elif depth == 1 and len(rows) > 2 and not all(rows[0][1:]) and _is_header_of(rows[1], rows[2]):
            depth, rows[0] = 2, _spread(rows[0])
        header = [" ".join(dict.fromkeys(filter(None, column))) for column in zip(*rows[:depth], strict=True)]
        yield from _under(header, rows[depth:])


def apart(rows: Sequence[Row]) -> Iterator[Table]:
    """A sheet's tables. Another begins where an empty row parts figures above it from a row of words alone."""
    held: list[Row] = []
    after_gap = False
    for row in rows:
        if not any(row):
            after_gap = True
            continue
        if after_gap and held and has_figures(held[-1]) and not has_figures(row) and len(set(row) - {""}) > 1:
            yield Table(held)
            held = []
        held.append(row)
        after_gap = False
    yield Table(held)


def _trimmed(rows: Sequence[Row]) -> list[Row]:
    """Of one width, without empty rows and columns."""
    filled = [cells for row in rows if any(cells := [" ".join(cell.split()) for cell in row])]
    used = sorted({at for row in filled for at, cell in enumerate(row) if cell})
    return [[row[at] if at < len(row) else "" for at in used] for row in filled]


def _is_title(row: Row) -> bool:
    return len(set(row) - {""}) == 1 and (len(row) > 2 or (len(row) == 2 and bool(row[0])))


def _is_header_of(row: Row, below: Row) -> bool:
    return all(row) and not has_figures(row) and has_figures(below)


def _spread(row: Row) -> Row:
    cells = list(row)
    for at in range(1, len(cells)):
        cells[at] = cells[at] or cells[at - 1]
    return cells


def _spans(row: Row) -> bool:
    return any(row[at] and row[at] == row[at - 1] for at in range(1, len(row)))


def has_figures(row: Row) -> bool:
    return any(re.search(r"\d", cell) for cell in row)


def _line(row: Row) -> str:
    return BETWEEN_CELLS.join(cell or EMPTY for cell in row)


def _under(header: Row, rows: Sequence[Row]) -> Iterator[str]:
    top = _line(header)
    room = WINDOW - tokens(top) - 1
    held: list[str] = []
    used, is_header_shown = 0.0, False
    for row in rows:
        line = _line(row)
        if held and used + tokens(line) + 1 > room:
            yield "\n".join([top, *held])
            held, used = [], 0.0
        if (cost := tokens(line) + 1) <= room:
            held.append(line)
            used, is_header_shown = used + cost, True
        else:
            yield from _wide(header, row)
    if held:
        yield "\n".join([top, *held])
    if not is_header_shown:
        yield top


def _wide(header: Row, row: Row) -> Iterator[str]:
    """A few columns at a time, each time with the first short cell, which says what the row is about."""
    costs = {at: tokens(header[at]) + tokens(cell) + 2 * CELL_TOKENS + 1 for at, cell in enumerate(row) if cell}
    short = [at for at in costs if costs[at] <= WINDOW / 3]
    # A row's number alone says little.
    key = short[:2] if short and row[short[0]].isdigit() else short[:1]
    room = WINDOW - sum(costs[at] for at in key)
    held: list[int] = []

    def part(columns: list[int], *last: str) -> str:
        cells = [row[at] for at in key + columns]
        return f"{_line([header[at] for at in key + columns])}\n{_line([*cells[: len(cells) - len(last)], *last])}"

    for at in (at for at in costs if at not in key):
        if held and sum(costs[each] for each in [*held, at]) > room:
            yield part(held)
            held = []
        if costs[at] <= room:
            held.append(at)
            continue
        window = max(room - tokens(header[at]) - 2 * CELL_TOKENS - 2, WINDOW / 4)
        yield from (part([at], row[at][start:end]) for start, end in passages(row[at], window))
    if held or len(costs) == len(key):
        yield part(held)
