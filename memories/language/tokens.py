"""Cuts English and Chinese into words, and stems them. The index holds its work, and must follow any change here."""

import re
import threading
import unicodedata
from collections.abc import Iterator

import rjieba
import Stemmer

from memories.language.script import HAN, simplified

_RUN = re.compile(rf"([{HAN}]+)|([^\W_{HAN}]+)")
_CONTRACTION = re.compile(r"\b(?:can|won|don|ain)['’]t\b|n['’]t\b|['’](?:s|m|d|ll|re|ve)\b")
_local = threading.local()


def plain(text: str) -> str:
    return simplified(unicodedata.normalize("NFKC", text).casefold())


def tokens(text: str, *, with_parts: bool = False) -> Iterator[str]:
    """In lower case and in order. `with_parts` adds the shorter words inside a long Chinese one."""
    cut = rjieba.cut_for_search if with_parts else rjieba.cut
    for chinese, other in _RUN.findall(_CONTRACTION.sub("", plain(text))):
        yield from cut(chinese) if chinese else [other]


def stems(words: list[str]) -> list[str]:
    # One for each thread, as PyStemmer requires. Its cache is off, so that no deleted word lingers there.
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english", 0)
    return _local.stemmer.stemWords(words)
