"""Excel's XLSX: each sheet that is shown, with its values as they are shown."""

import io
import re
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

import openpyxl

from memories.documents import notation, tables
from memories.documents.sections import Block, Section, under_headings

# A cell merged over a whole column would otherwise be repeated a million times.
LARGEST_MERGE = 1000
_CURRENCY = re.compile(r"\[\$([^\]-]+)|(?<!\[)([$£€¥￥])")


def parts(data: bytes) -> Iterator[Section]:
    return under_headings(_blocks(data))


def _blocks(data: bytes) -> Iterator[Block]:
    values, formulas = (openpyxl.load_workbook(io.BytesIO(data), data_only=only) for only in (True, False))
    for sheet in values.worksheets:
        if sheet.sheet_state == "visible" and (rows := _rows(sheet, formulas[sheet.title])):
            yield 1, sheet.title
            yield from tables.apart(rows)


def _rows(sheet: Any, formulas: Any) -> list[list[str]]:
    """From the cells that exist: one far corner would make `iter_rows` fill in all before it."""
    # A program that writes formulas often leaves it to Excel to work them out.
    texts = {place: cell.value for place, cell in formulas._cells.items() if isinstance(cell.value, str)}
    texts |= {place: _text(cell) for place, cell in sheet._cells.items() if cell.value is not None or cell.comment}
    for merged in sheet.merged_cells.ranges:
        if merged.size["rows"] * merged.size["columns"] <= LARGEST_MERGE:
            texts |= dict.fromkeys(merged.cells, texts.get((merged.min_row, merged.min_col), ""))
    columns, used = sorted({column for _row, column in texts}), {row for row, _column in texts}
    return [[texts.get((row, column), "") for column in columns] for row in sorted(used | {row + 1 for row in used})]


def _text(cell: Any) -> str:
    text = _shown(cell.value, cell.number_format.split(";")[0])
    text = notation.struck(text) if cell.font.strike else text
    return f"{text} ({cell.comment.text})" if cell.comment else text


def _shown(value: object, pattern: str) -> str:
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "minutes")
    if isinstance(value, time):
        return value.isoformat("seconds" if value.second else "minutes")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    if re.fullmatch("00+", pattern):
        return f"{round(value):0{len(pattern)}}"
    is_percent = "%" in re.sub(r'"[^"]*"|\\.', "", pattern)
    value = value * 100 if is_percent else value
    decimals = re.search(r"0\.(0+)(?![0#E])", pattern)
    figure = f"{value:.{len(decimals[1])}f}" if decimals else f"{value:.15g}"
    currency = _CURRENCY.search(pattern)
    return f"{currency[1] or currency[2] if currency else ''}{figure}{'%' * is_percent}"
