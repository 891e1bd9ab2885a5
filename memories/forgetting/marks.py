"""A text's marks are its names, numbers and distinctive words. Whatever repeats one may give the text away."""

import re
from functools import cache
from pathlib import Path

import rjieba

from memories.language.attributes import topic
from memories.language.script import HAN
from memories.language.tokens import plain, stems, tokens
from memories.models import Record

LONGEST_CHINESE_MARK = 4

_CHINESE = re.compile(f"[{HAN}]+")
# Letters and digits part, so that K4719 repeats K-4719.
_PIECE = re.compile(r"\d+|\D+")
_LIST_NUMBER = re.compile(r"(?m)^\s*\d{1,2}(?:[.)] |、)")
_GROUPED_DIGITS = re.compile(r"\d+(?:[ ,.-]\d+)+")
_CAPITAL_ALONE = re.compile(r"(?<![A-Za-z\d'’-])[B-HJ-Z](?![A-Za-z\d'’-])")
_NAME_OR_NUMBER = re.compile(r"(?<!^)\b[A-Z][A-Za-z]+|\d+")
# Four digits or more, and not a year.
_CODE = re.compile(r"(?!(?:19|20)\d\d$)\d{4,}")


def of_text(text: str) -> set[str]:
    """One letter or character is a mark only where it names something: blood type B, or 虾."""
    nouns = {word for word, tag in rjieba.tag(" ".join(_CHINESE.findall(text))) if tag[0] == "n" and len(word) == 1}
    capitals = {letter.lower() for letter in _CAPITAL_ALONE.findall(text)}
    return ({word for word in words(text) if len(word) > 1 or word.isdigit()} | nouns | capitals) - _everyday()


def of_record(record: Record) -> set[str]:
    """A fact is given away by its value, and not by whose or what it is: "nuts", and not "allergic"."""
    if not (value := topic(record.attribute, record.value)):
        return of_text(record.text) - _whose(record)
    return (of_text(value) or words(value)) | specifics_of(record)


def specifics_of(record: Record) -> set[str]:
    return of_text(" ".join(_NAME_OR_NUMBER.findall(record.text))) - _whose(record)


def only_rewords(version: Record, original: Record) -> bool:
    """It repeats the original's code, and has no name or number of its own."""
    specifics = specifics_of(version)
    return any(map(_CODE.fullmatch, specifics)) and specifics <= found_in(original.text)


def words(text: str) -> set[str]:
    text = _LIST_NUMBER.sub("", plain(text))
    pieces = [piece for word in tokens(text, with_parts=True) for piece in _PIECE.findall(word)]
    # 138-0013-8000 repeats 13800138000, and 12,500 repeats 12500.
    numbers = {re.sub(r"\D", "", number) for number in _GROUPED_DIGITS.findall(text)}
    return numbers | set(stems(pieces))


def found_in(text: str) -> set[str]:
    """All that could be a mark of another text. Chinese is matched as a substring, since context changes its cuts."""
    return words(text) | {
        run[start : start + length]
        for run in _CHINESE.findall(plain(text))
        for start in range(len(run))
        for length in range(1, LONGEST_CHINESE_MARK + 1)
    }


def _whose(record: Record) -> set[str]:
    return words(f"{record.subject} {record.speaker} {record.author.name if record.author else ''}")


@cache
def _everyday() -> set[str]:
    listed = Path(__file__).with_name("everyday_words.txt").read_text(encoding="utf-8")
    return words(listed) | set(listed.split())
