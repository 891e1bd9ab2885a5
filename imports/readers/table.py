"""A list of memories in CSV, as spreadsheets save it: with any separator, and perhaps a title above the header."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from django.utils.translation import gettext as _

from imports.items import Item, LeftOut
from imports.readers import date_order, outline, people
from imports.readers.context import Context, Unreadable
from imports.readers.facts import fact
from imports.readers.moments import moment
from imports.readers.rows import Row, rows

NAME = "CSV"
# Each in order of preference.
TEXT_COLUMNS = (
    *("memory", "memories", "fact", "facts", "text", "content", "note", "notes", "message"),
    *("记忆", "記憶", "事实", "事實", "内容", "內容", "文本", "文字", "备注", "備註", "笔记", "筆記"),
)
DATE_COLUMNS = (
    *("saidat", "createdat", "created", "date", "timestamp", "datetime", "time"),
    *("日期", "创建时间", "建立時間", "創建時間", "时间", "時間"),
)
CLOCK_COLUMNS = ("time", "时间", "時間")
# Whom or what a row is about.
NAME_COLUMNS = (
    *("name", "fullname", "firstname", "lastname", "surname", "person", "who", "about", "subject", "member", "child"),
    *("kid", "patient", "student", "contact", "pet", "owner", "speaker", "sender", "from", "author", "role"),
    *("姓名", "名字", "名称", "名稱", "人物", "谁", "誰", "成员", "成員", "家人", "孩子", "对象", "對象", "发送者"),
)
ACCOUNT_COLUMNS = ("userid", "user", "username", "用户", "用戶", "使用者")
SEPARATORS = ",;\t|，"
HEADER_WITHIN = 20
OPENING = 20_000
_EMPTY = ("", "-", "na", "n/a", "#n/a", "null", "none", "nan", "\\n")
# An export puts an apostrophe before what a spreadsheet would take for a formula.
_GUARD = re.compile(r"^'(?=[=+\-@])")


@dataclass(frozen=True)
class Header:
    separator: str
    line: int
    cells: list[str]

    @property
    def names(self) -> list[str]:
        return list(map(_plain, self.cells))

    def column(self, wanted: tuple[str, ...]) -> int | None:
        names = self.names
        return next((names.index(name) for name in wanted if name in names), None)


def recognises(entry: str, context: Context) -> bool:
    return _header(entry) is not None


def read(entry: str, context: Context) -> Iterator[Item | LeftOut]:
    header = _header(entry)
    assert header
    text_at, owner_at, names = header.column(TEXT_COLUMNS), header.column(ACCOUNT_COLUMNS), header.names
    if names.count(names[text_at or 0]) > 1:
        raise Unreadable(_("Two columns have the same name, and either could hold the memories. Rename one."))
    time_at = list(dict.fromkeys(header.column(each) for each in (DATE_COLUMNS, CLOCK_COLUMNS)))
    name_at = [at for at, name in enumerate(names) if name in NAME_COLUMNS]
    context = date_order.settled(((row.line, row.cell(time_at[0])) for row in _body(entry, header)), context)
    for row in _body(entry, header):
        day, *clock = (cell if (cell := row.cell(at)).casefold() not in _EMPTY else "" for at in time_at)
        time = moment(" ".join([day, *clock]), context) or moment(day, context) or moment("".join(clock), context)
        if fault := row.fault or _fault(row, names, is_undated=bool(day) and not time):
            item: Item | LeftOut = LeftOut(reason=fault, outcome="failed", is_memory=True)
        else:
            about = " ".join(filter(None, map(row.cell, name_at)))
            about = "" if about.casefold() in {context.member_name.casefold(), *people.MEMBER} else about
            item = fact(_GUARD.sub("", row.cell(text_at)), time, under=(about,), owner=row.cell(owner_at))
        if isinstance(item, LeftOut):
            item.name = _("line %(line)d") % {"line": row.line}
        yield item
    if above := sum(bool(line.strip()) for line in entry.split("\n", header.line)[: header.line - 1]):
        reason = _("The line stands above the table's header.")
        yield LeftOut(reason=reason, outcome="passed_over", is_memory=True, count=above)
    for at, cell in enumerate(header.cells):
        if names[at] and at not in (text_at, owner_at, *time_at, *name_at):
            reason = _("The column is not imported. To keep it, join it to the memory's column.")
            yield LeftOut(reason=reason, name=cell, outcome="passed_over", is_memory=True)


def looks_like_one(text: str) -> bool:
    """Whether the text is a table, even if no column is known."""
    for separator in SEPARATORS:
        found = [row.cells for row in islice(rows(text[:OPENING], separator), 10)]
        is_tight = not any(cell.startswith(" ") for row in found[:1] for cell in row) and separator != "，"
        if len(found) > 1 and is_tight and len({len(row) for row in found}) == 1 and len(found[0]) > 1:
            return True
    return False


def _fault(row: Row, names: list[str], *, is_undated: bool) -> str:
    if any(cell.strip() for cell in row.cells[len(names) :]):
        return _("The row has more cells than the header. Put quotation marks around a text with a separator.")
    return _("The date cannot be read. Write it like 2024-03-31.") if is_undated else ""


def _header(text: str) -> Header | None:
    found = []
    for separator in SEPARATORS:
        opening = list(islice(rows(text[:OPENING], separator), HEADER_WITHIN * 2))
        for at, row in enumerate(opening[:HEADER_WITHIN]):
            if _is_header(row, opening[:at], opening[at + 1 :], text):
                found.append(Header(separator, row.line, row.cells))
    # A title can be the one word "Memories". The header is then the wider row below it.
    return max(found, key=lambda header: (sum(map(bool, header.names)), -header.line), default=None)


def _is_header(row: Row, above: list[Row], below: list[Row], text: str) -> bool:
    """A list can have the heading "Facts", and the sentence "Note, I own a boat"."""
    names = set(map(_plain, row.cells)) - {""}
    if not names & set(TEXT_COLUMNS) or any(
        re.search(r"[:：#*]\S{0,40}\w|[:：.。]\s*$", cell) or len(cell) > 40 for cell in row.cells
    ):
        return False
    if len(names) > 1 and len(names & {*TEXT_COLUMNS, *DATE_COLUMNS, *NAME_COLUMNS, *ACCOUNT_COLUMNS, "id"}) > 1:
        # A table in Markdown can be one part of a longer list.
        return bool(row.cells[0].strip()) or all(len(each.cells) > 1 for each in above[1:] + below)
    if any(people.is_first_person(cell) for each in [*above[1:], row] for cell in each.cells):
        return False
    if len(row.cells) > 1:
        fitting = sum(len(each.cells) == len(row.cells) for each in below)
        is_spaced = any(cell.startswith(" ") for cell in row.cells) or "，" in text.split("\n", row.line)[row.line - 1]
        return fitting == len(below) > 1 and not above if is_spaced else fitting * 2 >= len(below)
    if any(line.is_bulleted or line.rank for line in outline.lines(text[:OPENING])) and '\n"' not in text[:OPENING]:
        return False
    return not above or (row.line <= 5 and row.cells[0].islower())


def _body(text: str, header: Header) -> Iterator[Row]:
    names = header.names
    # With one column, a comma is part of the text.
    for row in rows(text, header.separator if len(names) > 1 else "\x1f", header.line, len(names)):
        is_rule = header.separator == "|" and not "".join(row.cells).strip(" -:")
        if not is_rule and (len(row.cells) != len(names) or list(map(_plain, row.cells)) != names):
            yield row


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
