"""Holds narratives, predictions and summaries to their evidence, a sentence at a time."""

import re
from collections import Counter
from collections.abc import Callable

from memories.language.kin import unsaid, with_synonyms
from memories.language.script import has_chinese, is_chinese, sentences
from memories.language.secrets import MASK, mask
from memories.language.specifics import specifics, unsupported
from memories.language.words import content_words, share_found, share_retold

# Words that a narrator needs, and that the speakers had no reason to use.
NARRATION = (
    "user member assistant speaker asked said told mentioned wanted explained shared noted requested replied decided "
    "talked discussed help conversation later added named called "
    "用户 助手 说 提到 表示 询问 问 请 想 希望 告诉 决定 帮忙 帮 随后 要求 让"
)
# A retelling rewords, so not every word can be asked for. Below this share, it tells of something else.
LEAST_SHARE = 0.45
LONGEST_CUE = 8

_JOINS_IN = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e|[Yy]our?)\b|(?<![自迷])[我你您]|[?？]$")
_PRONOUN = re.compile(r"(?:She|He|They|Her|His|Their)\b|[他她]")
_QUOTED = re.compile(r'"[^"]*"|“[^“”]*”')
_OF_THE_PROMPT = re.compile(r"\b(?:message|episode|narrative|cue|json)|\[(?:…|\.\.\.)\]", re.IGNORECASE)
_ENDS = re.compile(r"""[.!;。！；]["”’)）]?$""")


def faithful(text: str, evidence: str, tally: Counter[str] | None = None, fits: Callable[[str], bool] = bool) -> str:
    """The sentences whose every name, number, code and relative, and much of whose wording, the evidence holds."""
    text, evidence = mask(text), with_synonyms(evidence)
    kept: list[str] = []
    follows_on = False
    for start, end in sentences(text):
        sentence = " ".join(text[start:end].split())
        # With the sentence before it gone, "she" would be nobody, or somebody else.
        is_sound = (follows_on or not _PRONOUN.match(sentence)) and fits(sentence) and _is_faithful(sentence, evidence)
        if follows_on := is_sound and _adds_to(sentence, " ".join(kept), evidence):
            kept.append(sentence)
        elif tally is not None:
            tally["sentences.dropped"] += 1
    return ("" if is_chinese(text) else " ").join(kept)


def narrates(sentence: str) -> bool:
    """Whether it is a whole sentence about the talk. With "I" or "you" in it, the model has joined the talk instead."""
    return (
        bool(_ENDS.search(sentence))
        and len(content_words(sentence) - content_words(NARRATION)) > 1
        and not _JOINS_IN.search(_QUOTED.sub("", sentence))
    )


def faithful_cue(cue: str, evidence: str) -> str:
    """A topic's name need share no word with the talk."""
    is_a_name = 0 < len(content_words(cue)) <= LONGEST_CUE and not _JOINS_IN.search(cue)
    return " ".join(cue.split()) if is_a_name and _invents_nothing(mask(cue).lower(), evidence) else ""


def _is_faithful(sentence: str, evidence: str) -> bool:
    return (
        (has_chinese(evidence) or not has_chinese(sentence))
        and _invents_nothing(sentence, evidence)
        and share_retold(sentence, evidence, besides=NARRATION) >= LEAST_SHARE
    )


def _invents_nothing(text: str, evidence: str) -> bool:
    leaked = [word for word in _OF_THE_PROMPT.findall(text) if not word.isalpha() or not share_found(word, evidence)]
    return not (leaked or MASK in text or unsupported(text, evidence) or unsaid(text, evidence))


def _adds_to(sentence: str, kept: str, evidence: str) -> bool:
    """A model that is stuck says one thing many times, with small changes of its own."""
    fresh = content_words(sentence) - content_words(f"{kept} {NARRATION}")
    return bool(fresh & content_words(evidence) or specifics(sentence) - specifics(kept))
