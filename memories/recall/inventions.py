"""Weighs each word that a reply adds to what was told. "A silver Mazda" invents; "Enjoy the drive!" does not."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import rjieba

from memories.language.script import has_chinese, sentences
from memories.language.search_terms import terms, terms_of, with_kinds, words
from memories.language.specifics import is_name, specifics, unsupported
from memories.language.tokens import plain, tokens
from memories.language.words import is_small_talk
from memories.recall.router.priors import grams

WEIGHTS = Path(__file__).with_name("router") / "inventions.json"
# The answer comes first. Further on, a reply is mostly advice, and only its names and numbers are weighed.
SENTENCES_BY_WORD, LETTERS_READ, CONTEXT_LETTERS = 3, 1500, 200
_PAUSE = re.compile(r"[,;:](?!\d)|[，；：—(（]| - ")
_LISTED = re.compile(r"[-*•]|\d{1,2}[.)、]")
_MARKS = re.compile(r"[\W_]")
_LARGE = re.compile("hundred|thousand|million")
_NUMERALS = re.compile(r".*\d|[〇零一二两三四五六七八九十百千万]{2}|[二两三四五六七八九十百千万].?$")
Features = dict[str, float]


@dataclass(frozen=True)
class Addition:
    """A word, name or number in a clause of the reply, that nothing told holds."""

    text: str
    features: Features
    # A figure, day or borrowed name in the answer itself. Small models get these wrong, so no weight excuses one.
    is_certain: bool = False

    @property
    def is_invented(self) -> bool:
        return self.is_certain or sum(_weights().get(name, 0) * value for name, value in self.features.items()) > 0


def additions(reply: str, told: str, untold_in: Callable[[str], set[str]]) -> Iterator[Addition]:
    """`untold_in` gives a clause's unsupported names and numbers."""
    standing = _Standing(told)
    said = [text for span in sentences(reply[:LETTERS_READ]) if not is_small_talk(text := reply[slice(*span)])]
    is_list = bool(said) and said[0].rstrip("* ").endswith((":", "："))
    for number, sentence in enumerate(said):
        opening, is_zh = [*tokens(sentence)][:2], has_chinese(sentence)
        around = _wording("sentence", sentence) | {f"opens {opening[:1]}": 1, f"opens {opening}": 1}
        around |= {f"{is_zh} sentence {min(number, 2)}": 1, f"{is_zh} told": _share_told(standing.of(sentence))}
        for place, clause in enumerate(_PAUSE.split(sentence)):
            marks = standing.of(clause)
            context = around | _wording("clause", clause) | {f"{is_zh} clause {min(place, 2)}": 1, "": 1}
            context |= {f"{is_zh} clause told": _share_told(marks), f"{is_zh} new {min(marks.count('new'), 5)}": 1}
            for word, own in _new_words(clause, marks) if number < SENTENCES_BY_WORD else ():
                yield Addition(word, context | own)
            nowhere = unsupported(clause, told) if (untold := untold_in(clause)) else set()
            for each in sorted(untold):
                sort = _sort_of(each, clause)
                names = ["untold", f"{sort} {is_zh}", f"{sort} in {min(number, 1)}", f"{sort} of {min(len(each), 3)}"]
                before, _, after = plain(clause).partition(each)
                names += [f"{sort} after {[*tokens(before)][-1:]}", f"{sort} before {[*tokens(after)][:1]}"]
                names += ["clock"] * (":" in each)
                is_exact = sort in ("figure", "day") or (sort == "name" and each not in nowhere)
                is_answer = not number or (is_list and _LISTED.match(sentence) is not None)
                is_aside = clause.rstrip(".。 ").endswith((")", "）"))
                shared = {name: value / 2 for name, value in context.items()}
                yield Addition(each, shared | dict.fromkeys(names, 2), is_exact and is_answer and not is_aside)


def _sort_of(specific: str, clause: str) -> str:
    if specific.isalpha():
        return "name" if is_name(specific) else "day"
    if _MARKS.sub("", specific) in _MARKS.sub("", plain(clause)):
        return "figure"
    # A small number in words is often a count of what was told, and an English one may be part of a larger.
    is_exact = (specific not in ("1", "2", "3", "12") or "点" in clause) and not _LARGE.search(clause)
    return "figure" if is_exact else "number"


class _Standing:
    """Whether a word was `told`, is `like` one that was, or is `new`. A word without meaning stands for itself."""

    def __init__(self, told: str) -> None:
        self._text, self._terms = plain(told), set(with_kinds(terms(told)))
        self._starts = {word[:4] for word in words(told) if len(word) > 2}

    def of(self, text: str) -> list[str]:
        return [self._of_word(word) for word in tokens(text)]

    def _of_word(self, word: str) -> str:
        if not words(word):
            return word
        whole, *characters = terms_of(word)
        if whole in self._terms or (has_chinese(word) and word in self._text):
            return "told"
        if _NUMERALS.match(word) or specifics(word):
            return "number"
        return "like" if self._terms.intersection(characters) or {word[:3], word[:4]} & self._starts else "new"


def _new_words(clause: str, marks: Sequence[str]) -> Iterator[tuple[str, Features]]:
    said, shape = ["^", "^", *tokens(clause), "$", "$"], ["^", "^", *marks, "$", "$"]
    classes = dict(rjieba.tag(plain(clause))) if has_chinese(clause) else {}
    for at, word in enumerate(said):
        if shape[at] in ("new", "like"):
            names = [f"{shape[at]} {bool(classes)}", f"word {terms_of(word)[0]}", f"length {min(len(word), 9)}"]
            names += [f"after {said[at - 1]}", f"before {said[at + 1]}", f"between {shape[at - 1]} {shape[at + 1]}"]
            names += [f"after {shape[at - 2]} {shape[at - 1]}", f"before {shape[at + 1]} {shape[at + 2]}"]
            names += [f"class {classes.get(word)}", f"ends {word[-3:]}", f"ends {word[-2:]}", f"ends {word[-1]}"]
            yield word, dict.fromkeys(names, 1)


def _wording(of: str, text: str) -> Features:
    found = grams(text[:CONTEXT_LETTERS])
    return {f"{of}: {gram}": 1.5 / len(found) ** 0.5 for gram in sorted(found)}


def _share_told(marks: Sequence[str]) -> float:
    return marks.count("told") / max(1, sum(mark in ("told", "like", "new", "number") for mark in marks))


@cache
def _weights() -> Mapping[str, float]:
    return json.loads(WEIGHTS.read_text(encoding="utf-8"))
