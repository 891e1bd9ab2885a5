"""Search terms, in English and Chinese. PostgreSQL does not segment Chinese, so this is done here."""

import re
import unicodedata

import rjieba
import Stemmer

LONGEST_TERM = 64
_RUN = re.compile(r"([\u3400-\u9fff]+)|([^\W_\u3400-\u9fff]+)")
_STOP_WORDS = "a an and are as at be do does for i in is it me my of on or s the to was what you 的 了 我 是 吗"
_STOP = set(_STOP_WORDS.split())


def terms(text: str) -> list[str]:
    stemmer = Stemmer.Stemmer("english")
    words: list[str] = []
    for chinese, other in _RUN.findall(unicodedata.normalize("NFKC", text).casefold()):
        words += rjieba.cut_for_search(chinese) if chinese else [other]
    return [stemmer.stemWord(word)[:LONGEST_TERM] for word in words if word not in _STOP]
