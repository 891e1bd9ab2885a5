"""LaTeX between dollar signs or escaped brackets, as MathML, which a browser shows without a script."""

import html
from collections.abc import Sequence
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

LONGEST = 2000
MOST_LINES = 40
CLOSING = {"$$": "$$", r"\[": r"\]", r"\(": r"\)", "$": "$"}
DISPLAYED = ("$$", r"\[")
# Those that shape a formula. LaTeX can also ask for a link, a style or a class.
ATTRIBUTES = frozenset(
    """accent accentunder columnalign columnlines columnspacing depth display displaystyle fence form height largeop
    linethickness lspace mathvariant maxsize minsize movablelimits notation rowlines rowspacing rspace scriptlevel
    separator stretchy width""".split()  # noqa: SIM905
)


def as_mathml(markdown: MarkdownIt) -> None:
    markdown.inline.ruler.before("escape", "formula", _inline)
    markdown.block.ruler.before("fence", "formula", _block, {"alt": ["paragraph"]})
    markdown.add_render_rule("formula", _render)


def _inline(state: StateInline, silent: bool) -> bool:
    if not (opening := next((each for each in CLOSING if state.src.startswith(each, state.pos)), "")):
        return False
    start, closing = state.pos + len(opening), CLOSING[opening]
    end = state.src.find(closing, start, min(start + LONGEST, state.posMax))
    if end <= start or not _is_formula(opening, state.src[start:end], state.src[end + 1 : end + 2]):
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.markup, token.content = opening, state.src[start:end]
    state.pos = end + len(closing)
    return True


def _is_formula(opening: str, latex: str, following: str) -> bool:
    """Pandoc's rule for dollar signs spares "$5 and $10". `\\[1\\]` is an escaped citation."""
    if opening == "$":
        return latex == latex.strip() and not (following.isalnum() and following.isascii()) and "`" not in latex
    return not (opening == r"\[" and latex.isdigit())


def _block(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """On lines of its own, where a line that starts with a minus is no list."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()

    if state.is_code_block(first) or (opening := line(first)) not in DISPLAYED:
        return False
    end = next((n for n in range(first + 1, min(last, first + MOST_LINES)) if line(n) == CLOSING[opening]), None)
    if end and not silent:
        token = state.push("formula", "math", 0)
        token.markup, token.content = opening, "\n".join(map(line, range(first + 1, end)))
        state.line = end + 1
    return bool(end)


def _render(_renderer: object, tokens: Sequence[Token], at: int, *_: object) -> str:
    return _mathml(tokens[at].markup, tokens[at].content)


def _mathml(opening: str, latex: str) -> str:
    try:
        formula = convert_to_element(latex, display="block" if opening in DISPLAYED else "inline")
    except Exception:  # noqa: BLE001  The converter's errors have no common class.
        return html.escape(f"{opening}{latex}{CLOSING[opening]}")
    for element in formula.iter():
        element.attrib = {name: value for name, value in element.attrib.items() if name in ATTRIBUTES}
        # It writes symbols as entities.
        element.text = element.text and html.unescape(element.text)
    return tostring(formula, encoding="unicode", short_empty_elements=False)
