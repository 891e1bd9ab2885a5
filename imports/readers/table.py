"""A list of memories in CSV, as spreadsheets save it: with any separator, and perhaps a title above the header."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from django.utils.translation import gettext as _

from imports.items import Item, LeftOut
from imports.readers.context import Context, Unreadable
from imports.readers.facts import fact
from imports.readers.moments import moment, with_date_order

NAME = "CSV"
# In order of preference.
TEXT_COLUMNS = (
    "memory",
    "memories",
    "fact",
    "facts",
    "text",
    "content",
    "note",
    "notes",
    "记忆",
    "事实",
    "内容",
    "文本",
)
TIME_COLUMNS = ("saidat", "createdat", "created", "time", "date", "timestamp", "datetime", "时间", "日期", "创建时间")
SEPARATORS = ",;\t|，"
HEADER_WITHIN = 20
_EMPTY = ("", "-", "na", "n/a", "#n/a", "null", "none", "nan", "\\n")
# An export puts an apostrophe before what a spreadsheet would take for a formula.
_GUARD = re.compile(r"^'(?=[=+\-@])")


@dataclass(frozen=True)
class Header:
    separator: str
    line: int
    names: list[str]

    def column(self, wanted: tuple[str, ...]) -> int | None:
        return next((self.names.index(name) for name in wanted if name in self.names), None)


def recognises(entry: str, context: Context) -> bool:
    return _header(entry) is not None


def read(entry: str, context: Context) -> Iterator[Item | LeftOut]:
    header = _header(entry)
    assert header
    text_at, time_at = header.column(TEXT_COLUMNS), header.column(TIME_COLUMNS)
    if header.names.count(header.names[text_at or 0]) > 1:
        raise Unreadable(_("Two columns have the same name, and either could hold the memories. Rename one."))
    context = with_date_order(((line, _cell(row, time_at)) for line, row in _body(entry, header)), context)
    for line, row in _body(entry, header):
        written, name = _cell(row, time_at), _("line %(line)d") % {"line": line}
        time = moment(written, context)
        if any(cell.strip() for cell in row[len(header.names) :]):
            reason = _("The row has more cells than the header. Put quotation marks around a text with a separator.")
            yield LeftOut(reason=reason, name=name, outcome="failed", is_memory=True)
        elif not time and written.casefold() not in _EMPTY:
            reason = _("The date cannot be read. Write it like 2024-03-31.")
            yield LeftOut(reason=reason, name=name, outcome="failed", is_memory=True)
        else:
            item = fact(_GUARD.sub("", _cell(row, text_at)), time)
            yield item.model_copy(update={"name": name}) if isinstance(item, LeftOut) else item


def looks_like_one(text: str) -> bool:
    """Whether the text is a table, even if no column is known."""
    for separator in SEPARATORS:
        rows = [row for _line, row in islice(_rows(text[:20_000], separator), 10)]
        is_tight = not any(cell.startswith(" ") for row in rows[:1] for cell in row) and separator != "，"
        if len(rows) > 1 and is_tight and len({len(row) for row in rows}) == 1 and len(rows[0]) > 1:
            return True
    return False


def _header(text: str) -> Header | None:
    found = [
        Header(separator, line, names)
        for separator in SEPARATORS
        for line, row in islice(_rows(text[:20_000], separator), HEADER_WITHIN)
        if set(names := [_plain(cell) for cell in row]) & set(TEXT_COLUMNS)
        # "Memory:" heads a list, and "Note, he said, …" is a sentence.
        and not any(re.search(r"[:：]|[.。]\s*$", cell) or len(cell) > 40 for cell in row)
    ]
    # A title can be the one word "Memories". The header is then the wider row below it.
    best = max(found, key=lambda header: (sum(map(bool, header.names)), -header.line), default=None)
    if best and len(best.names) == 1 and text[:20_000].strip().lstrip('"')[:1] in "#*":
        return None
    return best if best and (len(best.names) > 1 or best.line <= 5) else None


def _body(text: str, header: Header) -> Iterator[tuple[int, list[str]]]:
    # With one column, a comma is part of the text.
    for line, row in _rows(text, header.separator if len(header.names) > 1 else "\x1f", strict=True):
        if line > header.line and [_plain(cell) for cell in row] != header.names:
            yield line, row


def _rows(text: str, separator: str, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with the line that it starts on."""
    reader = csv.reader(io.StringIO(text.rstrip("\x1a")), delimiter=separator, skipinitialspace=strict)
    line = 1
    try:
        for row in reader:
            if strict and reader.line_num > line and _is_unclosed(row, text):
                raise csv.Error
            if any(cell.strip() for cell in row):
                yield line, row
            line = reader.line_num + 1
    except csv.Error:
        if strict:
            raise Unreadable(_("A quotation mark on line %(line)d is never closed.") % {"line": line}) from None


def _is_unclosed(row: list[str], text: str) -> bool:
    return "\n" in row[-1] and text.endswith(row[-1][-200:])


def _cell(row: list[str], column: int | None) -> str:
    return row[column].strip() if column is not None and column < len(row) else ""


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
