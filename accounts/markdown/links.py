"""Bare addresses become links. One ends where Chinese goes on, with no space between."""

import re

from linkify_it.main import Match
from markdown_it import MarkdownIt

_HOST = r"[\w-]{1,63}(?:\.[\w-]{1,63}){0,9}(?::\d{1,5})?"
_PART = r"[\w!#$%&'*+,./:;=?@~-]|\([\w%,.-]{0,99}\)|(?<=[/=])[\u3400-\u9fff]{1,40}"
_ADDRESS = rf"{_HOST}(?:[/?#](?:{_PART}){{0,2000}}(?<![.,;:!?'*~]))?"


def bare(markdown: MarkdownIt) -> None:
    assert markdown.linkify
    # Or "setup.py" and "README.md" would be addresses in Paraguay and Moldova.
    markdown.linkify.set({"fuzzy_link": False, "fuzzy_email": False})
    markdown.linkify.add("http:", {"validate": re.compile(f"^//{_ADDRESS}", re.ASCII)})
    markdown.linkify.add("www.", {"validate": re.compile(f"^{_ADDRESS}", re.ASCII), "normalize": _with_scheme})


def _with_scheme(_linkify: object, link: Match) -> None:
    link.url = f"https://{link.url}"
