"""Lets `**注意：**这是重点` be bold. CommonMark wants a space beside the colon's asterisks, and Chinese has none.

The rule follows the proposal "CommonMark CJK-friendly amendments".
"""

from unicodedata import east_asian_width

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis


def in_chinese(markdown: MarkdownIt) -> None:
    markdown.inline.ruler.at("emphasis", _tokenize)


def _tokenize(state: StateInline, silent: bool) -> bool:
    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1] if start else " ", state.src[state.pos] if state.pos < state.posMax else " "
    if state.src[start] == "*" and any(east_asian_width(each) in "WF" for each in (before, after)):
        for asterisk in state.delimiters[known:]:
            asterisk.open, asterisk.close = not after.isspace(), not before.isspace()
    return True
