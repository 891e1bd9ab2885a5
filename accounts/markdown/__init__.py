"""Replies as HTML. Raw HTML stays text, and an image becomes a link, so that a reply can load nothing."""

from functools import lru_cache

from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from accounts.markdown import emphasis, formulas, links

LONGEST_HIGHLIGHTED = 20_000


def to_html(text: str) -> SafeString:
    return mark_safe(_markdown.render(text))


@lru_cache(maxsize=64)
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return None


def _highlighted(code: str, language: str, _attributes: str) -> str:
    lexer = _lexer(language) if language and len(code) <= LONGEST_HIGHLIGHTED else None
    return highlight(code, lexer, HtmlFormatter(nowrap=True)) if lexer else ""


def _tame(state: StateCore) -> None:
    for token in state.tokens:
        # The content security policy forbids the style attribute that aligns a table's column.
        if style := token.attrs.pop("style", None):
            token.attrs["class"] = str(style).replace("text-align:", "align-")
        if token.type in ("table_open", "fence", "code_block"):
            token.attrs["tabindex"] = "0"
        if token.children:
            token.children = [each for child in token.children for each in _without_image(child)]
            for child in token.children:
                if child.type == "link_open":
                    child.attrs |= {"rel": "noopener noreferrer nofollow", "target": "_blank"}


def _without_image(token: Token) -> list[Token]:
    if token.type != "image":
        return [token]
    address = token.attrs["src"]
    label = Token("text", "", 0, content=token.content or str(address))
    return [Token("link_open", "a", 1, attrs={"href": address}), label, Token("link_close", "a", -1)]


_markdown = MarkdownIt("js-default", {"breaks": True, "highlight": _highlighted, "linkify": True, "tasklists": True})
_markdown.use(emphasis.in_chinese).use(formulas.as_mathml).use(links.bare)
_markdown.core.ruler.push("tame", _tame)
