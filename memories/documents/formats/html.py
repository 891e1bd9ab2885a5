"""A web page, without its scripts, styles and menus."""

import re
from collections.abc import Iterator

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement, PreformattedString

from memories.documents.sections import Section, under_headings

UNSEEN = {"script", "style", "template", "noscript", "nav", "title", "svg", "iframe", "button", "select"}
HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = {*HEADINGS, "p", "div", "li", "tr", "pre", "blockquote", "section", "article", "dt", "dd", "caption", "table"}
BLOCKS |= {"header", "footer", "aside", "main", "figcaption", "summary", "ul", "ol", "hr", "address"}
_HIDDEN = re.compile(r"display\s*:\s*none")


def sections(text: str) -> Iterator[Section]:
    return under_headings(_blocks(BeautifulSoup(text, "lxml")))


def _blocks(page: Tag) -> Iterator[tuple[int, str]]:
    """Walks with a stack of its own, since a page can nest deeper than Python recurses. None closes a block."""
    stack: list[PageElement | None] = [None, page]
    words: list[str] = []
    while stack:
        node = stack.pop()
        if node is None or (isinstance(node, Tag) and node.name in BLOCKS):
            yield 0, re.sub(r" *\n *", "\n", re.sub(" +", " ", "".join(words))).strip(" |\n")
            words = []
        if isinstance(node, NavigableString) and not isinstance(node, PreformattedString):
            words.append(re.sub(r"\s+", " ", node))
        if not isinstance(node, Tag) or _is_unseen(node):
            continue
        if node.name in HEADINGS:
            yield HEADINGS[node.name], " ".join(node.get_text().split()).rstrip("¶ ")
        elif node.name == "pre":
            yield 0, node.get_text()
        else:
            words.append({"br": "\n", "td": " | ", "th": " | "}.get(node.name, ""))
            stack += [None] if node.name in BLOCKS else []
            stack += reversed(node.contents)


def _is_unseen(tag: Tag) -> bool:
    return tag.name in UNSEEN or tag.has_attr("hidden") or bool(_HIDDEN.search(str(tag.get("style", ""))))
