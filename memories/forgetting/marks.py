"""A text's marks are its names, numbers and distinctive words. Whatever repeats one may give the text away."""

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path

import rjieba

from memories.language.attributes import topic
from memories.language.names import names
from memories.language.script import HAN, Span
from memories.language.specifics import is_name
from memories.language.tokens import plain, stems, tokens
from memories.models import Record

LONGEST_CHINESE_MARK = 4

_CHINESE = re.compile(f"[{HAN}]+")
# Letters and digits part, so that K4719 repeats K-4719.
_PIECE = re.compile(r"\d+|\D+")
_LIST_NUMBER = re.compile(r"(?m)^[ \t]{0,16}\d{1,2}(?:[.)] |、)")
_GROUPED_DIGITS = re.compile(r"(?<!\d)\d++(?:[ ,.-]\d++)+")
_CAPITAL_ALONE = re.compile(r"(?<![A-Za-z\d'’-])[B-HJ-Z](?![A-Za-z\d'’-])")
_NAME_OR_NUMBER = re.compile(r"(?<!^)\b[A-Z][A-Za-z]+|\d+")
_WORD = re.compile(rf"[{HAN}]+|[^\W_{HAN}]+(?:[-.@][^\W_{HAN}]+)*")
# Four digits or more, and not a year.
_CODE = re.compile(r"(?!(?:19|20)\d\d$)\d{4,}")
# K-471 and X7K2, but not 100mg or B12.
_MIXED_CODE = re.compile(r"(?<![a-z\d])(?:[a-z]{1,12}+-?\d{3,}+|[a-z]{0,12}+(?:\d{1,12}+[a-z]{1,2}+){1,12}\d)[a-z\d]*+")
_DATE_OR_AMOUNT = re.compile(r"\d{4}[-.]\d\d?[-.]\d\d?|\d\d?[-.]\d\d?[-.]\d{2,4}|\d+\.\d\d?")


def of_text(text: str) -> set[str]:
    """One letter or character is a mark only where it names something: blood type B, or 虾."""
    nouns = {word for word, tag in rjieba.tag(" ".join(_CHINESE.findall(plain(text)))) if tag[0] == "n"}
    letters = {letter.lower() for letter in _CAPITAL_ALONE.findall(text)} | {word for word in nouns if len(word) == 1}
    return ({word for word in words(text) if len(word) > 1 or word.isdigit()} | letters) - _everyday()


def of_record(record: Record) -> set[str]:
    """A fact is given away by its value, and not by whose or what it is: "nuts", and not "allergic"."""
    return value_of(record) | specifics_of(record) if value_of(record) else of_text(record.text) - whose(record)


def value_of(record: Record) -> set[str]:
    return of_text(value := topic(record.attribute, record.value)) or words(value)


def specifics_of(record: Record) -> set[str]:
    return of_text(" ".join(_NAME_OR_NUMBER.findall(record.text))) - whose(record)


def codes_in(text: str) -> set[str]:
    """Numbers that another matter is unlikely to share: no date, amount or round sum."""
    undated = _GROUPED_DIGITS.sub(lambda number: "" if _DATE_OR_AMOUNT.fullmatch(number[0]) else number[0], text)
    numbers = {word for word in words(undated) if _CODE.fullmatch(word) and (len(word) > 7 or not word.endswith("00"))}
    return numbers | _mixed_codes(plain(text))


def names_in(text: str) -> set[str]:
    return of_text(" ".join(name for name in names(text) if is_name(name.lower())))


def only_rewords(version: Record, original: Record) -> bool:
    """It repeats the original's code, and has no name or number of its own."""
    specifics = specifics_of(version)
    return any(map(_CODE.fullmatch, specifics)) and specifics <= found_in(original.text)


def words(text: str) -> set[str]:
    text = _LIST_NUMBER.sub("", plain(text))
    pieces = [piece for word in tokens(text, with_parts=True) for piece in _PIECE.findall(word)]
    # 138-0013-8000 repeats 13800138000, and 12,500 repeats 12500.
    numbers = {re.sub(r"\D", "", number) for number in _GROUPED_DIGITS.findall(text)}
    return numbers | _mixed_codes(text) | set(stems(pieces))


def found_in(text: str) -> set[str]:
    """All that could be a mark of another text. Chinese is matched as a substring, since context changes its cuts."""
    return words(text) | {
        run[start : start + length]
        for run in _CHINESE.findall(plain(text))
        for start in range(len(run))
        for length in range(1, LONGEST_CHINESE_MARK + 1)
    }


def where(text: str, sought: Collection[str], within: Span) -> list[Span]:
    """The words that have one of these marks, in order."""
    spans = [each.span() for each in _GROUPED_DIGITS.finditer(text, *within) if re.sub(r"\D", "", each[0]) in sought]
    for word in _WORD.finditer(text, *within):
        if not _CHINESE.match(word[0]):
            spans += [word.span()] * (not words(word[0]).isdisjoint(sought))
            continue
        run = plain(word[0])
        for mark in found_in(run).intersection(sought):
            spans += [(word.start() + each.start(), word.start() + each.end()) for each in re.finditer(mark, run)]
    return sorted(spans)


def whose(record: Record) -> set[str]:
    return words(f"{record.subject} {record.speaker} {record.author.name if record.author else ''}")


def _mixed_codes(text: str) -> set[str]:
    codes = (code.replace("-", "") for code in _MIXED_CODE.findall(text))
    # A longer number is a mark by itself.
    return {code for code in codes if len(code) > 3 and not re.search(r"\d{4}", code)}


@cache
def _everyday() -> set[str]:
    listed = Path(__file__).with_name("everyday_words.txt").read_text(encoding="utf-8")
    return words(listed) | set(listed.split())
