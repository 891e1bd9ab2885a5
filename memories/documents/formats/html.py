"""A web page as a person reads it: without its scripts, styles and menus, and with what they could unfold."""

import re
from collections.abc import Iterator

from bs4 import BeautifulSoup, Tag
from bs4.dammit import EncodingDetector
from bs4.element import NavigableString, PageElement, PreformattedString

from memories.documents import notation
from memories.documents.decoding import decoded
from memories.documents.sections import Block, Section, under_headings
from memories.documents.tables import Table

UNSEEN = {"script", "style", "template", "noscript", "nav", "title", "svg", "iframe", "datalist"}
HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = {*HEADINGS, "p", "div", "li", "tr", "pre", "blockquote", "section", "article", "dt", "dd", "caption", "table"}
BLOCKS |= {"header", "footer", "aside", "main", "figcaption", "summary", "ul", "ol", "hr", "address", "legend"}
BLOCKS |= {"form", "fieldset", "details", "center"}
UNREAD_INPUTS = {"hidden", "password", "submit", "button", "reset", "image", "file"}
LARGEST_SPAN = 100
_HIDDEN = re.compile(r"display\s*:\s*none")
_STRUCK = re.compile(r"text-decoration[^;]{0,99}line-through")
_FOLDED = re.compile("accordion|collaps|faq|answer|tab-?pane|^region$", re.I)


def parts(data: bytes, declared: str | None = None) -> Iterator[Section]:
    declared = declared or EncodingDetector.find_declared_encoding(data[:65536], True, search_entire_document=True)
    page = BeautifulSoup(decoded(data, declared), "lxml")
    _unfold(page)
    return under_headings(_blocks(page))


def _unfold(page: Tag) -> None:
    """An answer that a tap would show is part of the page."""
    tags = page.find_all(True)
    opened = {name for tag in tags for name in str(tag.get("aria-controls", "")).split()}
    for tag in filter(_is_hidden, tags):
        looks = [*tag.get_attribute_list("class"), *tag.get_attribute_list("role")]
        is_folded = tag.get("id") in opened or any(_FOLDED.search(each or "") for each in looks)
        before = tag.find_previous_sibling(True)
        if is_folded or tag.get("hidden") == "until-found" or (before and _asks(before)):
            del tag["hidden"], tag["style"]


def _asks(tag: Tag) -> bool:
    return tag.get_text().rstrip().endswith(("?", "？"))


def _blocks(page: Tag, *, in_cell: bool = False) -> Iterator[Block]:
    """Walks with a stack of its own, since a page can nest deeper than Python recurses. None closes a block."""
    stack: list[PageElement | None] = [None, *reversed(page.contents)]
    words: list[str] = []
    while stack:
        node = stack.pop()
        if node is None or (isinstance(node, Tag) and node.name in BLOCKS):
            text = re.sub(r" ?\n ?", "\n", re.sub(" +", " ", "".join(words))).strip(" |\n")
            # An item's number waits for the paragraph inside it.
            if node is None or not re.fullmatch(r"\d+\.", text):
                yield 0, text
                words = []
        if isinstance(node, NavigableString) and not isinstance(node, PreformattedString):
            words.append(re.sub(r"\s+", " ", node))
        if not isinstance(node, Tag) or _is_unseen(node):
            continue
        if (inline := _inline(node)) is not None:
            words.append(inline)
            stack += [None] if node.name in BLOCKS else []
        elif node.name in HEADINGS:
            yield HEADINGS[node.name], _text(node).rstrip("¶ ")
        elif node.name == "pre":
            yield 0, node.get_text()
        elif node.name == "table" and not in_cell and _holds_data(node):
            yield from ((0, _text(caption)) for caption in node.find_all("caption"))
            yield _table(node)
        else:
            if node.name == "ol":
                _number(node)
            words.append({"br": "\n", "td": " | ", "th": " | "}.get(node.name, ""))
            stack += [None] if node.name in BLOCKS else []
            stack += reversed(node.contents)


def _text(tag: Tag) -> str:
    return " ".join(word for each in _blocks(tag, in_cell=True) if isinstance(each, tuple) for word in each[1].split())


def _inline(tag: Tag) -> str | None:
    """What stands for a tag whose meaning is not in its words alone."""
    if _is_struck(tag):
        return f" {notation.struck(_text(tag))} "
    if tag.name in ("sup", "sub"):
        return (notation.superscript if tag.name == "sup" else notation.subscript)(_text(tag))
    if tag.name == "select":
        chosen = tag.find_all("option", selected=True) or ([] if tag.has_attr("multiple") else tag("option", limit=1))
        return f" {', '.join(map(_text, chosen))} "
    if tag.name == "textarea":
        return f" {tag.get_text()} "
    if tag.name == "input":
        kind = str(tag.get("type", "")).lower()
        value = notation.ticked(tag.has_attr("checked")) if kind in ("checkbox", "radio") else tag.get("value", "")
        return "" if kind in UNREAD_INPUTS else f" {value} "
    return None


def _number(items: Tag) -> None:
    number = _whole(items, "start", 1)
    for item in items.find_all("li", recursive=False):
        number = _whole(item, "value", number)
        item.insert(0, f"{number}. ")
        number += 1


def _whole(tag: Tag, attribute: str, default: int) -> int:
    value = str(tag.get(attribute, "")).strip()
    return int(value) if value.isdecimal() and len(value) < 10 else default


def _holds_data(table: Tag) -> bool:
    """Mail and older pages lay themselves out with tables."""
    if table.get("role") == "presentation" or table.find("table"):
        return False
    return bool(table.find("th")) or (len(table("tr", limit=2)) > 1 and not table.find(list(HEADINGS)))


def _table(table: Tag) -> Table:
    lines = [row for row in table.find_all("tr") if not _is_unseen(row)]
    grid: list[dict[int, str]] = [{} for _line in lines]
    for at, line in enumerate(lines):
        column = 0
        for cell in (each for each in line.find_all(["td", "th"]) if not _is_unseen(each)):
            while column in grid[at]:
                column += 1
            text = notation.struck(_text(cell)) if _is_struck(cell) or _is_struck(line) else _text(cell)
            across, down = (min(_whole(cell, span, 1) or 1, LARGEST_SPAN) for span in ("colspan", "rowspan"))
            for row in grid[at : at + down]:
                row.update(dict.fromkeys(range(column, column + across), text))
    header_rows = next((at for at, line in enumerate(lines) if line.find("td") and not line.find_parent("thead")), 1)
    return Table([[row.get(at, "") for at in range(max(row, default=-1) + 1)] for row in grid], header_rows)


def _is_struck(tag: Tag) -> bool:
    return tag.name in ("del", "s", "strike") or bool(_STRUCK.search(str(tag.get("style", ""))))


def _is_hidden(tag: Tag) -> bool:
    return tag.has_attr("hidden") or bool(_HIDDEN.search(str(tag.get("style", ""))))


def _is_unseen(tag: Tag) -> bool:
    if tag.name == "button":
        return not (tag.has_attr("aria-expanded") or _asks(tag) or tag.find_parent(list(HEADINGS)))
    return tag.name in UNSEEN or _is_hidden(tag)
