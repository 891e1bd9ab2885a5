"""Reads a question: its words and how rare they are, whom it names, when it means, and its vectors."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from inference.engines import Embedder, Vectors
from inference.vectors import unit
from memories.index.chunking import size
from memories.index.keys import day_keys, month_keys, possible_speaker_keys, speaker_key
from memories.index.postings import rarity
from memories.language.dates import Period, find_periods
from memories.language.phrases import ASKED
from memories.language.script import HAN, has_chinese, sentences
from memories.language.search_terms import terms, terms_of, words
from memories.language.tokens import tokens
from memories.language.words import is_small_talk
from memories.recall.entries import Counts, Index
from memories.recall.follow_ups import THEN, newest, own_cues
from memories.recall.router.calibration import Calibration
from memories.recall.router.priors import towards_answers

# A longer message is read by its beginning and its end, where people put the request.
MOST_CHARACTERS = 1200
MOST_SENTENCES = 8
LONG = 160
MOST_BARE_WORDS = 2
CHARACTER_WEIGHT = 0.6
DATE_WEIGHT = 0.7
_TURN_LABEL = re.compile(r"^\W?\w{1,20}\W?[:：]\s*", re.MULTILINE)
# Ways of asking that the tokeniser would cut into words to look for.
_ASKING = re.compile(r"(?i)\b(?:what|which) (?:time|day|date|night|evening)\b|[周期]几|几[点号]|哪天|来着")
# Words that say what sort of answer is wanted, and that the answer itself need not hold.
_FRAME = frozenset(
    """kind kinds type types sort name names named called many much long ago likely currently current now still days
    mention mentioned remind remember tell say said ever usually get got thing things one
    叫 名字 现在 目前 时候 平时 一般 记得 告诉 帮 事 用 去 做 还有 一共 总共 到底 究竟""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Embedding:
    embedder: Embedder
    calibration: Calibration


@dataclass(frozen=True)
class Meaning:
    """A question's vectors: of the whole, then of each sentence if it is long."""

    vectors: Vectors
    calibration: Calibration
    towards_answers: Vectors | None

    @cached_property
    def expected(self) -> Vectors:
        """Where its answer is likely to lie, on the scale of `Calibration.questions`."""
        asked = self.calibration.questions(self.vectors[:1])
        if self.towards_answers is None:
            return asked[0]
        return unit(asked @ self.towards_answers)[0] / self.calibration.answer_cosine


@dataclass(frozen=True)
class Query:
    text: str
    time: datetime
    # Without the speakers' names and the dates, which are matched in their own ways.
    words: Sequence[str]
    speakers: frozenset[str]
    periods: Sequence[Period]
    # The asker's key as a speaker.
    asker: str
    counts: Counts
    # None while there is no embedder.
    meaning: Meaning | None

    @cached_property
    def cues(self) -> dict[str, float]:
        return ASKED.marks(self.text) | (own_cues(self.text) if THEN in self.text else {})

    @cached_property
    def is_long(self) -> bool:
        return size(newest(self.text)) > LONG

    @cached_property
    def is_bare(self) -> bool:
        """A word or two, as typed into a search box."""
        return 0 < len(self.words) == len([*tokens(self.text)]) <= MOST_BARE_WORDS and not is_small_talk(self.text)

    @cached_property
    def term_weights(self) -> dict[str, float]:
        weights = {part: CHARACTER_WEIGHT * self.rarity(part) for word in self.words for part in terms_of(word)[1:]}
        return weights | {term: self.rarity(term) for term, *_ in map(terms_of, self.words)}

    @cached_property
    def key_weights(self) -> dict[str, float]:
        dates = (day_keys(each.start, each.end) or month_keys(each.start, each.end) for each in self.periods)
        return {key: self.rarity(key) for key in self.speakers} | {key: DATE_WEIGHT for keys in dates for key in keys}

    def rarity(self, term: str) -> float:
        return rarity(self.counts.holding.get(term, 0), self.counts.records)


def read_query(text: str, time: datetime, asker: str, index: Index, embedding: Embedding | None) -> Query:
    text = essence(text)
    is_long = size(newest(text)) > LONG
    possible = set() if is_long else possible_speaker_keys(text)
    counts = index.count(possible | set(terms(text)))
    speakers = frozenset(key for key in possible if counts.holding.get(key))
    text = undated = in_own_voice(text, speakers)
    # A date in a long message is seldom the one that is asked about.
    periods = [] if is_long else find_periods(text, time)
    for period in periods:
        undated = undated.replace(text[slice(*period.span)], " ")
    found = [word for word in dict.fromkeys(words(_ASKING.sub(" ", undated))) if word not in _FRAME]
    meaning = None
    if embedding:
        pieces = [text[start:end] for start, end in sentences(text) if is_long and size(text[start:end]) > 20]
        vectors = embedding.embedder.embed([text, *pieces[-MOST_SENTENCES:]], queries=True)
        meaning = Meaning(vectors, embedding.calibration, towards_answers(embedding.embedder.name))
    return Query(text, time, found, speakers, periods, speaker_key(asker), counts, meaning)


def essence(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        text = f"{text[: MOST_CHARACTERS // 2]}\n{text[-MOST_CHARACTERS // 2 :]}"
    unlabelled, labels = _TURN_LABEL.subn("", text)
    return unlabelled if labels > 1 else text


def in_own_voice(text: str, speakers: frozenset[str]) -> str:
    """A speaker says "I" and "my". Their name is mostly in what others say to them."""
    for name in (re.escape(key[1:]) for key in sorted(speakers)):
        if has_chinese(name):
            text = re.sub(name, "我", text)
        else:
            text = re.sub(rf"(?i)(?<![^\W{HAN}]){name}(['’]s)?(?![^\W{HAN}])", lambda m: "my" if m[1] else "I", text)
    return text
