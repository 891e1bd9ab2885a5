"""Reads the text in a picture, English and Chinese, with RapidOCR. Its models come in its package."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from statistics import median
from typing import Any

import numpy as np
import onnxruntime
from PIL import Image
from rapidocr import RapidOCR

from memories.documents.formats import pdf
from memories.documents.formats.columns import Cell, Line, Pages
from memories.documents.formats.pdf import letters
from memories.documents.formats.photo import LONGEST_SIDE, WIDTH
from memories.documents.sections import Section
from memories.documents.splitting import HAN

# A long screenshot is read in strips that overlap by more than a line.
STRIP, OVERLAP = 2400, 200
# Text that is the right way up scores well over this.
SURE = 0.9
LEAST_SCORE = 0.6
THREADS = 2
NUDGES = (0, 0.01, -0.01, 0.02, -0.02)


@dataclass(frozen=True)
class Found:
    """A stretch of one line. Its corners go clockwise from the top left."""

    text: str
    score: float
    corners: np.ndarray

    @property
    def along(self) -> np.ndarray:
        return self.corners[1] - self.corners[0]

    @property
    def height(self) -> float:
        return math.dist(self.corners[0], self.corners[3])


def sections(scan: bytes, pages: list[int]) -> Iterator[list[Section]]:
    """Those of each page."""
    onnxruntime.disable_telemetry_events()
    # The whole page is turned instead of each line, which would leave the lines in the wrong order.
    settings = {"Global.use_cls": False, "Global.text_score": 0.0}
    engine = RapidOCR(params=settings | {"EngineConfig.onnxruntime.intra_op_num_threads": THREADS})
    layout = Pages(_unspaced)
    if scan.startswith(b"\xff\xd8"):
        yield layout.sections(list(_lines(engine, Image.open(io.BytesIO(scan)))), None)
        return
    document = pdf.opened(scan)
    for number in pages:
        with closing(document[number - 1]) as page:
            typed = _bare(letters.tidied("".join(line.text for line in pdf.typed(document, page))))
            image = page.render(min(WIDTH / min(page.get_size()), LONGEST_SIDE / max(page.get_size()))).to_pil()
        yield layout.sections([line for line in _lines(engine, image) if _bare(line.text) not in typed], number)


def _bare(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _lines(engine: Any, image: Image.Image) -> Iterator[Line]:
    found = _find(engine, image)
    if sum(len(each.text) * (1 if each.height > 1.5 * math.hypot(*each.along) else -1) for each in found) > 0:
        image = image.rotate(90, expand=True)
        found = _find(engine, image)
    if found and _score(found) < SURE:
        found = max(found, _find(engine, image.rotate(180)), key=_score)
    return _in_order([each for each in found if each.score >= LEAST_SCORE and each.text.strip()])


def _score(found: list[Found]) -> float:
    return sum(each.score for each in found) / max(len(found), 1)


def _find(engine: Any, image: Image.Image) -> list[Found]:
    found = []
    step = image.height if image.height <= max(1.5 * image.width, STRIP) else min(STRIP, max(image.width, 800))
    for top in range(0, image.height, step):
        start = max(top - OVERLAP, 0)
        result = engine(image.crop((0, start, image.width, min(top + step + OVERLAP, image.height))))
        for at, text in enumerate(getattr(result, "txts", None) or ()):
            corners = result.boxes[at] + np.array([0, start])
            if top <= corners[:, 1].mean() < top + step:
                found.append(Found(text, result.scores[at], corners))
    return found


def _in_order(found: list[Found]) -> Iterator[Line]:
    """Stretches that are level, once the page's tilt is taken out, are one line: a label and its value, or a row."""
    if not found:
        return
    longest = sorted(found, key=lambda each: -each.along[0])[: len(found) // 2 + 1]
    guess = median(each.along[1] / max(each.along[0], 1) for each in longest)
    # A short stretch, such as a table's cell, is found without its tilt. The right one gives the fewest lines.
    slope = min((guess + nudge for nudge in NUDGES), key=lambda each: len(_level_with(found, each)))
    for line in _level_with(found, slope):
        line.sort(key=lambda each: each.corners[0][0])
        middle, reach = _level(line[0], slope), line[0].height / 3
        yield Line(_joined(line), [_cell(each, slope) for each in line], middle - reach, middle + reach)


def _level(found: Found, slope: float) -> float:
    x, y = found.corners.mean(axis=0)
    return y - slope * x


def _level_with(found: list[Found], slope: float) -> list[list[Found]]:
    level = partial(_level, slope=slope)
    lines: list[list[Found]] = []
    for each in sorted(found, key=level):
        if not lines or level(each) - level(lines[-1][0]) > min(each.height, lines[-1][0].height) / 2:
            lines.append([])
        lines[-1].append(each)
    return lines


def _cell(found: Found, slope: float) -> Cell:
    """A found stretch has a margin around it, which can reach into the next column."""
    left, right = (x + slope * y for x, y in found.corners[:2])
    return Cell(found.text, left + found.height / 4, right - found.height / 4)


def _joined(line: list[Found]) -> str:
    text = line[0].text
    for before, each in pairwise(line):
        is_column = each.corners[0][0] - before.corners[1][0] > 1.5 * each.height
        text += (" | " if is_column else " ") + each.text
    return text


def _unspaced(text: str) -> str:
    return re.sub(f"(?<=[{HAN}]) (?=[{HAN}])", "", text)
