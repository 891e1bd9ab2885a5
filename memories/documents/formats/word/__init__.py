"""Word's DOCX as Word shows it, with tracked changes accepted.

The XML is read directly. python-docx passes over text boxes, notes and content controls, and docx2python numbers
"Clause 4." and "2.1" alike as "4)" and "1)".
"""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from lxml import etree

from memories.documents import notation
from memories.documents.formats.word.numbering import Numbering
from memories.documents.formats.word.xml import attribute, child, is_on, name, value
from memories.documents.sections import Block, Section, under_headings
from memories.documents.tables import Table

_HEADING_STYLE = re.compile(r"(?:heading|标题) ?([1-9])", re.I)
# Moved text is also kept at its old place, and a text box a second time for older versions of Word.
UNSHOWN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"}
CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Wingdings' boxes and ticks.
SYMBOLS = {"F0FE": "[x]", "F0FD": "[x]", "F052": "[x]", "F0FC": "✓", "F0FB": "✗", "F0A8": "[ ]", "F06F": "[ ]"}
# The parts of a formula.
WRAPPED = {"sup": notation.superscript, "sub": notation.subscript, "num": "({})/".format, "den": "({})".format}
WRAPPED |= {"rad": "√({})".format}
DEEPEST_STYLE = 10
WIDEST_CELL = 64
# A stretch of text, whether it is raised or lowered, and whether it is struck out.
Piece = tuple[str, str | None, bool]


def parts(data: bytes) -> Iterator[Section]:
    reader = _Reader(zipfile.ZipFile(io.BytesIO(data)))
    yield from under_headings(reader.blocks(reader.part(r"document\d*", required=True)))
    margins = (reader.text(each) for each in reader.parts(r"(?:header|footer)\d*"))
    # One that says no more than "Page 1" is left out.
    yield Section("\n\n".join(dict.fromkeys(text for text in margins if re.sub(r"(?i)page|of|[\W\d第页共]", "", text))))


class _Reader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.styles = {attribute(each, "styleId"): each for each in self.part("styles").iterchildren("{*}style")}
        self.numbering = Numbering(self.part("numbering"))
        notes = (note for kind in ("footnotes", "endnotes") for note in self.part(kind).iterchildren("{*}*"))
        self.notes = {(f"{name(note)}Reference", attribute(note, "id")): note for note in notes}

    def parts(self, pattern: str) -> Iterator[Any]:
        for path in sorted(self.archive.namelist()):
            if re.fullmatch(rf"word/{pattern}\.xml", path):
                yield etree.parse(self.archive.open(path), etree.XMLParser(resolve_entities=False)).getroot()

    def part(self, pattern: str, *, required: bool = False) -> Any:
        return [*self.parts(pattern), *([] if required else [etree.Element("none")])][0]

    def blocks(self, parent: Any, *, in_cell: bool = False) -> Iterator[Block]:
        for element in parent:
            if name(element) == "p":
                yield from self._paragraph(element) if len(element) else ()
            elif name(element) == "tbl" and not in_cell:
                yield self._table(element)
            elif name(element) not in UNSHOWN:
                yield from self.blocks(element, in_cell=in_cell)

    def text(self, parent: Any) -> str:
        return " ".join(each[1] for each in self.blocks(parent, in_cell=True) if isinstance(each, tuple)).strip()

    def _paragraph(self, paragraph: Any) -> Iterator[Block]:
        boxes: list[Any] = []
        text = self._words(paragraph, boxes)
        # A deleted paragraph has no number.
        if text.strip() or child(paragraph, "pPr/rPr/del") is None:
            looks = [paragraph, *self._styles(value(paragraph, "pPr/pStyle"))]
            number = self.numbering.next(
                _first(looks, "pPr/numPr/numId") or "", int(_first(looks, "pPr/numPr/ilvl") or 0)
            )
            yield _level(looks), f"{number} {text}" if number and text.strip() else text
        for box in boxes:
            yield from self.blocks(box, in_cell=next(paragraph.iterancestors("{*}tc"), None) is not None)

    def _styles(self, style_id: str | None) -> list[Any]:
        """The style, and those that it is based on."""
        found: list[Any] = []
        while style_id in self.styles and len(found) < DEEPEST_STYLE:
            found.append(self.styles[style_id])
            style_id = value(found[-1], "basedOn")
        return found

    def _words(self, parent: Any, boxes: list[Any]) -> str:
        words = []
        for (position, is_struck), pieces in groupby(self._pieces(parent, boxes), lambda piece: piece[1:]):
            text = "".join(piece[0] for piece in pieces)
            text = {"superscript": notation.superscript, "subscript": notation.subscript}.get(position or "", str)(text)
            words.append(notation.struck(text) if is_struck else text)
        return "".join(words)

    def _pieces(self, parent: Any, boxes: list[Any]) -> Iterator[Piece]:
        position, is_struck = None, False
        if (look := child(parent, "rPr")) is not None:
            looks = [parent, *self._styles(value(look, "rStyle"))]
            position, is_struck = _first(looks, "rPr/vertAlign"), is_on(look, "strike") or is_on(look, "dstrike")
            if is_on(look, "vanish"):
                return
        for element in parent:
            kind = name(element)
            if kind == "t" or kind in CHARACTERS:
                yield CHARACTERS.get(kind, element.text or ""), position, is_struck
            elif kind == "txbxContent":
                boxes.append(element)
            elif (text := self._special(element, boxes)) is not None:
                yield text, None, False
            elif kind not in UNSHOWN:
                yield from self._pieces(element, boxes)

    def _special(self, element: Any, boxes: list[Any]) -> str | None:
        kind = name(element)
        if kind in ("footnoteReference", "endnoteReference"):
            note = self.notes.pop((kind, attribute(element, "id")), None)
            return "" if note is None else f" [note: {self.text(note)}]"
        if kind in WRAPPED:
            return WRAPPED[kind](self._words(element, boxes))
        if kind == "sym":
            return SYMBOLS.get((attribute(element, "char") or "").upper(), " ")
        if kind == "checkBox":
            return notation.ticked(is_on(element, "default" if child(element, "checked") is None else "checked"))
        if kind == "ddList":
            choices = [attribute(each) for each in element.iterchildren("{*}listEntry")]
            return next(iter(choices[int(value(element, "result") or 0) :]), "")
        return None

    def _table(self, table: Any) -> Table:
        rows: list[list[str]] = []
        lines = [row for row in _within(table, "tr") if child(row, "trPr/del") is None]
        for line in lines:
            row = [""] * min(int(value(line, "trPr/gridBefore") or 0), WIDEST_CELL)
            for cell in _within(line, "tc"):
                goes_on = child(cell, "tcPr/vMerge") is not None and value(cell, "tcPr/vMerge") != "restart"
                text = rows[-1][len(row)] if goes_on and rows and len(rows[-1]) > len(row) else self.text(cell)
                row += [text] * min(int(value(cell, "tcPr/gridSpan") or 1), WIDEST_CELL)
            rows.append(row)
        return Table(rows, next((at for at, line in enumerate(lines) if not is_on(line, "trPr/tblHeader")), 1))


def _within(parent: Any, kind: str) -> Iterator[Any]:
    """Its own rows or cells, also where a content control wraps them."""
    for element in parent:
        yield from [element] if name(element) == kind else _within(element, kind)


def _first(looks: list[Any], path: str) -> str | None:
    return next((found for each in looks if (found := value(each, path)) is not None), None)


def _level(looks: list[Any]) -> int:
    for each in looks:
        if (outline := value(each, "pPr/outlineLvl")) is not None:
            return (int(outline) + 1) % 10
        if found := _HEADING_STYLE.fullmatch(value(each, "name") or ""):
            return int(found[1])
    return 0
