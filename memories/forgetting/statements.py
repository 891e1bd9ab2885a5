"""Whether other words say what a statement does. A shared word is a guess, and not enough."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from memories.forgetting import marks
from memories.language import kin
from memories.language.blanks import blanked, overlaps
from memories.language.cues import is_first_person, is_question
from memories.language.script import Span, is_chinese
from memories.language.words import content_words
from memories.models import Record

# Nothing else has a code of this length by chance.
UNIQUE_DIGITS = 6
# What any code may be called. They do not say whose it is.
ANY_CODE = "code number pin password combination 密码 号码 号"


def words_of(text: str) -> set[str]:
    """Its marks, and the everyday words that carry meaning: "live", but not "in"."""
    return marks.of_text(text) | marks.words(text) & content_words(text)


@dataclass(frozen=True, eq=False)
class Statement:
    """A fact, or a sentence."""

    text: str
    words: set[str]
    marks: set[str]
    # The marks of its value, where it is known which words those are.
    value: set[str]
    # Its speaker's name, which a retelling may add or leave out.
    speaker: set[str]
    codes: set[str]
    is_about_speaker: bool

    @classmethod
    def of_text(cls, text: str) -> Self:
        return cls(text, words_of(text), marks.of_text(text), set(), set(), marks.codes_in(text), is_first_person(text))

    @classmethod
    def of_fact(cls, fact: Record) -> Self:
        value, speaker = marks.value_of(fact), marks.words(fact.speaker or (fact.author.name if fact.author else ""))
        is_own = not fact.subject and bool(fact.attribute or is_first_person(fact.text))
        codes = marks.codes_in(f"{fact.text}\n{fact.value}")
        return cls(fact.text, words_of(fact.text) | value, marks.of_record(fact), value, speaker, codes, is_own)

    @property
    def core(self) -> set[str]:
        """What any other wording of it has."""
        return self.value or self.marks - words_of(ANY_CODE)

    @property
    def matter(self) -> set[str]:
        """What the value is of."""
        return self.words - self.value - self.speaker - self.codes - words_of(ANY_CODE)

    def is_retold_in(self, found: set[str]) -> bool:
        """By a reply that had it in view. `found` is of one sentence."""
        if self.codes & found:
            return True
        if self.value:
            has_value = 4 * len(self.value & found) >= 3 * len(self.value)
            return has_value and bool((self.words - self.value) & found or marks.names_in(self.text) & self.value)
        shared = self.marks & found
        return 2 <= len(shared) >= len(self.marks) / 2 or bool(shared and shared & marks.names_in(self.text))

    def is_said_again_in(self, text: str) -> bool:
        """By words that nothing links to it. They must have its value, and say of whom and what."""
        found, matter = marks.found_in(text), self.matter
        if kin.named_in(text) - kin.named_in(self.text):
            return False
        # A number and two more of its words are an address, or the like, whatever stands around them.
        if len(given := self.value & found) >= max(3, 0.75 * len(self.value)) and any(map(str.isdigit, given)):
            return True
        if not self.core or not self.core <= found or (matter and 2 * len(matter & found) <= len(matter)):
            return False
        if self.is_about_speaker and not self._is_speakers(text):
            return False
        # Otherwise "I am vegan" would be said again in "I made a vegan pie".
        is_distinctive = bool(marks.of_text(self.text) & matter) and len(self.marks | matter) > 1
        return is_distinctive or marks.of_text(text) - self.speaker <= marks.found_in(self.text)

    def is_twin_of(self, other: "Statement") -> bool:
        if codes := self.codes & other.codes:
            # One number may open both the gym and the bicycle's lock.
            are_apart = self.matter and other.matter and not self.matter & marks.found_in(other.text)
            is_translated = is_chinese(self.text) != is_chinese(other.text)
            return not are_apart or is_translated or max(map(len, codes)) >= UNIQUE_DIGITS
        return self.is_said_again_in(other.text) and other.is_said_again_in(self.text)

    def stretches_in(self, text: str, quote: Span, others: Sequence["Statement"]) -> list[Span]:
        """Its own part of the words that it quotes. The `others` quote them too, and are to stay."""
        own, given = marks.where(text, self.words, quote), marks.where(text, self.marks, quote)
        if others and given:
            theirs = set().union(*(each.words for each in others))
            return _nearer(
                given, *(marks.where(text, each, quote) for each in (self.words - theirs, theirs - self.words))
            )
        if not given or 2 * len(self.words & marks.found_in(text[slice(*quote)])) < len(self.words - self.speaker):
            return [quote]
        hull = own[0][0] if own else given[0][0], max(end for _start, end in [*own, *given])
        says_more = marks.of_text(blanked(text[slice(*quote)], [hull], quote[0]))
        return [hull if says_more else quote]

    def _is_speakers(self, text: str) -> bool:
        return is_first_person(text) or bool(self.speaker & marks.found_in(text))


@dataclass(frozen=True)
class Other:
    """Something that stays, and that a reply may have had its words from."""

    found: set[str]
    asks: bool

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(marks.found_in(text), is_question(text))


def _nearer(spans: Sequence[Span], own: Sequence[Span], theirs: Sequence[Span]) -> list[Span]:
    """A 12 that both statements have belongs to the one whose other words stand nearer."""

    def distance(span: Span, to: Sequence[Span]) -> float:
        return min((0 if overlaps(span, each) else abs(sum(span) - sum(each)) for each in to), default=float("inf"))

    return [span for span in spans if distance(span, own) <= distance(span, theirs)] or list(spans)
