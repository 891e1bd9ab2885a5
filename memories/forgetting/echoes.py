"""Tells whether a reply repeats deleted words. In doubt it says yes: a withdrawn reply can still be read in its log."""

import re
import unicodedata
from functools import cache
from pathlib import Path

import rjieba
import Stemmer

_CHINESE = re.compile(r"[\u3400-\u9fff]+")
# Letters and digits part, so that K4719 repeats K-4719.
_WORD = re.compile(r"\d+|[^\W\d_\u3400-\u9fff]+")


def marks(text: str) -> set[str]:
    """The names, numbers and distinctive words of a text."""
    return {word for word in words(text) if len(word) > 1} - _everyday()


def words(text: str) -> set[str]:
    plain = _plain(text)
    chinese = {word for run in _CHINESE.findall(plain) for word in rjieba.cut_for_search(run)}
    return chinese | set(Stemmer.Stemmer("english").stemWords(_WORD.findall(plain)))


def repeated(wanted: set[str], text: str) -> set[str]:
    """Those of the marks that the text holds. Chinese is matched as a substring, since context changes its cuts."""
    plain = _plain(text)
    return (wanted & words(text)) | {mark for mark in wanted if _CHINESE.match(mark) and mark in plain}


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


@cache
def _everyday() -> set[str]:
    listed = Path(__file__).with_name("everyday_words.txt").read_text(encoding="utf-8")
    return words(listed) | set(listed.split())
