"""Writes in plain text what a format shows by position or a line through it, so that 10³ does not become 103."""

import re

_PLAIN = "0123456789+-−=()"
_UP = str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾")
_DOWN = str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")
# These read rightly on the line: 1st, Acme®, a reference as [3].
_HARMLESS = re.compile(r"\s*(?:st|nd|rd|th|\[.*\])\s*|\W*", re.I)


def superscript(text: str) -> str:
    return _moved(text, _UP, "^")


def subscript(text: str) -> str:
    return _moved(text, _DOWN, "_")


def struck(text: str) -> str:
    """Not translated, since it is stored and goes into prompts."""
    return f"[struck out: {text.strip()}]{' ' * text[-1].isspace()}" if text.strip() else text


def ticked(is_ticked: bool) -> str:
    return "[x]" if is_ticked else "[ ]"


def _moved(text: str, table: dict[int, int], mark: str) -> str:
    if set(text) <= {*_PLAIN, *" ,."}:
        return text.translate(table)
    return text if _HARMLESS.fullmatch(text) else f"{mark}({text})"
