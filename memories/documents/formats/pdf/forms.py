"""Puts what was filled in on a page beside its label. Neither a field nor a typed note is part of the page's text."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from pypdfium2 import raw

from memories.documents import notation

TICKS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
# How far from a field its label can be, in points.
NEAR, FAR = 20, 300


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def is_level_with(self, other: "Box") -> bool:
        return self.bottom <= (other.bottom + other.top) / 2 <= self.top


@dataclass(frozen=True)
class Field:
    box: Box
    name: str
    value: str
    is_tick: bool = False


def fill_in(characters: list[str], text: Any, page: Any, form: Any) -> None:
    if not (fields := sorted(_fields(page, form), key=lambda field: (-field.box.top, field.box.left))):
        return
    printed = {at: Box(*text.get_charbox(at)) for at, each in enumerate(characters) if each.strip()}
    for field in (field for field in fields if field.value):
        level = {at: box for at, box in printed.items() if field.box.is_level_with(box)}
        after = [at for at, box in level.items() if -2 <= box.left - field.box.right <= NEAR]
        if field.is_tick and after:
            first = min(after, key=lambda at: level[at].left)
            characters[first] = f"{field.value} {characters[first]}"
        elif (label := _label(field, fields, level, printed)) is not None:
            characters[label] += f" {field.value} "
        else:
            characters.append(f"\n{field.name}: {field.value}" if field.name else f"\n{field.value}")


def _label(field: Field, fields: list[Field], level: dict[int, Box], printed: dict[int, Box]) -> int | None:
    """Its last character: to the left with no other field between, or else just above."""
    box = field.box
    others = [each.box.right for each in fields if box.is_level_with(each.box) and each.box.right <= box.left + 2]
    start = max([box.left - FAR, *others])
    before = [at for at, each in level.items() if start - 2 <= each.left < box.left]
    last = max(before, key=lambda at: level[at].right, default=None)
    if last is not None and box.left - level[last].right <= NEAR:
        return last
    above = {
        at: each
        for at, each in printed.items()
        if box.left - 4 <= each.left < box.right and -2 <= each.bottom - box.top <= NEAR / 2
    }
    opens_above = above and min(each.left for each in above.values()) < box.left + NEAR / 2
    runs_on = above and (at := min(above) - 1) in printed and printed[at].left < box.left - 4
    if above and (last is None or (opens_above and not runs_on)):
        return max(above, key=lambda at: above[at].right)
    return last


def _fields(page: Any, form: Any) -> Iterator[Field]:
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        note, rect = raw.FPDFPage_GetAnnot(page, number), raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(note, rect)
        box = Box(*(pick(pair) for pick in (min, max) for pair in ((rect.left, rect.right), (rect.bottom, rect.top))))
        kind = None if raw.FPDFAnnot_GetFlags(note) & raw.FPDF_ANNOT_FLAG_HIDDEN else raw.FPDFAnnot_GetSubtype(note)
        if kind == raw.FPDF_ANNOT_FREETEXT:
            yield Field(box, "", _string(raw.FPDFAnnot_GetStringValue, note, b"Contents"))
        elif kind == raw.FPDF_ANNOT_WIDGET:
            yield _field(form, note, box)
        raw.FPDFPage_CloseAnnot(note)


def _field(form: Any, note: Any, box: Box) -> Field:
    kind = raw.FPDFAnnot_GetFormFieldType(form, note) if form else -1
    # Some programs that join or split PDFs keep the fields, and lose the list of them.
    if kind == -1:
        name, value = (_string(raw.FPDFAnnot_GetStringValue, note, key) for key in (b"T", b"V"))
        return Field(box, name, value)
    name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, note)
    name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, note)
    if kind in TICKS:
        return Field(box, name, notation.ticked(raw.FPDFAnnot_IsChecked(form, note)), is_tick=True)
    options = range(raw.FPDFAnnot_GetOptionCount(form, note) if kind in CHOICES else 0)
    chosen = (at for at in options if raw.FPDFAnnot_IsOptionSelected(form, note, at))
    labels = ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, note, at) for at in chosen)
    return Field(box, name, labels or _string(raw.FPDFAnnot_GetFormFieldValue, form, note))


def _string(get: Callable[..., int], *arguments: object) -> str:
    size = get(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "ignore").split())
