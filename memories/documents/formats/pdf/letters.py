"""A page's characters, as the ones that a person would type to find them."""

import re
import unicodedata
from collections.abc import Iterator
from ctypes import c_double
from itertools import groupby
from typing import Any, NamedTuple

from pypdfium2 import raw

from memories.documents import notation
from memories.documents.formats.columns import Cell, Line
from memories.documents.splitting import HAN

# Of a line's height. A space has about a quarter of it, or half in a typewriter's font.
COLUMN_GAP = 0.62
_BROKEN_CHINESE_LINE = re.compile(rf"(?<=[{HAN}，、])[ ]?\n(?=[{HAN}])")
# Ligatures, and the radicals and variants that some fonts give for whole characters.
_LOOK_ALIKES = re.compile("[\ufb00-\ufb06\u2e80-\u2fd5\uf900-\ufad9]")
# Unicode's normal forms leave these, of the block CJK Radicals Supplement, as they are.
_RADICALS = str.maketrans(
    "⺁⺇⺎⺏⺐⺒⺓⺛⺜⺝⺞⺠⺩⺪⺫⺬⺮⺯⺰⺶⺷⺸⺹⺺⺻⺼⺽⻁⻃⻄⻅⻆⻇⻈⻉⻋⻐⻑⻒⻓⻔⻗⻘⻙⻚⻛⻜⻝⻠⻡⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲",
    "厂几兀尣尢巳幺旡日月歺民王疋目示竹糹纟羊羊羊耂肀聿肉臼虎覀西见角角讠贝车钅長镸长门雨青韦页风飞食饣首马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀",
)
# PDFium's marks for a hyphen at a line's end.
_HYPHENS = str.maketrans({"\x02": "-", "\ufffe": "-", "\r": None})


class _Word(NamedTuple):
    # Before it.
    space: str
    text: str
    left: float
    bottom: float
    right: float
    top: float


def characters(text: Any) -> list[str]:
    found = [chr(min(raw.FPDFText_GetUnicode(text, at), 0x10FFFF)) for at in range(text.count_chars())]
    base = None
    for at, character in enumerate(found):
        if base is not None and character in "0123456789-−+" and _is_raised(text, at, base):
            # PDFium takes the step up for a new line.
            found[base + 1 : at + 1] = [
                *(each.strip() for each in found[base + 1 : at]),
                notation.superscript(character),
            ]
        elif not character.isspace():
            base = at
    return found


def unmapped(text: Any, found: list[str]) -> int:
    return sum(raw.FPDFText_HasUnicodeMapError(text, at) == 1 and not each.isascii() for at, each in enumerate(found))


def lines(text: Any, found: list[str]) -> list[Line]:
    """PDFium can break a row after each cell, and that is undone."""
    result: list[list[_Word]] = []
    for word in _words(text, found):
        before = result[-1][-1] if result else None
        is_beside = before and word.bottom < (before.bottom + before.top) / 2 < word.top and word.left > before.right
        if not before or ("\n" in word.space and not is_beside):
            result.append([])
        result[-1].append(word)
    # A field without a label comes after the page's own characters, and has no place.
    return [*map(_line, result), *(Line(each.strip(), []) for each in found[text.count_chars() :])]


def _words(text: Any, found: list[str]) -> Iterator[_Word]:
    space = ""
    for is_space, run in groupby(range(text.count_chars()), lambda at: found[at].isspace()):
        places = list(run)
        written = "".join(found[at] for at in places)
        if is_space:
            space = written
        else:
            left, bottom, _right, top = text.get_charbox(places[0], loose=True)
            yield _Word(space, written, left, bottom, text.get_charbox(places[-1], loose=True)[2], top)


def _line(words: list[_Word]) -> Line:
    """In cells, which gaps wider than a space part."""
    cells: list[Cell] = []
    for word in words:
        if cells and word.left - cells[-1].right < COLUMN_GAP * (word.top - word.bottom):
            cells[-1] = Cell(f"{cells[-1].text} {word.text}", cells[-1].left, max(word.right, cells[-1].right))
        else:
            cells.append(Cell(word.text, word.left, word.right))
    written = words[0].text + "".join((" " if "\n" in each.space else each.space) + each.text for each in words[1:])
    return Line(written, cells, -max(each.top for each in words), -min(each.bottom for each in words))


def tidied(text: str) -> str:
    text = text.translate(_HYPHENS).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    text = _LOOK_ALIKES.sub(lambda each: unicodedata.normalize("NFKC", each.group()).translate(_RADICALS), text)
    return _BROKEN_CHINESE_LINE.sub("", text)


def _is_raised(text: Any, at: int, base: int) -> bool:
    """Smaller than the character before it, close after it, and above its line."""
    left, bottom, _right, top = text.get_charbox(at, loose=True)
    _left, base_bottom, base_right, base_top = text.get_charbox(base, loose=True)
    size = base_top - base_bottom
    if top - bottom > 0.9 * size or not -0.2 * size < left - base_right < 0.4 * size * min(at - base, 4):
        return False
    return 0.15 * size < _baseline(text, at) - _baseline(text, base) < 0.7 * size


def _baseline(text: Any, at: int) -> float:
    x, y = c_double(), c_double()
    raw.FPDFText_GetCharOrigin(text, at, x, y)
    return y.value
