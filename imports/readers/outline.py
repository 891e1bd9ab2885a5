"""The statements of a list, each with the headings and the outer bullets that it stands under."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

from django.utils.translation import gettext as _

from imports.items import LeftOut
from imports.readers import people
from memories.ledger import LONGEST_FACT

_BULLET = re.compile(r"[-*+]\s+|[•·▪◦–]\s*|\d{1,5}[.)]\s+|\d{1,5}[、）]\s*|(?=\[[ xX]\]\s|[☐☑☒✅✓✔])")
_MARKED = re.compile(r"(#{1,6})\s+(.*)")
_EMPHASISED = re.compile(r"(\*\*?|__?)([^*_]+)\1([:：]?)|【([^【】]+)】")
_BOLD = re.compile(r"\*\*([^*]+)\*\*")
_RULE = re.compile(r"[-=*_`~|:\s]+|```\w*")
_NAMING = re.compile(r"(?i)(?:name|姓名|名字) ?[:：] ?(.{1,40})")
# These say nothing about the lines below them.
_GENERAL = re.compile(
    r"(?i)(?:(?:my|saved|other|general) )?(?:memory|memories|facts?|notes?|list)|(?:facts |notes )?about me|me|profile"
    r"|(?:我的)?(?:记忆|記憶|事实|事實|笔记|筆記|备注|備註)|关于我|關於我|我"
)
# Markdown's headings have ranks 1 to 6. A line is closed by the next one of its own rank or a lower.
BOLD, LABEL, ITEM = 7, 8, 9
DEEPEST = 8


@dataclass
class Line:
    number: int
    text: str
    # Not 0 if the line is written like a heading.
    rank: int = 0
    is_bulleted: bool = False
    indent: int = 0
    after_gap: bool = False

    @property
    def is_sentence(self) -> bool:
        is_long = len(self.text.split()) > 4 or (not self.text.isascii() and max(map(len, self.text.split())) > 10)
        said = people.is_first_person(self.text) and not re.fullmatch(
            r"(?i)(?:my|our) \w+(?: \w+)?|我的?\w{1,3}", self.text
        )
        return not is_general(self.text) and (is_long or said or self.text[-1] in ".!?。！？")


@dataclass(frozen=True)
class Statement:
    text: str
    under: tuple[str, ...]


@dataclass
class Open:
    line: Line
    rank: int
    first_below: Line


def statements(text: str) -> Iterator[Statement | LeftOut]:
    above: list[Open] = []
    has_blocks = sum(_may_head_block(*pair) for pair in _with_next(text)) > 1
    for line, below in _with_next(text):
        heads_block = has_blocks and _may_head_block(line, below)
        rank = _rank(line, below, heads_block)
        while above and _closes(line, rank, above[-1]):
            above.pop()
        is_heading = rank < ITEM or (below.indent > line.indent and bool(below.text))
        holds_more = is_heading and bool(below.text) and not 0 < below.rank <= min(rank, BOLD)
        under = tuple(each.line.text for each in above if not is_general(each.line.text))[-DEEPEST:]
        place = _("line %(line)d") % {"line": line.number}
        if re.fullmatch("~~.+~~", line.text):
            yield LeftOut(reason=_("The line is struck out."), name=place, outcome="passed_over", is_memory=True)
        elif (is_general(line.text) and not line.is_bulleted) or (
            rank < BOLD and not holds_more and not line.is_sentence
        ):
            reason = _("The heading says nothing about the lines below it.")
            yield LeftOut(reason=reason, name=place, outcome="passed_over", is_memory=True)
        elif not holds_more or (line.is_sentence and not line.rank):
            yield Statement(line.text, under)
        if holds_more:
            line.text = naming[1] if (naming := _NAMING.fullmatch(line.text)) else line.text
            above.append(Open(line, rank, below))


def is_general(heading: str) -> bool:
    return bool(_GENERAL.fullmatch(heading))


def lines(text: str) -> Iterator[Line]:
    """Without bullets and rules. A line that a bullet wraps onto is joined to it, and a table's cells are labelled."""
    held, after_gap, columns = None, True, list[str]()
    for number, written in people.lines_of(text):
        words = written.strip().strip("\ufeff")
        if not words or _RULE.fullmatch(words):
            if held and not after_gap and not held.is_bulleted and re.fullmatch("={3,}|-{3,}", words):
                held.rank = 0 if held.is_sentence else 1 if words[0] == "=" else 2
            after_gap = after_gap or "|" not in words
            continue
        cells = [cell.strip() for cell in words.strip("|").split("|")] if words.startswith("|") else []
        if cells and not columns:
            columns = cells
            continue
        columns = columns if cells else []
        labelled = (
            f"{name}: {cell}" for name, cell in zip(chain(columns, ["…"] * len(cells)), cells, strict=False) if cell
        )
        line = _line(number, "; ".join(labelled) or words)
        line.indent, line.after_gap = len(written.expandtabs(4)) - len(written.expandtabs(4).lstrip()), after_gap
        if held and _wraps_onto(held, line):
            held.text += f" {words}"
        elif line.text:
            if held:
                yield held
            held, after_gap = line, False
    if held:
        yield held


def _wraps_onto(bullet: Line, line: Line) -> bool:
    """One word is a name, and does not wrap."""
    is_below = line.indent > bullet.indent and not (line.after_gap or line.is_bulleted)
    is_long = " " in bullet.text or len(bullet.text) > 10
    return bullet.is_bulleted and not bullet.rank and is_below and is_long and len(bullet.text) <= LONGEST_FACT


def _line(number: int, words: str) -> Line:
    bullet = _BULLET.match(words)
    words, rank = words[bullet.end() if bullet else 0 :], 0
    if marked := _MARKED.fullmatch(words):
        words, rank = marked[2].rstrip(" #"), len(marked[1])
    if emphasised := _EMPHASISED.fullmatch(words):
        words, rank = emphasised[4] or emphasised[2] + emphasised[3], rank or BOLD
    if words.endswith((":", "：")):
        rank = rank or LABEL
    return Line(number, _BOLD.sub(r"\1", words).rstrip(":：").strip(), rank, bool(bullet))


def _with_next(text: str) -> Iterator[tuple[Line, Line]]:
    return pairwise(chain(lines(text), [Line(0, "", after_gap=True)]))


def _may_head_block(line: Line, below: Line) -> bool:
    """A name alone on a line, above lines without bullets."""
    is_name = _NAMING.fullmatch(line.text) or (
        " " not in line.text and len(line.text) <= (20 if line.text.isascii() else 4)
    )
    return bool(is_name) and line.after_gap and not (line.is_bulleted or below.after_gap)


def _rank(line: Line, below: Line, heads_block: bool) -> int:
    if line.is_bulleted:
        return ITEM
    if line.rank:
        return ITEM if line.rank == BOLD and line.is_sentence and not below.is_bulleted else line.rank
    heads_bullets = below.is_bulleted and not line.is_sentence and not re.match(r"\[[ xX]\]", line.text)
    return LABEL if heads_block or heads_bullets or is_general(line.text) else ITEM


def _closes(line: Line, rank: int, outer: Open) -> bool:
    if outer.rank == ITEM:
        return rank < LABEL or line.indent <= outer.line.indent
    if rank <= outer.rank:
        return rank < LABEL or line.indent <= outer.line.indent
    if outer.rank < LABEL or line is outer.first_below or line.indent > outer.line.indent:
        return False
    # A label holds the bullets or the block below it.
    first = outer.first_below
    return not line.is_bulleted and (first.is_bulleted or (line.after_gap and not first.after_gap))
