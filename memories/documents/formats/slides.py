"""PowerPoint's PPTX: each slide's title, text, tables, charts and notes. A slide is cited as a page."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import pptx
from lxml import etree

from memories.documents import notation
from memories.documents.sections import Block, Section, under_headings
from memories.documents.tables import Table


def parts(data: bytes) -> Iterator[Section]:
    for number, slide in enumerate(pptx.Presentation(io.BytesIO(data)).slides, 1):
        yield from (replace(section, page=number) for section in under_headings(_slide(slide)))


def _slide(slide: Any) -> Iterator[Block]:
    title = slide.shapes.title
    if title is not None:
        yield 1, _text(title.element)
    yield from _shapes(shape for shape in slide.shapes if shape != title)
    # SmartArt keeps its words in a part of its own.
    for link in slide.part.rels.values():
        if link.reltype.endswith("/diagramData"):
            yield 0, _text(etree.fromstring(link.target_part.blob, etree.XMLParser(resolve_entities=False)))
    if slide.has_notes_slide and slide.notes_slide.notes_placeholder is not None:
        yield 0, _text(slide.notes_slide.notes_placeholder.element)


def _shapes(shapes: Iterable[Any]) -> Iterator[Block]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if hasattr(shape, "shapes"):
            yield from _shapes(shape.shapes)
        elif getattr(shape, "has_table", False):
            yield _table(shape.table)
        elif getattr(shape, "has_chart", False):
            yield from map(_chart, shape.chart.plots)
        else:
            yield 0, _text(shape.element)


def _table(table: Any) -> Table:
    rows: list[list[str]] = []
    for row in table.rows:
        rows.append([])
        for at, cell in enumerate(row.cells):
            merged = rows[-1][-1] if cell._tc.hMerge else rows[-2][at] if cell._tc.vMerge else None
            rows[-1].append(merged or _text(cell._tc))
    return Table(rows)


def _chart(plot: Any) -> Table:
    columns = [
        [each.name, *("" if value is None else f"{value:.15g}" for value in each.values)] for each in plot.series
    ]
    return Table(list(zip(["", *plot.categories], *columns, strict=False)))


def _text(element: Any) -> str:
    lines = ("".join(map(_run, each.iterchildren("{*}r", "{*}fld", "{*}br"))) for each in element.iter("{*}p"))
    return "\n".join(filter(str.strip, lines))


def _run(run: Any) -> str:
    text, look = run.findtext("{*}t", "\n"), run.find("{*}rPr")
    if look is None or not text.strip():
        return text
    if (baseline := look.get("baseline", "0")).strip("0%"):
        text = notation.subscript(text) if baseline.startswith("-") else notation.superscript(text)
    return text if look.get("strike", "noStrike") == "noStrike" else notation.struck(text)
